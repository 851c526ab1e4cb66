use std::collections::{BTreeMap, BTreeSet};

use portico_protocol::ToolName;
use serde::{Deserialize, Serialize};

/// What the config says about who may call a vertical. Tools go by the team's own names.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Protection {
    /// Whether users can sign in at all.
    pub oauth: bool,
    /// The scopes for its tools, resources and prompts alike.
    pub scopes: Option<Vec<String>>,
    pub tool_scopes: BTreeMap<ToolName, Vec<String>>,
    /// The only tools that may be published and called; `None` is all.
    pub expose: Option<BTreeSet<ToolName>>,
}

impl Protection {
    pub fn exposes(&self, source: &str) -> bool {
        self.expose.as_ref().is_none_or(|names| names.contains(source))
    }
}
