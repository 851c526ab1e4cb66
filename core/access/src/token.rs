//! Portico's own access tokens: signed and expiring, so a new secret revokes them all. A named one
//! also has to be on a list, from which it can be revoked alone.

use std::time::Duration;

use http::StatusCode;
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation, errors::ErrorKind};
use portico_protocol::{TokenId, VerticalId};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Tells these tokens from an end user's OAuth token, and lets secret scanners find them.
const PREFIX: &str = "ptc1_";

/// What a token is for.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(tag = "purpose", rename_all = "lowercase")]
pub enum Grant {
    Reviewer,
    Team {
        verticals: Vec<VerticalId>,
    },
    /// One vertical's candidate over MCP, and no page.
    Preview {
        vertical: VerticalId,
    },
}

/// What a token says.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Pass {
    #[serde(flatten)]
    pub grant: Grant,
    #[serde(rename = "exp", with = "jiff::fmt::serde::timestamp::second::required")]
    pub expires: Timestamp,
}

impl Pass {
    /// It expires `lifetime` from now, on a whole second.
    pub fn lasting(grant: Grant, lifetime: Duration) -> Self {
        let expires = Timestamp::now().checked_add(lifetime).unwrap_or(Timestamp::MAX);
        Self { grant, expires: Timestamp::from_second(expires.as_second()).unwrap_or(expires) }
    }
}

/// All that is signed.
#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Claims {
    #[serde(flatten)]
    pub(crate) pass: Pass,
    /// A named token's own secret. The list has only its hash, so whoever can read both the list
    /// and the signing secret, as the pages can, still cannot make a token that writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    jti: Option<String>,
    /// The named token that a preview was made with, and ends with.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<TokenId>,
}

impl Claims {
    pub(crate) fn own_id(&self) -> Option<TokenId> {
        self.jti.as_ref().map(|secret| TokenId(hex::encode(&Sha256::digest(secret)[..16])))
    }

    /// What has to be on the list for this token to hold.
    pub(crate) fn depends_on(&self) -> Option<TokenId> {
        self.own_id().or_else(|| self.parent.clone())
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum TokenError {
    #[error("This needs an access token. An operator makes one with `portico token`.")]
    Missing,
    #[error(
        "The token is not valid here. It may be incomplete, or the secret may have been rotated."
    )]
    Invalid,
    #[error("The token has expired. Ask an operator for a new one.")]
    Expired,
    #[error("The token has been revoked. Ask an operator for a new one.")]
    Revoked,
    #[error("The store does not answer, so the token cannot be checked. Try again shortly.")]
    Unchecked,
    #[error("The token was made for something else.")]
    WrongPurpose,
}

impl TokenError {
    pub fn status(self) -> StatusCode {
        match self {
            Self::Missing | Self::Invalid | Self::Expired | Self::Revoked => {
                StatusCode::UNAUTHORIZED
            }
            Self::WrongPurpose => StatusCode::FORBIDDEN,
            Self::Unchecked => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

/// Issues and checks tokens under one secret.
#[derive(Clone)]
pub struct Tokens {
    signing: EncodingKey,
    checking: DecodingKey,
}

impl Tokens {
    pub fn new(secret: &str) -> Self {
        let key = Sha256::new().chain_update(PREFIX).chain_update(secret).finalize();
        let fits = "a SHA-256 digest is a valid HS256 key";
        Self {
            signing: EncodingKey::from_secret(&key).expect(fits),
            checking: DecodingKey::from_secret(&key).expect(fits),
        }
    }

    pub fn issue(&self, pass: &Pass) -> String {
        self.issue_under(pass, None)
    }

    /// A token that holds only while the list has its id.
    pub fn issue_named(&self, pass: &Pass) -> std::io::Result<(String, TokenId)> {
        let claims = Claims { pass: pass.clone(), jti: Some(new_secret()?), parent: None };
        Ok((self.sign(&claims), claims.own_id().expect("it has a jti")))
    }

    pub(crate) fn issue_under(&self, pass: &Pass, parent: Option<TokenId>) -> String {
        self.sign(&Claims { pass: pass.clone(), jti: None, parent })
    }

    fn sign(&self, claims: &Claims) -> String {
        let jwt = jsonwebtoken::encode(&Header::new(Algorithm::HS256), claims, &self.signing);
        format!("{PREFIX}{}", jwt.expect("a pass serialises and the key fits the algorithm"))
    }

    /// Checks the signature and the expiry, but not the list.
    pub(crate) fn verify(&self, token: &str) -> Result<Claims, TokenError> {
        let jwt = token.trim().strip_prefix(PREFIX).ok_or(TokenError::Invalid)?;
        let mut rules = Validation::new(Algorithm::HS256);
        rules.leeway = 0;
        match jsonwebtoken::decode(jwt, &self.checking, &rules) {
            Ok(token) => Ok(token.claims),
            Err(error) if matches!(error.kind(), ErrorKind::ExpiredSignature) => {
                Err(TokenError::Expired)
            }
            Err(_) => Err(TokenError::Invalid),
        }
    }

    /// Whether a bearer token claims to be one of these, valid or not.
    pub fn is_own(token: &str) -> bool {
        token.starts_with(PREFIX)
    }
}

/// 256 random bits, in hex.
pub fn new_secret() -> std::io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn team_pass(seconds_from_now: i64) -> Pass {
        let expires =
            Timestamp::from_second(Timestamp::now().as_second() + seconds_from_now).unwrap();
        Pass { grant: Grant::Team { verticals: vec!["hotel".into()] }, expires }
    }

    #[test]
    fn a_token_holds_until_it_expires_or_the_secret_changes() {
        let (tokens, pass) = (Tokens::new("one"), team_pass(60));
        assert_eq!(tokens.verify(&tokens.issue(&pass)).unwrap().pass, pass);
        assert_eq!(Tokens::new("two").verify(&tokens.issue(&pass)), Err(TokenError::Invalid));
        assert_eq!(tokens.verify(&tokens.issue(&team_pass(-5))), Err(TokenError::Expired));
    }

    #[test]
    fn claims_cannot_be_swapped() {
        let tokens = Tokens::new("one");
        let team = tokens.issue(&team_pass(60));
        let reviewer = Tokens::new("two").issue(&Pass { grant: Grant::Reviewer, ..team_pass(60) });
        let forged = format!(
            "{}.{}",
            reviewer.rsplit_once('.').unwrap().0,
            team.rsplit_once('.').unwrap().1
        );
        assert_eq!(tokens.verify(&forged), Err(TokenError::Invalid));
    }
}
