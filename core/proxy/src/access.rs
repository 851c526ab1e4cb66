use portico_protocol::VerticalId;

/// Whose findings, logs and withheld tools a caller may see.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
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
