//! The ledger's named tokens, as access control asks for them.

use std::{
    collections::HashSet,
    sync::{Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use portico_access::{TokenError, TokenList};
use portico_ledger::Reader;
use portico_protocol::TokenId;

const PATIENCE: Duration = Duration::from_secs(5);

/// Only a recent "yes" is remembered. So a new token works at once, and a revoked one stops within
/// `ttl` even if the store then fails. No end user's call waits for it: they have no such token.
pub(crate) struct StoredTokens {
    reader: Reader,
    ttl: Duration,
    in_force: Mutex<(SystemTime, HashSet<TokenId>)>,
}

impl StoredTokens {
    pub(crate) fn new(reader: Reader, ttl: Duration) -> Self {
        Self { reader, ttl, in_force: Mutex::new((SystemTime::UNIX_EPOCH, HashSet::new())) }
    }
}

#[async_trait]
impl TokenList for StoredTokens {
    async fn check(&self, id: &TokenId) -> Result<(), TokenError> {
        let known = || self.in_force.lock().unwrap_or_else(PoisonError::into_inner);
        {
            let (read_at, ids) = &*known();
            if read_at.elapsed().is_ok_and(|age| age < self.ttl) && ids.contains(id) {
                return Ok(());
            }
        }
        let read_at = SystemTime::now();
        let tokens = tokio::time::timeout(PATIENCE, self.reader.tokens()).await;
        let tokens = tokens.map_err(|_| TokenError::Unchecked)?.map_err(|error| {
            tracing::warn!(%error, "the named tokens cannot be read");
            TokenError::Unchecked
        })?;
        let ids: HashSet<_> = tokens.into_iter().map(|token| token.id).collect();
        let verdict = if ids.contains(id) { Ok(()) } else { Err(TokenError::Revoked) };
        *known() = (read_at, ids);
        verdict
    }
}
