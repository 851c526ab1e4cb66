//! Where sessions are kept, so that any instance can continue them.

use async_trait::async_trait;
use jiff::Timestamp;

pub type SessionStoreError = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct SessionKey {
    /// The same for all sessions of one vertical at one URL.
    pub server: String,
    /// From [`SessionStore::pseudonym`].
    pub owner: String,
}

/// All that it takes to continue a session. It has no `Debug`, since it grants that.
#[derive(Clone, Eq, PartialEq)]
pub struct SessionRecord {
    pub id: String,
    /// As a `Cookie` header has them.
    pub cookies: String,
    pub used: Timestamp,
}

/// Several instances use it at once, so each write says what it expects to find.
#[async_trait]
pub trait SessionStore: Send + Sync {
    /// What stands for an owner in a key, and tells a reader nothing about who that is.
    async fn pseudonym(&self, owner: &str) -> Result<String, SessionStoreError>;

    async fn get(&self, key: &SessionKey) -> Result<Option<SessionRecord>, SessionStoreError>;

    /// Writes, and says so, unless a session other than `replaced` is there.
    async fn put(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
        replaced: &str,
    ) -> Result<bool, SessionStoreError>;

    /// Removes `record`, and says so, unless it has changed.
    async fn remove(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
    ) -> Result<bool, SessionStoreError>;

    async fn list(
        &self,
        server: &str,
    ) -> Result<Vec<(SessionKey, SessionRecord)>, SessionStoreError>;
}
