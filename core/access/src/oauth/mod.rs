//! The MCP endpoint as an OAuth resource server for any issuer of JWT access tokens.

mod claims;
mod issuer;

use std::time::Duration;

pub use issuer::{Issuer, IssuerError, IssuerKeys, IssuerMetadata};
use jsonwebtoken::{Validation, errors::ErrorKind};
use portico_protocol::User;
use url::Url;

use crate::renewing::{Lease, Renewing};

/// A key that the issuer has withdrawn stops working after this long.
const KEYS_MAX_AGE: Duration = Duration::from_mins(10);

#[derive(Clone, Debug)]
pub struct OAuthSettings {
    /// Exactly as in the tokens' `iss`.
    pub issuer: String,
    /// Names that the issuer has for this server, such as an application's id.
    pub audiences: Vec<String>,
    /// Where this server is reached, without `/mcp`. None comes from a request's `Host` header,
    /// with which a token for any other service could be made to fit.
    pub own_urls: Vec<String>,
    /// Found through the issuer's metadata when unset.
    pub jwks_url: Option<Url>,
    /// Every request needs a token, not only calls to tools whose `securitySchemes` ask for one.
    pub required: bool,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum OAuthError {
    #[error("The access token {0}")]
    Rejected(&'static str),
    #[error("The sign-in service cannot be reached; try again shortly")]
    IssuerUnavailable,
}

pub struct OAuth {
    settings: OAuthSettings,
    keys: Renewing<IssuerKeys, OAuthError>,
}

impl OAuthSettings {
    /// A host asks for a token for the URL that it was given, and each of those is this server.
    fn is_own_audience(&self, audience: &str) -> bool {
        let named =
            self.audiences.iter().filter_map(|it| it.trim_end_matches('/').strip_suffix("/mcp"));
        let mut paths = (self.own_urls.iter().map(String::as_str).chain(named))
            .filter_map(|base| audience.strip_prefix(base));
        let is_endpoint = |path: &str| {
            let rest = path.strip_prefix("/api").unwrap_or(path).strip_prefix("/mcp");
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
        };
        self.audiences.iter().any(|own| own == audience) || paths.any(is_endpoint)
    }
}

impl OAuth {
    pub fn new(settings: OAuthSettings, client: reqwest::Client) -> Self {
        let (issuer, url) = (Issuer::new(&settings.issuer, client), settings.jwks_url.clone());
        let keys = Renewing::new(move || {
            let (issuer, url) = (issuer.clone(), url.clone());
            async move {
                let value = issuer.keys(url).await.map_err(|error| {
                    tracing::warn!("the OAuth issuer {error}");
                    OAuthError::IssuerUnavailable
                })?;
                // While the issuer is down, aged keys are better than signing everyone out.
                Ok(Lease { value, renew_after: KEYS_MAX_AGE, usable_for: Duration::MAX })
            }
        });
        Self { settings, keys }
    }

    pub fn settings(&self) -> &OAuthSettings {
        &self.settings
    }

    pub async fn verify(&self, token: &str) -> Result<User, OAuthError> {
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| OAuthError::Rejected("is not a JWT"))?;
        let (id, mut keys) = (header.kid.as_deref(), self.keys.get().await?);
        if keys.find(id).is_none() {
            keys = self.keys.replace(&keys).await?;
        }
        let key = keys.find(id).ok_or(OAuthError::Rejected("is signed with an unknown key"))?;
        // The library refuses an algorithm that is not of the key's family.
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&self.settings.issuer]);
        rules.set_required_spec_claims(&["exp", "iss", "sub"]);
        rules.validate_aud = false;
        rules.validate_nbf = true;
        rules.leeway = 5;
        let token = jsonwebtoken::decode(token, key, &rules).map_err(|it| rejection(it.kind()))?;
        claims::user(token.claims, &self.settings)
    }
}

fn rejection(kind: &ErrorKind) -> OAuthError {
    OAuthError::Rejected(match kind {
        ErrorKind::ExpiredSignature => "has expired",
        ErrorKind::ImmatureSignature => "is not valid yet",
        ErrorKind::InvalidIssuer => "is from another issuer",
        ErrorKind::MissingRequiredClaim(_) => "lacks one of exp, iss and sub",
        _ => "cannot be verified",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_url_of_the_endpoint_is_an_audience_and_no_neighbour_is() {
        let settings = OAuthSettings {
            issuer: String::new(),
            audiences: vec!["client-1".into(), "https://named.example/mcp".into()],
            own_urls: vec!["https://gw.example/tools".into()],
            jwks_url: None,
            required: false,
        };
        for (audience, is_own) in [
            ("client-1", true),
            ("https://named.example/mcp/scope/shop", true),
            ("https://gw.example/tools/mcp", true),
            ("https://gw.example/tools/api/mcp/", true),
            ("https://gw.example/tools/mcp/v/3", true),
            ("client-1/mcp", false),
            ("https://gw.example/mcp", false),
            ("https://gw.example/tools", false),
            ("https://gw.example/tools/mcp-admin", false),
            ("https://named.example.org/mcp", false),
        ] {
            assert_eq!(settings.is_own_audience(audience), is_own, "{audience}");
        }
    }
}
