//! From a vertical's `auth` to its credential, and where the signing keys are kept.

use std::{
    io,
    sync::{Arc, Mutex, PoisonError},
};

use jiff::Timestamp;
use portico_access::{ClientCredentials, KeyRing, Signed, Signer};
use portico_config::{AuthKind, VerticalConfig, WebUrl};
use portico_protocol::{Credential, CredentialError};
use portico_store::{Store, StoreError};

use crate::{App, SetupError};

/// Stands in for the store where there is none.
static KEYS_IN_MEMORY: Mutex<Option<KeyRing>> = Mutex::new(None);

impl App {
    /// `None` unless a vertical has `auth = signed`.
    pub fn signer(&self) -> Option<Arc<Signer>> {
        self.signs().then(|| self.shared_signer())
    }

    /// Changes the signing keys, and returns them as they are afterwards.
    pub async fn change_signing_keys(
        &self,
        change: impl Fn(&mut KeyRing, Timestamp) -> io::Result<()>,
    ) -> Result<KeyRing, SetupError> {
        let failed = |error: &dyn ToString| SetupError::SigningKeys(error.to_string());
        let Some(store) = &self.store else {
            let mut kept = KEYS_IN_MEMORY.lock().unwrap_or_else(PoisonError::into_inner);
            let ring = kept.get_or_insert_default();
            return change(ring, Timestamp::now()).map(|()| ring.clone()).map_err(|it| failed(&it));
        };
        loop {
            let before = store.signing_keys().await.map_err(|error| failed(&error))?;
            let mut ring = decode(before.as_deref()).map_err(|error| failed(&error))?;
            change(&mut ring, Timestamp::now()).map_err(|error| failed(&error))?;
            let after = serde_json::to_string(&ring).map_err(|error| failed(&error))?;
            if before.as_ref() == Some(&after) {
                return Ok(ring);
            }
            match store.swap_signing_keys(before.as_deref(), &after).await {
                Err(StoreError::Conflict) => {}
                outcome => return outcome.map(|()| ring).map_err(|error| failed(&error)),
            }
        }
    }

    /// Before each refresh: only what refreshes may write, and its probes are the first to sign.
    pub(crate) async fn tend_signing_keys(&self) {
        let tend = |ring: &mut KeyRing, now| {
            ring.issuer = self.own_urls().next().or(ring.issuer.take());
            ring.tend(now)
        };
        if self.signs()
            && let Err(error) = self.change_signing_keys(tend).await
        {
            tracing::warn!("{error}");
        }
    }

    /// The credential for `server`, which is the vertical's `url` or its `candidate_url`.
    pub(crate) fn credential(
        &self,
        vertical: &VerticalConfig,
        server: &WebUrl,
    ) -> Option<Arc<dyn Credential>> {
        let auth = vertical.auth.as_ref()?;
        let Some(client) = auth.client() else {
            let (signer, issuer) = (self.shared_signer(), self.own_urls().next());
            return Some(Arc::new(Signed::new(signer, issuer, server, auth.claims.clone())));
        };
        // A signed token names its server. This one would let staging call production.
        vertical.url.as_ref().filter(|production| production.origin() == server.origin())?;
        Some(Arc::new(ClientCredentials::new(client, portico_verticals::http_client())))
    }

    fn signs(&self) -> bool {
        let mut auths = self.config.verticals.values().filter_map(|it| it.auth.as_ref());
        auths.any(|auth| auth.kind == AuthKind::Signed)
    }

    fn shared_signer(&self) -> Arc<Signer> {
        let store = self.store.clone();
        self.signer.get_or_init(|| Arc::new(Signer::new(move || read(store.clone())))).clone()
    }
}

async fn read(store: Option<Store>) -> Result<KeyRing, CredentialError> {
    let ring = match store {
        None => KEYS_IN_MEMORY.lock().unwrap_or_else(PoisonError::into_inner).clone(),
        Some(store) => {
            let stored = store.signing_keys().await.and_then(|it| decode(it.as_deref()));
            Some(stored.map_err(|error| {
                tracing::warn!(%error, "the signing keys cannot be read");
                CredentialError("the signing keys cannot be read from the store".into())
            })?)
        }
    };
    let ring = ring.filter(|ring| !ring.keys().is_empty());
    ring.ok_or_else(|| CredentialError("there is no signing key yet; a refresh makes one".into()))
}

/// The parser's own message could quote a key.
fn decode(document: Option<&str>) -> Result<KeyRing, StoreError> {
    let ring = document.map(serde_json::from_str).transpose();
    Ok(ring.map_err(|_| StoreError::Damaged("the signing keys".into()))?.unwrap_or_default())
}
