use serde::{Deserialize, Serialize};

use crate::{Object, VerticalId};

/// Whose findings, logs and withheld tools a caller may see.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
pub enum Access {
    /// Only what is published.
    #[default]
    Public,
    Team(Vec<VerticalId>),
    Reviewer,
}

impl Access {
    pub fn covers(&self, vertical: &str) -> bool {
        match self {
            Self::Public => false,
            Self::Team(verticals) => verticals.iter().any(|own| own.as_str() == vertical),
            Self::Reviewer => true,
        }
    }
}

/// Stands for a named token, and is no secret.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(transparent)]
pub struct TokenId(pub String);

/// An end user whose OAuth token has been verified.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct User {
    pub subject: String,
    pub scopes: Vec<String>,
    /// All that the token says.
    pub claims: Object,
}

impl User {
    pub fn holds(&self, scope: &str) -> bool {
        self.scopes.iter().any(|held| held == scope) || self.holds_as_entra_writes_it(scope)
    }

    /// Entra is asked for `<the application's URI>/<name>`, and writes only the name into `scp`.
    /// The token's audience has been checked, so the name is this application's, unless the URI
    /// has the id of another.
    fn holds_as_entra_writes_it(&self, scope: &str) -> bool {
        let text = |claim| self.claims.get(claim).and_then(|value| value.as_str());
        let Some((application, name)) = scope.rsplit_once('/') else { return false };
        let Some((_, application)) = application.split_once("://") else { return false };
        let id = application.rsplit('/').next().unwrap_or_default();
        let is_guid = id.len() == 36 && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
        let is_another = is_guid && !text("aud").is_some_and(|audience| audience.ends_with(id));
        !is_another && text("scp").is_some_and(|held| held.split_whitespace().any(|it| it == name))
    }
}

/// A `WWW-Authenticate` value that points at the protected-resource metadata.
pub fn challenge(resource_metadata: &str, parameters: &[(&str, &str)]) -> String {
    let quotable = |c: &char| matches!(c, ' '..='~') && !matches!(c, '"' | '\\');
    let parameters =
        [("resource_metadata", resource_metadata)].into_iter().chain(parameters.iter().copied());
    let pairs: Vec<_> = parameters
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| {
            format!("{name}=\"{}\"", value.chars().filter(quotable).collect::<String>())
        })
        .collect();
    format!("Bearer {}", pairs.join(", "))
}
