//! `version-manifest.json`: how far each component's code is from its newest git tag.
//!
//! It informs the dashboard and decides nothing: what hosts are served is a [`crate::Release`].

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    format: u32,
    pub generated_at: Timestamp,
    pub git_commit: String,
    /// By the vertical's id, or [`Self::PROXY`].
    pub components: IndexMap<String, Component>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Component {
    /// The newest by version order, such as `hotel@v1.2.0`.
    pub tag: Option<String>,
    pub state: GitState,
    /// Commits on the component's paths since the tag; without a tag, all of them.
    pub commits_ahead: u64,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GitState {
    Reviewed,
    Pending,
    Untagged,
}

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("{file} is damaged ({0}); run `portico manifest` again", file = Manifest::FILE)]
    Damaged(#[from] serde_json::Error),
    #[error("{file} has format {0}, from a newer Portico; upgrade to read it", file = Manifest::FILE)]
    NewerFormat(u32),
}

impl Manifest {
    /// It lies beside the config.
    pub const FILE: &'static str = "version-manifest.json";
    /// The name of the proxy's own component.
    pub const PROXY: &'static str = "proxy";
    const FORMAT: u32 = 1;

    pub fn new(
        git_commit: String,
        components: IndexMap<String, Component>,
        now: Timestamp,
    ) -> Self {
        Self { format: Self::FORMAT, generated_at: now, git_commit, components }
    }

    pub fn parse(text: &str) -> Result<Self, ManifestError> {
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }
        match serde_json::from_str(text)? {
            Head { format } if format > Self::FORMAT => Err(ManifestError::NewerFormat(format)),
            _ => Ok(serde_json::from_str(text)?),
        }
    }
}

impl Component {
    pub fn new(tag: Option<String>, commits_ahead: u64) -> Self {
        let state = match (&tag, commits_ahead) {
            (None, _) => GitState::Untagged,
            (Some(_), 0) => GitState::Reviewed,
            (Some(_), _) => GitState::Pending,
        };
        Self { tag, state, commits_ahead }
    }
}

impl GitState {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reviewed => "reviewed",
            Self::Pending => "pending",
            Self::Untagged => "untagged",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_format_is_refused_as_such() {
        assert!(matches!(Manifest::parse(r#"{"format":2}"#), Err(ManifestError::NewerFormat(2))));
        assert!(matches!(Manifest::parse(r#"{"format":1}"#), Err(ManifestError::Damaged(_))));
    }
}
