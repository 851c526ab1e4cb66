use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::widget;

/// One entry of a `tools/list`, exactly as its server sent it. It may be anything, even no object.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Tool(pub Value);

impl Tool {
    /// Empty when the entry has no name.
    pub fn name(&self) -> &str {
        self.0["name"].as_str().unwrap_or_default()
    }

    pub fn description(&self) -> Option<&str> {
        self.0["description"].as_str()
    }

    pub fn input_schema(&self) -> Option<&Value> {
        self.0.get("inputSchema").filter(|schema| !schema.is_null())
    }

    pub fn output_schema(&self) -> Option<&Value> {
        self.0.get("outputSchema").filter(|schema| !schema.is_null())
    }

    /// The hints in force: a missing one has MCP's default.
    pub fn hints(&self) -> Hints {
        let hint = |key: &str, default| self.0["annotations"][key].as_bool().unwrap_or(default);
        Hints {
            read_only: hint("readOnlyHint", false),
            destructive: hint("destructiveHint", true),
            idempotent: hint("idempotentHint", false),
            open_world: hint("openWorldHint", true),
        }
    }

    /// Whether a host shows the tool to its model, in either spelling of visibility.
    pub fn is_for_model(&self) -> bool {
        let meta = &self.0["_meta"];
        match meta["ui"]["visibility"].as_array() {
            Some(audiences) => audiences.iter().any(|audience| audience == "model"),
            None => meta["openai/visibility"] != "private",
        }
    }

    /// The widgets that the tool links, in any spelling, each once.
    pub fn widget_uris(&self) -> Vec<&str> {
        widget::links(&self.0["_meta"])
    }
}

/// What a tool says of its side effects. Hosts decide by these when to ask the user first.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Hints {
    pub read_only: bool,
    pub destructive: bool,
    pub idempotent: bool,
    pub open_world: bool,
}

impl Hints {
    /// Each hint that is less safe than `earlier`, and what it no longer rules out.
    pub fn new_risks(self, earlier: Self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let (was, is) = (earlier, self);
        // MCP gives the middle two a meaning only for a tool that writes.
        let writes = !is.read_only;
        let risks = [
            ("readOnlyHint", writes && was.read_only, "may now change things"),
            (
                "destructiveHint",
                writes && !was.destructive && is.destructive,
                "may now delete or overwrite things",
            ),
            (
                "idempotentHint",
                writes && was.idempotent && !is.idempotent,
                "is no longer safe to repeat",
            ),
            ("openWorldHint", !was.open_world && is.open_world, "may now reach the outside world"),
        ];
        risks.into_iter().filter_map(|(hint, is_new, risk)| is_new.then_some((hint, risk)))
    }
}
