//! The way from a tool's earlier name to its server, which may have changed again since.

use portico_protocol::Tool;
use serde_json::json;

use crate::{
    Adapter, Live,
    diff::{breaking_changes, schema::Flow},
};

/// A team writes each adapter for one step. So the ones that led to the server as it `was` stay,
/// and the `offered` one leads on from there. `None` if calls do not arrive that way.
pub(super) fn extended(
    was: &Live,
    server: &Tool,
    offered: Option<&Adapter>,
) -> Option<Vec<Adapter>> {
    let last = was.adapter.as_ref()?;
    let reached = Tool(json!({"inputSchema": was.input_schema, "outputSchema": was.output_schema}));
    let fits = |flow: Flow, step: Option<&Adapter>| {
        breaking_changes(&reached, server, flow, step).is_empty()
    };
    let takes_calls = fits(Flow::Arguments, None);
    let step = offered.filter(|&step| {
        let is_needed = !takes_calls || step.changes_results() && !fits(Flow::Results, None);
        is_needed && step != last && step.flaws().is_empty() && fits(Flow::Arguments, Some(step))
    });
    (takes_calls || step.is_some()).then(|| was.adapters().chain(step).cloned().collect())
}
