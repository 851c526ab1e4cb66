use portico_access::{ClientAuth, ClientSettings, RESERVED_CLAIMS};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Secret, VerticalConfig, WebUrl};

/// [Signing in](security.md#what-a-teams-server-can-verify) says what the server has to check.
///
/// ```toml
/// [verticals.shop]
/// url = "https://shop.example/mcp"
/// auth = { type = "signed", claims = ["email"] }
///
/// [verticals.stock]
/// url = "https://stock.example/mcp"
/// auth.type = "client_credentials"
/// auth.token_url = "https://login.example.com/oauth2/token"
/// auth.client_id = "portico"
/// auth.client_secret = "${STOCK_CLIENT_SECRET}"
/// ```
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct AuthConfig {
    /// Where the token comes from.
    #[serde(rename = "type")]
    pub kind: AuthKind,
    /// For `signed`: claims to copy from the token of a user who is signed in.
    #[serde(default)]
    pub claims: Vec<String>,
    /// The issuer's token endpoint. `client_credentials` needs it and the next two.
    pub token_url: Option<WebUrl>,
    /// Portico's id at that issuer.
    pub client_id: Option<String>,
    /// Its secret.
    pub client_secret: Option<Secret>,
    /// Where the id and secret go. Unset: `basic`.
    pub client_auth: Option<ClientAuth>,
    /// The scopes to ask that issuer for.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// The API that the token is for, as Auth0 wants it named.
    pub audience: Option<String>,
    /// The same, as RFC 8707 has it.
    pub resource: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum AuthKind {
    /// Portico signs a short-lived JWT for each request.
    Signed,
    /// Portico gets it from an OAuth issuer. It goes to no other origin than that of `url`.
    ClientCredentials,
}

impl AuthConfig {
    /// `None` for `signed`.
    pub fn client(&self) -> Option<ClientSettings> {
        Some(ClientSettings {
            token_url: self.token_url.as_ref()?.to_url(),
            client_id: self.client_id.clone()?,
            client_secret: self.client_secret.as_ref()?.expose().clone(),
            client_auth: self.client_auth.unwrap_or_default(),
            scopes: self.scopes.clone(),
            audience: self.audience.clone(),
            resource: self.resource.clone(),
        })
    }

    pub(crate) fn check(&self, vertical: &VerticalConfig) -> Result<(), String> {
        let Some(url) = &vertical.url else {
            return Err("`auth` is only for a vertical with a `url`".into());
        };
        let has_header = vertical.headers.keys().any(|it| it.eq_ignore_ascii_case("authorization"));
        let rivals = [
            ("an Authorization in `headers`", has_header),
            ("`sigv4`", vertical.sigv4.is_some()),
            ("a user or password in `url`", !url.username().is_empty() || url.password().is_some()),
        ];
        if let Some(rival) = first_set(rivals) {
            return Err(format!("`auth` and {rival} both set the Authorization header; keep one"));
        }
        match self.kind {
            AuthKind::Signed => self.check_signed(),
            AuthKind::ClientCredentials if !self.claims.is_empty() => {
                Err("`claims` is only for `signed`".into())
            }
            AuthKind::ClientCredentials => self.client().map(drop).ok_or_else(|| {
                "`client_credentials` needs `token_url`, `client_id` and `client_secret`".into()
            }),
        }
    }

    fn check_signed(&self) -> Result<(), String> {
        let foreign = [
            ("token_url", self.token_url.is_some()),
            ("client_id", self.client_id.is_some()),
            ("client_secret", self.client_secret.is_some()),
            ("client_auth", self.client_auth.is_some()),
            ("scopes", !self.scopes.is_empty()),
            ("audience", self.audience.is_some()),
            ("resource", self.resource.is_some()),
        ];
        if let Some(key) = first_set(foreign) {
            return Err(format!("`{key}` is only for `client_credentials`"));
        }
        match self.claims.iter().find(|claim| RESERVED_CLAIMS.contains(&claim.as_str())) {
            Some(claim) => Err(format!("`{claim}` is Portico's to set; leave it out of `claims`")),
            None => Ok(()),
        }
    }
}

fn first_set<const N: usize>(keys: [(&str, bool); N]) -> Option<&str> {
    keys.into_iter().find_map(|(key, is_set)| is_set.then_some(key))
}
