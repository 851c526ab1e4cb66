//! The bindings that follow from a decision.

use std::collections::HashSet;

use portico_protocol::Schema;

use super::Comparison;
use crate::{Bindings, Contract, Item, Previous, ReleaseId};

/// Hosts go on sending the old shape until their review ends, so a shipped adapter stays in use.
pub(super) fn keep_old_shapes(
    bindings: &mut Bindings,
    release: &ReleaseId,
    outgoing: &Contract,
    comparison: &Comparison,
    shipped: &HashSet<Item>,
) {
    for tool in outgoing.tools.iter().filter(|tool| shipped.contains(&tool.item())) {
        let Some(gap) = comparison.tools.get(tool.name()).filter(|gap| gap.breaks) else {
            continue;
        };
        let previous = &mut bindings.tools.entry(tool.name().into()).or_default().previous;
        let adapter = gap.live.as_ref().and_then(|live| live.adapter.as_ref());
        // The results that older shapes were promised no longer come.
        if gap.fails_results {
            previous.iter_mut().for_each(|shape| shape.output_schema = None);
        }
        match (adapter, tool.definition.input_schema()) {
            (Some(adapter), Some(input_schema)) => {
                let output_schema = tool.definition.output_schema().filter(|_| !gap.fails_results);
                let shape = Previous {
                    release: release.clone(),
                    input_schema: Schema::new(input_schema.clone()),
                    output_schema: output_schema.cloned().map(Schema::new),
                    adapter: adapter.clone(),
                };
                previous.insert(0, shape);
            }
            // The older adapters lead to a shape that nothing leads on from.
            _ if gap.breaks_input => previous.clear(),
            _ => {}
        }
    }
}

/// Sets what lies between each published tool and its server.
pub(super) fn link(bindings: &mut Bindings, comparison: &Comparison) {
    comparison.tools.keys().for_each(|name| _ = bindings.tools.entry(name.clone()).or_default());
    for (name, link) in &mut bindings.tools {
        let gap = comparison.tools.get(name);
        link.gone = gap.is_some_and(|gap| gap.gone);
        // Leaving the list does not make a tool safe again, nor give it its old shape back.
        if !link.gone {
            link.refused = gap.and_then(|gap| gap.refused.clone());
            link.live = gap.and_then(|gap| gap.live.clone());
        }
        let in_use = link.live.as_ref().and_then(|live| live.adapter.as_ref());
        link.undone_adapter.take_if(|undone| in_use != Some(undone));
    }
    bindings.followed_widgets.clone_from(&comparison.followed_widgets);
    bindings.tidy();
}
