use portico_access::Dashboards;
use serde::Deserialize;

use crate::{Secret, WebUrl};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccessConfig {
    /// Unset: open where only this machine can reach them.
    pub dashboards: Option<Dashboards>,
    pub secret: Option<Secret>,
    /// Web pages that may call the endpoint; they also get CORS headers.
    pub allowed_origins: Vec<String>,
    /// Names besides loopback and the public URL under which a local server may be addressed.
    pub allowed_hosts: Vec<String>,
    pub oauth: Option<OAuthConfig>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OAuthConfig {
    /// Compared with a token's `iss` letter for letter, so it is kept as written.
    pub issuer: String,
    /// Unset: the endpoint's URL, by `public_url`.
    pub audience: Option<String>,
    /// Unset: found through the issuer's discovery document.
    pub jwks_url: Option<WebUrl>,
    /// Whether every request needs a token, and not only the calls of tools that have scopes.
    #[serde(default)]
    pub required: bool,
}
