//! The MCP endpoint as an OAuth resource server for any OpenID Connect issuer.

mod keys;

use jsonwebtoken::{AlgorithmFamily, Validation, errors::ErrorKind};
use keys::Keys;
use portico_protocol::User;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

#[derive(Clone, Debug)]
pub struct OAuthSettings {
    /// Exactly as in the tokens' `iss`.
    pub issuer: String,
    /// What the tokens' `aud` must hold. It has no default, since the `Host` header cannot be trusted.
    pub audience: String,
    /// Found through the issuer's metadata when unset.
    pub jwks_url: Option<Url>,
    /// Advertised to hosts.
    pub scopes: Vec<String>,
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
    keys: Keys,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    #[serde(default)]
    scope: Value,
    /// Entra ID's and Okta's name for `scope`.
    #[serde(default)]
    scp: Value,
}

impl OAuth {
    pub fn new(settings: OAuthSettings, client: reqwest::Client) -> Self {
        Self { keys: Keys::new(client, &settings), settings }
    }

    pub fn settings(&self) -> &OAuthSettings {
        &self.settings
    }

    /// The protected-resource metadata (RFC 9728) of the endpoint at `resource`.
    pub fn metadata(&self, resource: &str) -> Value {
        json!({
            "resource": resource,
            "authorization_servers": [self.settings.issuer],
            "scopes_supported": self.settings.scopes,
            "bearer_methods_supported": ["header"],
        })
    }

    pub async fn verify(&self, token: &str) -> Result<User, OAuthError> {
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| OAuthError::Rejected("is not a JWT"))?;
        let key = self.keys.find(header.kid.as_deref()).await?;
        // The key decides the algorithm's family, never the token. A published key is no secret.
        if key.family() == AlgorithmFamily::Hmac {
            return Err(OAuthError::Rejected("is not signed with a public key"));
        }
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&self.settings.issuer]);
        rules.set_audience(&[&self.settings.audience]);
        rules.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        rules.validate_nbf = true;
        rules.leeway = 5;
        let claims: Claims = jsonwebtoken::decode(token, &key, &rules)
            .map_err(|error| rejection(error.kind()))?
            .claims;
        let scopes = [claims.scope, claims.scp].iter().flat_map(scope_names).collect();
        Ok(User { subject: claims.sub, scopes })
    }
}

fn rejection(kind: &ErrorKind) -> OAuthError {
    OAuthError::Rejected(match kind {
        ErrorKind::ExpiredSignature => "has expired",
        ErrorKind::ImmatureSignature => "is not valid yet",
        ErrorKind::InvalidIssuer => "is from another issuer",
        ErrorKind::InvalidAudience => "was issued for another service",
        ErrorKind::MissingRequiredClaim(_) => "lacks one of exp, iss, aud and sub",
        _ => "cannot be verified",
    })
}

fn scope_names(claim: &Value) -> Vec<String> {
    match claim {
        Value::String(names) => names.split_whitespace().map(String::from).collect(),
        Value::Array(names) => names.iter().flat_map(scope_names).collect(),
        _ => Vec::new(),
    }
}
