use crate::VerticalId;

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

/// An end user whose OAuth token has been verified.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct User {
    pub subject: String,
    pub scopes: Vec<String>,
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
