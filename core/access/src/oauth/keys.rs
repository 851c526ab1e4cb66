//! The issuer's signing keys: fetched on first use, and again when they age or an unknown one appears.

use std::{
    sync::{Arc, PoisonError, RwLock},
    time::Duration,
};

use jsonwebtoken::{DecodingKey, jwk::Jwk};
use serde_json::Value;
use tokio::{sync::Mutex, time::Instant};
use url::Url;

use super::{OAuthError, OAuthSettings};

/// A withdrawn key stops working after this long.
const MAX_AGE: Duration = Duration::from_secs(600);
/// Tokens with made-up key ids must not turn into a flood at the issuer.
const MIN_PAUSE: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct Keys {
    client: reqwest::Client,
    issuer: String,
    jwks_url: Option<Url>,
    known: RwLock<Option<KeySet>>,
    last_attempt: Mutex<Option<Instant>>,
}

struct KeySet {
    keys: Vec<(Option<String>, Arc<DecodingKey>)>,
    fetched: Instant,
}

#[derive(Debug, thiserror::Error)]
enum FetchError {
    #[error(transparent)]
    Http(#[from] reqwest::Error),
    #[error("the issuer's reply has no {0:?}")]
    Lacks(&'static str),
}

impl Keys {
    pub(super) fn new(client: reqwest::Client, settings: &OAuthSettings) -> Self {
        let (issuer, jwks_url) =
            (settings.issuer.trim_end_matches('/').into(), settings.jwks_url.clone());
        Self { client, issuer, jwks_url, known: RwLock::default(), last_attempt: Mutex::default() }
    }

    pub(super) async fn find(&self, id: Option<&str>) -> Result<Arc<DecodingKey>, OAuthError> {
        match self.look_up(id) {
            // One request renews an aged key; the others do not queue behind it.
            Ok((key, age)) if age < MAX_AGE || self.last_attempt.try_lock().is_err() => {
                return Ok(key);
            }
            _ => self.renew().await,
        }
        // While the issuer is down, an aged key is better than signing everyone out.
        self.look_up(id).map(|(key, _)| key)
    }

    fn look_up(&self, id: Option<&str>) -> Result<(Arc<DecodingKey>, Duration), OAuthError> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        let set = known.as_ref().ok_or(OAuthError::IssuerUnavailable)?;
        let is_only_choice = id.is_none() && set.keys.len() == 1;
        let found = set.keys.iter().find(|(own, _)| is_only_choice || own.as_deref() == id);
        let (_, key) = found.ok_or(OAuthError::Rejected("is signed with an unknown key"))?;
        Ok((key.clone(), set.fetched.elapsed()))
    }

    async fn renew(&self) {
        let mut last_attempt = self.last_attempt.lock().await;
        if last_attempt.is_some_and(|at| at.elapsed() < MIN_PAUSE) {
            return;
        }
        match self.fetch().await {
            Ok(set) => *self.known.write().unwrap_or_else(PoisonError::into_inner) = Some(set),
            Err(error) => tracing::warn!(%error, "cannot fetch the OAuth issuer's keys"),
        }
        *last_attempt = Some(Instant::now());
    }

    async fn fetch(&self) -> Result<KeySet, FetchError> {
        let url = match &self.jwks_url {
            Some(url) => url.to_string(),
            None => self.metadata().await?["jwks_uri"]
                .as_str()
                .ok_or(FetchError::Lacks("jwks_uri"))?
                .into(),
        };
        let document = self.get(&url).await?;
        // One key of a kind that is unknown here must not cost the others.
        let keys = document["keys"].as_array().ok_or(FetchError::Lacks("keys"))?.iter().filter_map(
            |entry| {
                let jwk: Jwk = serde_json::from_value(entry.clone()).ok()?;
                let key = DecodingKey::from_jwk(&jwk).ok()?;
                Some((jwk.common.key_id, Arc::new(key)))
            },
        );
        Ok(KeySet { keys: keys.collect(), fetched: Instant::now() })
    }

    async fn metadata(&self) -> Result<Value, FetchError> {
        match self.get(&format!("{}/.well-known/openid-configuration", self.issuer)).await {
            Err(FetchError::Http(error)) if error.is_status() => {
                self.get(&format!("{}/.well-known/oauth-authorization-server", self.issuer)).await
            }
            outcome => outcome,
        }
    }

    async fn get(&self, url: &str) -> Result<Value, FetchError> {
        Ok(self
            .client
            .get(url)
            .timeout(FETCH_TIMEOUT)
            .send()
            .await?
            .error_for_status()?
            .json()
            .await?)
    }
}
