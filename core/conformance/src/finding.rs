use std::fmt;

use portico_protocol::{PublicName, VerticalId};
use serde::{Deserialize, Serialize};

/// An error withholds, a warning shows a badge, an info is only listed.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One thing that a rule holds against a definition, and how to fix it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// The same for the same fault in the same place, run after run.
    pub id: String,
    pub vertical: VerticalId,
    /// The team's own name of the tool or prompt, or a resource's URI; `None` for the vertical as a whole.
    pub tool_name: Option<String>,
    pub public_name: Option<PublicName>,
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
    /// A JSON pointer into the definition.
    pub path: String,
    /// The text that set the rule off.
    pub matched: Option<String>,
}
