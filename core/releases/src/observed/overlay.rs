//! The operator's word on a tool that they do not own.

use portico_protocol::{Object, Tool, json};
use serde_json::Value;

use crate::{Adapter, Change, ChangeKind, PublishedTool};

/// Each hint with the value that promises more.
const SAFE_HINTS: [(&str, bool); 4] = [
    ("readOnlyHint", true),
    ("destructiveHint", false),
    ("idempotentHint", true),
    ("openWorldHint", false),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    pub title: Option<String>,
    pub description: Option<String>,
    /// Laid over the tool's own, key by key.
    pub annotations: Object,
    /// Takes the place of one that the team declares.
    pub adapter: Option<Adapter>,
}

impl Overlay {
    pub fn apply(&self, tool: &mut Tool) {
        let Some(fields) = tool.0.as_object_mut() else { return };
        for (key, text) in [("title", &self.title), ("description", &self.description)] {
            fields.extend(text.clone().map(|text| (key.into(), text.into())));
        }
        if !self.annotations.is_empty() {
            json::object_at(fields, "annotations").extend(self.annotations.clone());
        }
    }

    /// The hints that this gives as safe although the team's own `tool` says otherwise.
    pub(crate) fn overruled_hints(&self, tool: &Tool) -> Vec<String> {
        let overrules = |(hint, safe): &&(&str, bool)| {
            self.annotations.get(*hint) == Some(&Value::Bool(*safe))
                && tool.0["annotations"][hint] == !safe
        };
        SAFE_HINTS.iter().filter(overrules).map(|(hint, _)| hint.to_string()).collect()
    }

    /// Whether any hint is the operator's word alone.
    pub(crate) fn vouches_for(&self, tool: &Tool) -> bool {
        let differs = |hint: &str, value| tool.0["annotations"].get(hint) != Some(value);
        let mut hints = SAFE_HINTS.iter().map(|(hint, _)| *hint);
        hints.any(|hint| self.annotations.get(hint).is_some_and(|value| differs(hint, value)))
    }
}

/// The published hints that the team has begun to contradict. The overlay hides that from a diff.
pub(crate) fn contradictions(old: &PublishedTool, new: &PublishedTool) -> Vec<Change> {
    let is_news = |(hint, safe): &&(&str, bool)| {
        let overrules = |tool: &PublishedTool| tool.overruled_hints.iter().any(|it| it == hint);
        overrules(new) && !overrules(old) && old.definition.0["annotations"][hint] == *safe
    };
    let change = |(hint, safe): &(&str, bool)| {
        let path = json::pointer_to("/annotations", hint);
        let message = format!("its server now declares `{hint}` {}, against the overlay", !safe);
        Change {
            less_safe: true,
            ..Change::new(&old.definition, ChangeKind::Compatible, path, message)
        }
    };
    SAFE_HINTS.iter().filter(is_news).map(change).collect()
}
