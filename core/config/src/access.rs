use portico_access::Dashboards;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Secret, WebUrl};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AccessConfig {
    /// Whether the read-only pages need a token. Unset: open where only this machine can reach
    /// them.
    pub dashboards: Option<Dashboards>,
    /// Signs access tokens; a new one revokes them all. Unset, or with its variable unset:
    /// `PORTICO_SECRET`, else locally one that is made and kept in the data folder.
    pub secret: Option<Secret>,
    /// Web pages that may call Portico, and get CORS headers. `"*"` is any.
    pub allowed_origins: Vec<String>,
    /// `Host` names to answer to, besides loopback and `public_url`. With none, a server that is
    /// not on loopback answers to any.
    pub allowed_hosts: Vec<String>,
    /// Makes the endpoint an OAuth resource server.
    pub oauth: Option<OAuthConfig>,
}

/// Any OpenID Connect issuer of JWT access tokens will do. Its keys are read again every ten
/// minutes and when a token names an unknown one; while it is down, the known keys stay in use.
///
/// ```toml
/// public_url = "https://mcp.example.com"
///
/// [access.oauth]
/// issuer = "https://login.example.com/"
///
/// [verticals.shop]
/// url = "https://shop.example/mcp"
/// tools.list_orders.scopes = ["orders.read"]
/// ```
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OAuthConfig {
    /// Compared with a token's `iss` letter for letter.
    pub issuer: String,
    /// What the issuer calls Portico in a token's `aud`, or in `client_id` where there is no `aud`;
    /// one name or a list. The endpoint's own URLs under `public_url` always count.
    #[serde(default, deserialize_with = "one_or_several")]
    #[schemars(extend("type" = ["string", "array"]))]
    pub audience: Vec<String>,
    /// Where the issuer's keys are. Unset: found through its discovery document.
    pub jwks_url: Option<WebUrl>,
    /// Whether every request needs a token, and not only the calls of tools that ask for one. A
    /// reviewer's or a team's token counts too, for every tool that needs no sign-in; a preview
    /// token does not. The sandbox then needs `dashboards = "token"`, locally too.
    #[serde(default)]
    pub required: bool,
}

fn one_or_several<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<Vec<String>, D::Error> {
    let texts = match toml::Value::deserialize(reader)? {
        toml::Value::Array(texts) => texts,
        text => vec![text],
    };
    let texts: Option<Vec<_>> = texts.iter().map(|text| text.as_str().map(String::from)).collect();
    let texts =
        texts.ok_or_else(|| serde::de::Error::custom("expected a text, or a list of them"))?;
    Ok(texts.into_iter().filter(|text| !text.is_empty()).collect())
}
