//! What a verified token says, in the dialects of the issuers that companies use.

use portico_protocol::{Object, User};
use serde_json::Value;

use super::{OAuthError, OAuthSettings};

pub(super) fn user(claims: Object, settings: &OAuthSettings) -> Result<User, OAuthError> {
    let claim = |name| claims.get(name).unwrap_or(&Value::Null);
    // Cognito's ID tokens have the same issuer, keys and client as its access tokens.
    if claim("token_use") == "id" {
        return Err(OAuthError::Rejected("is an ID token"));
    }
    // Cognito names only the client, and API Gateway's authorizer reads that as the audience too.
    let audience = claims.get("aud").unwrap_or(claim("client_id"));
    if !texts(audience).any(|audience| settings.is_own_audience(audience)) {
        return Err(OAuthError::Rejected("was issued for another service"));
    }
    let subject = claim("sub").as_str().filter(|subject| !subject.is_empty());
    let subject = subject.ok_or(OAuthError::Rejected("names no subject"))?.into();
    // `scp` is Entra's and Okta's name for `scope`.
    let granted = texts(claim("scope")).chain(texts(claim("scp")));
    let scopes = granted.flat_map(str::split_whitespace).map(String::from).collect();
    Ok(User { subject, scopes, claims })
}

fn texts(claim: &Value) -> impl Iterator<Item = &str> {
    claim
        .as_array()
        .map_or(std::slice::from_ref(claim), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
}
