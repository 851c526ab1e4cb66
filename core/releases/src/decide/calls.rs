//! The controls that follow from a decision.

use std::collections::HashMap;

use portico_protocol::Schema;

use super::{Difference, Reason};
use crate::{ItemKind, Previous, Release, ReleaseId, ToolControls, VerticalControls};

/// Hosts go on sending the old shape until their review ends, so a shipped adapter stays in use.
pub(super) fn keep_old_shapes(
    controls: &mut VerticalControls,
    id: &ReleaseId,
    outgoing: &Release,
    shipped: &[Difference],
) {
    let broken =
        shipped.iter().filter(|change| change.breaks && change.pending.kind == ItemKind::Tool);
    let broken: HashMap<_, _> = broken.map(|change| (&*change.pending.name, change)).collect();
    for tool in &outgoing.tools {
        let Some(change) = broken.get(tool.name()) else { continue };
        let previous = &mut controls.tools.entry(tool.name().into()).or_default().previous;
        match (change.adapter(), tool.definition.input_schema()) {
            (Some(adapter), Some(input_schema)) => previous.insert(
                0,
                Previous {
                    release: id.clone(),
                    input_schema: Schema::new(input_schema.clone()),
                    output_schema: tool.definition.output_schema().cloned().map(Schema::new),
                    adapter: adapter.clone(),
                },
            ),
            // The older adapters lead to a shape that nothing leads on from.
            _ if change.breaks_input => previous.clear(),
            // Their calls still fit, but the results that they were promised no longer come.
            _ => previous.iter_mut().for_each(|shape| shape.output_schema = None),
        }
    }
}

/// Sets what becomes of calls while `held` differs. What operators have set stays.
pub(super) fn steer(controls: &mut VerticalControls, held: &[Difference]) {
    let mut refusals = HashMap::new();
    for (name, tool) in &mut controls.tools {
        refusals.extend(tool.refused.take().map(|why| (name.clone(), why)));
        (tool.gone, tool.live) = (false, None);
    }
    for difference in held.iter().filter(|difference| difference.pending.kind == ItemKind::Tool) {
        let name = difference.pending.name.as_str();
        let tool = controls.tools.entry(name.into()).or_default();
        tool.gone = difference.pending.reason == Reason::Gone;
        tool.live = difference.live.clone();
        // Leaving the list does not make a tool safe again.
        tool.refused = if tool.gone { refusals.remove(name) } else { difference.refused.clone() };
    }
    for tool in controls.tools.values_mut() {
        let in_use = tool.live.as_ref().and_then(|live| live.adapter.as_ref());
        tool.undone_adapter.take_if(|undone| in_use != Some(undone));
    }
    controls.tools.retain(|_, tool| *tool != ToolControls::default());
}
