//! `auth = signed`: a short-lived JWT that says that Portico calls, and for whom.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use jiff::Timestamp;
use jsonwebtoken::jwk::JwkSet;
use portico_protocol::{Credential, CredentialError, Object, User};
use url::Url;

use super::KeyRing;
use crate::renewing::{Lease, Renewing};

/// What the JWT's own meaning rests on, so none of it may be copied from a user's token.
pub const RESERVED_CLAIMS: [&str; 7] = ["iss", "sub", "aud", "exp", "nbf", "iat", "jti"];

/// Until a Portico that knows its URL has refreshed: that of a plain `portico dev`.
const LOCAL_ISSUER: &str = "http://127.0.0.1:3000";
const LIFETIME_SECONDS: i64 = 120;
/// Some libraries refuse an `iat` that is ahead of their own clock by any amount.
const BACKDATED_SECONDS: i64 = 10;
const REREAD_AFTER: Duration = Duration::from_mins(1);

/// Signs for all verticals, and publishes the keys to verify that with.
pub struct Signer {
    ring: Renewing<KeyRing, CredentialError>,
}

/// The credential of one server.
pub struct Signed {
    signer: Arc<Signer>,
    issuer: Option<String>,
    audience: String,
    claims: Vec<String>,
}

impl Signer {
    pub fn new<F>(read: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<KeyRing, CredentialError>> + Send + 'static,
    {
        let ring = Renewing::new(move || {
            let reading = read();
            async move {
                let value = reading.await?;
                Ok(Lease { value, renew_after: REREAD_AFTER, usable_for: Duration::MAX })
            }
        });
        Self { ring }
    }

    /// Read afresh where the store allows: whoever asks may just have met a key that it lacks.
    pub async fn public_keys(&self) -> Result<JwkSet, CredentialError> {
        let known = self.ring.get().await?;
        let reread = tokio::time::timeout(Duration::from_secs(1), self.ring.replace(&known)).await;
        Ok(reread.ok().and_then(Result::ok).unwrap_or(known).public())
    }
}

impl Signed {
    /// `claims` are copied from the token of a user who is signed in.
    pub fn new(
        signer: Arc<Signer>,
        issuer: Option<String>,
        server: &Url,
        claims: Vec<String>,
    ) -> Self {
        // A URL's password or query may be a secret, and tokens find their way into logs.
        let audience = server.origin().ascii_serialization() + server.path();
        Self { signer, issuer, audience, claims }
    }
}

#[async_trait]
impl Credential for Signed {
    async fn bearer(&self, user: Option<&User>) -> Result<String, CredentialError> {
        let (ring, now) = (self.signer.ring.get().await?, Timestamp::now());
        let issuer = self.issuer.as_deref().or(ring.issuer.as_deref()).unwrap_or(LOCAL_ISSUER);
        let mut claims = Object::from_iter([
            ("iss".into(), issuer.into()),
            ("aud".into(), self.audience.as_str().into()),
            ("iat".into(), (now.as_second() - BACKDATED_SECONDS).into()),
            ("exp".into(), (now.as_second() + LIFETIME_SECONDS).into()),
        ]);
        if let Some(user) = user {
            claims.insert("sub".into(), user.subject.as_str().into());
            let chosen = self.claims.iter().filter_map(|name| user.claims.get_key_value(name));
            claims.extend(chosen.map(|(name, value)| (name.clone(), value.clone())));
        }
        let token = ring.current(now).and_then(|key| key.sign(&claims).ok());
        token.ok_or_else(|| CredentialError("the stored signing key is damaged".into()))
    }

    /// Only keys that an operator has replaced meanwhile would give a different answer.
    async fn renew(&self, refused: &str) -> bool {
        let Ok(known) = self.signer.ring.get().await else { return false };
        let ring = self.signer.ring.replace(&known).await.unwrap_or(known);
        let used = jsonwebtoken::decode_header(refused).ok().and_then(|header| header.kid);
        ring.current(Timestamp::now()).is_some_and(|key| Some(&key.id) != used.as_ref())
    }
}
