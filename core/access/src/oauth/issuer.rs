//! What an authorisation server publishes: its metadata and its keys.

use std::time::Duration;

use jsonwebtoken::{
    AlgorithmFamily, DecodingKey,
    jwk::{Jwk, PublicKeyUse},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use url::Url;

use crate::root_cause;

const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Issuer {
    /// Exactly as in the tokens' `iss`.
    name: String,
    client: reqwest::Client,
}

/// The part of RFC 8414's document that Portico and hosts depend on.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct IssuerMetadata {
    issuer: Option<String>,
    pub jwks_uri: Option<Url>,
    pub code_challenge_methods_supported: Vec<String>,
    pub registration_endpoint: Option<String>,
    pub client_id_metadata_document_supported: bool,
}

/// Each text completes "The issuer …".
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum IssuerError {
    #[error("cannot be reached: {0}")]
    Unreachable(String),
    #[error("has no metadata under /.well-known; check the spelling of `issuer`")]
    NoMetadata,
    #[error("calls itself {0:?}; write `issuer` exactly so")]
    OtherName(String),
    #[error("names no `jwks_uri` in its metadata; set `jwks_url`")]
    NoKeysUrl,
    #[error("has no public signing key at the URL of its keys")]
    NoKeys,
}

pub struct IssuerKeys(Vec<(Option<String>, DecodingKey)>);

impl Issuer {
    pub fn new(name: &str, client: reqwest::Client) -> Self {
        Self { name: name.into(), client }
    }

    pub async fn metadata(&self) -> Result<IssuerMetadata, IssuerError> {
        let mut error = IssuerError::NoMetadata;
        for url in metadata_urls(&self.name) {
            match self.get::<IssuerMetadata>(url).await? {
                Some(IssuerMetadata { issuer: Some(other), .. }) if other != self.name => {
                    error = IssuerError::OtherName(other);
                }
                Some(found) if found.issuer.is_some() || found.jwks_uri.is_some() => {
                    return Ok(found);
                }
                _ => {}
            }
        }
        Err(error)
    }

    /// The keys at `url`, or else where the metadata says.
    pub async fn keys(&self, url: Option<Url>) -> Result<IssuerKeys, IssuerError> {
        let url = match url {
            Some(url) => url,
            None => self.metadata().await?.jwks_uri.ok_or(IssuerError::NoKeysUrl)?,
        };
        let document: Value = self.get(url).await?.unwrap_or_default();
        let listed = document["keys"].as_array().into_iter().flatten();
        // One key of a kind that is unknown here must not cost the others.
        let keys: Vec<_> = listed.filter_map(signing_key).collect();
        if keys.is_empty() { Err(IssuerError::NoKeys) } else { Ok(IssuerKeys(keys)) }
    }

    /// `None` where the server has something else there, such as an error or its sign-in page.
    async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<Option<T>, IssuerError> {
        let unreachable = |error| IssuerError::Unreachable(root_cause(error));
        let reply = self.client.get(url).timeout(TIMEOUT).send().await.map_err(unreachable)?;
        let status = reply.status();
        if status.is_server_error() {
            return Err(IssuerError::Unreachable(format!("it answers with HTTP {status}")));
        }
        let body = reply.bytes().await.map_err(unreachable)?;
        Ok(serde_json::from_slice(&body).ok().filter(|_| status.is_success()))
    }
}

impl IssuerKeys {
    pub(super) fn find(&self, id: Option<&str>) -> Option<&DecodingKey> {
        let is_only_choice = id.is_none() && self.0.len() == 1;
        self.0.iter().find(|(own, _)| is_only_choice || own.as_deref() == id).map(|(_, key)| key)
    }
}

fn signing_key(entry: &Value) -> Option<(Option<String>, DecodingKey)> {
    let jwk = Jwk::deserialize(entry).ok()?;
    let key = DecodingKey::from_jwk(&jwk).ok()?;
    // With a symmetric key that is published, anyone could sign.
    let is_fit = key.family() != AlgorithmFamily::Hmac
        && jwk.common.public_key_use != Some(PublicKeyUse::Encryption);
    is_fit.then_some((jwk.common.key_id, key))
}

/// OpenID Connect puts the well-known part after the issuer's path, and RFC 8414 before it.
fn metadata_urls(issuer: &str) -> Vec<Url> {
    let Ok(issuer) = Url::parse(issuer) else { return Vec::new() };
    let path = issuer.path().trim_end_matches('/');
    let places = ["openid-configuration", "oauth-authorization-server"]
        .map(|name| [format!("{path}/.well-known/{name}"), format!("/.well-known/{name}{path}")]);
    let mut urls: Vec<_> = places.iter().flatten().filter_map(|it| issuer.join(it).ok()).collect();
    urls.dedup();
    urls
}
