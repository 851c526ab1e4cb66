//! What changed between two definitions of a tool, and whether its callers survive that.

mod fields;
pub(crate) mod schema;
mod schemas;
mod tool;

use std::{collections::HashMap, fmt};

pub use fields::changed_fields;
use portico_protocol::Tool;
pub(crate) use schemas::{breaking_changes, unprojectable_changes};
use serde::{Deserialize, Serialize};
pub use tool::diff_tools;

/// Every change between two tool lists.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Diff {
    pub changes: Vec<Change>,
}

impl Diff {
    pub fn breaks(&self) -> bool {
        self.changes.iter().any(Change::breaks)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub tool: String,
    pub kind: ChangeKind,
    /// A JSON pointer into the tool, as if every `$ref` and union were written out in place.
    pub path: String,
    pub message: String,
    /// A hint now promises less. Calls stay valid, but a host would confirm them wrongly.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub less_safe: bool,
}

impl Change {
    pub(crate) fn new(
        tool: &Tool,
        kind: ChangeKind,
        path: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        let (path, message) = (path.into(), message.into());
        Self { tool: tool.name().into(), kind, path, message, less_safe: false }
    }

    /// Whether a caller of the old definition may fail.
    pub fn breaks(&self) -> bool {
        matches!(self.kind, ChangeKind::Breaking | ChangeKind::Removed)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Compatible,
    Breaking,
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Compatible => "compatible",
            Self::Breaking => "breaking",
        })
    }
}

/// Pairs tools by name. Changes come in the order of `old`, and then the added tools.
pub fn diff_lists(old: &[Tool], new: &[Tool]) -> Diff {
    let (old_by_name, new_by_name) = (by_name(old), by_name(new));
    let mut changes = Vec::new();
    for tool in old.iter().filter(|tool| std::ptr::eq(old_by_name[tool.name()], *tool)) {
        match new_by_name.get(tool.name()) {
            Some(successor) => changes.extend(diff_tools(tool, successor)),
            None => changes.push(Change::new(tool, ChangeKind::Removed, "", "the tool is gone")),
        }
    }
    let added = new.iter().filter(|tool| !old_by_name.contains_key(tool.name()));
    changes.extend(added.map(|tool| Change::new(tool, ChangeKind::Added, "", "the tool is new")));
    Diff { changes }
}

/// Of two tools with one name, the first counts.
fn by_name(tools: &[Tool]) -> HashMap<&str, &Tool> {
    tools.iter().rev().map(|tool| (tool.name(), tool)).collect()
}
