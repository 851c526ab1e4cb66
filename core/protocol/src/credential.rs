use async_trait::async_trait;

use crate::User;

/// What proves to a team's server that Portico is the one who calls.
#[async_trait]
pub trait Credential: Send + Sync {
    /// The bearer token of one request, made for `user` or on Portico's own account.
    async fn bearer(&self, user: Option<&User>) -> Result<String, CredentialError>;

    /// The server has refused this token. Says whether the next one may fare better.
    async fn renew(&self, refused: &str) -> bool;
}

/// Why there is no token. The text holds no address or secret.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct CredentialError(pub String);
