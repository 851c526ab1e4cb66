//! The rows of the decision table, for tools.

use std::collections::{HashMap, HashSet};

use portico_protocol::{Schema, Tool};
use serde_json::Value;

use super::{Calls, Difference, Reason, widgets::Bodies};
use crate::{
    Adapter, Candidate, Change, ItemKind, Live, PublishedTool, Release, VerticalControls,
    diff_tools, overlay,
};

pub(super) fn compare(
    published: &Release,
    candidate: &Candidate,
    controls: &VerticalControls,
    bodies: &Bodies<'_>,
) -> Vec<Difference> {
    let offered = Offered::new(candidate);
    let changed = published.tools.iter().filter_map(|old| match offered.successor_of(old) {
        Some(new) => changed(old, new, candidate, controls, bodies),
        None => Some(Difference::new(ItemKind::Tool, old.name(), Reason::Gone, Vec::new())),
    });
    let known: HashSet<_> = published.tools.iter().map(PublishedTool::name).collect();
    let added = (candidate.release.tools.iter().map(PublishedTool::name))
        .filter(|name| !known.contains(name) && !candidate.fails(ItemKind::Tool, name))
        .map(|name| Difference::new(ItemKind::Tool, name, Reason::New, Vec::new()));
    changed.chain(added).collect()
}

struct Offered<'a> {
    by_name: HashMap<&'a str, &'a PublishedTool>,
    /// By the server's own name for it, now or before a rename.
    by_source: HashMap<&'a str, &'a PublishedTool>,
}

impl<'a> Offered<'a> {
    fn new(candidate: &'a Candidate) -> Self {
        let tools = &candidate.release.tools;
        let renamed = tools.iter().filter_map(|tool| {
            Some((candidate.adapters.get(&tool.source)?.renamed_from.as_deref()?, tool))
        });
        Self {
            by_name: tools.iter().map(|tool| (tool.name(), tool)).collect(),
            by_source: renamed.chain(tools.iter().map(|tool| (&*tool.source, tool))).collect(),
        }
    }

    /// The offered tool that answers calls of a published one.
    fn successor_of(&self, old: &PublishedTool) -> Option<&'a PublishedTool> {
        self.by_name.get(old.name()).or_else(|| self.by_source.get(&*old.source)).copied()
    }
}

fn changed(
    old: &PublishedTool,
    new: &PublishedTool,
    candidate: &Candidate,
    controls: &VerticalControls,
    bodies: &Bodies<'_>,
) -> Option<Difference> {
    let new_bodies: Vec<_> =
        new.definition.widget_uris().into_iter().filter(|uri| bodies.changed(uri)).collect();
    if old == new && new_bodies.is_empty() {
        return None;
    }
    let renamed = old.name() != new.name();
    let fails = candidate.fails(ItemKind::Tool, new.name());
    let live = if fails { &with_usable_schemas(old, new) } else { &new.definition };
    let mut changes = diff_tools(&old.definition, live);
    changes.extend(overlay::contradictions(old, new));
    changes.retain(|change| !renamed || change.less_safe || change.breaks());
    changes.sort_by_key(|change| (!change.less_safe, !change.breaks()));
    let risks = changes.iter().filter(|change| change.less_safe);
    let risks: Vec<_> = risks.map(|change| change.message.as_str()).collect();
    let breaks = changes.iter().any(Change::breaks);

    let reason = match () {
        () if renamed => Reason::Renamed,
        () if fails => Reason::FailsRules,
        () if !risks.is_empty() => Reason::LessSafe,
        () if breaks => Reason::Breaking,
        () => Reason::Compatible,
    };
    let mut details: Vec<_> = changes.iter().map(|change| change.message.clone()).collect();
    details.extend(renamed.then(|| format!("it is now {}", new.name())));
    details.extend(new_bodies.iter().map(|uri| format!("its widget {uri} changed")));

    let mut difference = Difference::new(ItemKind::Tool, old.name(), reason, details);
    difference.pending.path = changes.first().map(|it| it.path.clone()).unwrap_or_default();
    difference.breaks = breaks;
    difference.breaks_input =
        changes.iter().any(|change| change.breaks() && !change.path.starts_with("/outputSchema"));
    let undone = || controls.of(ItemKind::Tool, old.name())?.undone_adapter.as_ref();
    let adapter = candidate.adapters.get(&new.source).or_else(undone).filter(|_| breaks);
    let adapter =
        adapter.and_then(|adapter| checked(adapter, &old.definition, live, &mut difference));
    difference.pending.needs_force = !risks.is_empty() || (breaks && adapter.is_none());
    difference.pending.calls = match () {
        () if !risks.is_empty() => Calls::Refused,
        () if adapter.is_some() => Calls::Adapted,
        () if breaks => Calls::IfTheyFit,
        () => Calls::Served,
    };
    difference.refused = (!risks.is_empty()).then(|| risks.join("; "));
    // Even a compatible input schema may bind an argument to a header that the server insists on.
    let new_input = old.definition.input_schema() != live.input_schema();
    difference.live = (breaks || new_input || old.source != new.source).then(|| Live {
        source: new.source.clone(),
        input_schema: Schema::new(live.0["inputSchema"].clone()),
        adapter,
    });
    Some(difference)
}

/// A schema that is missing or invalid says nothing about calls, so the published one stands in.
fn with_usable_schemas(old: &PublishedTool, new: &PublishedTool) -> Tool {
    let is_usable =
        |schema: &Value| schema.is_object() && Schema::new(schema.clone()).error().is_none();
    let mut tool = new.definition.clone();
    if !tool.input_schema().is_some_and(|schema| schema["type"] == "object" && is_usable(schema)) {
        tool.0["inputSchema"] = old.definition.0["inputSchema"].clone();
    }
    if tool.output_schema().is_some_and(|schema| !is_usable(schema)) {
        tool.0["outputSchema"] = old.definition.0["outputSchema"].clone();
    }
    tool
}

/// The adapter, if it closes the gap. What it leaves open goes into `difference`.
fn checked(
    adapter: &Adapter,
    old: &Tool,
    new: &Tool,
    difference: &mut Difference,
) -> Option<Adapter> {
    let gaps = adapter.check(old, new);
    difference.pending.adapter_gaps = gaps.iter().map(|gap| gap.message.clone()).collect();
    gaps.is_empty().then(|| adapter.clone())
}
