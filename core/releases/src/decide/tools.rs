//! The rows of the decision table, for tools.

use std::collections::{BTreeMap, HashMap, HashSet};

use portico_conformance::personal_fields;
use portico_protocol::{PublicName, Schema, Tool};
use serde_json::Value;

use super::{Calls, Difference, Reason, chain, widgets::Bodies};
use crate::{
    Adapter, Bindings, Change, Contract, ItemKind, Live, Observed, Policy, PublishedTool, ToolId,
    Widget,
    contract::opened,
    diff::{breaking_changes, schema::Flow, unprojectable_changes},
    diff_tools,
    observed::contradictions,
};

/// How far the server is from one published tool.
#[derive(Debug, Default)]
pub(super) struct ToolGap {
    pub(super) live: Option<Live>,
    pub(super) refused: Option<String>,
    pub(super) gone: bool,
    pub(super) breaks: bool,
    pub(super) breaks_input: bool,
    /// Some results will not fit, whatever is left out of them.
    pub(super) fails_results: bool,
}

pub(super) struct Tools<'a> {
    published: &'a Contract,
    observed: &'a Observed,
    bindings: &'a Bindings,
    policy: &'a Policy,
    bodies: &'a Bodies<'a>,
    by_name: HashMap<&'a str, &'a PublishedTool>,
    by_source: HashMap<&'a str, &'a PublishedTool>,
    by_id: HashMap<ToolId, &'a PublishedTool>,
    pub(super) followed_widgets: Vec<Widget>,
}

impl<'a> Tools<'a> {
    pub(super) fn new(
        published: &'a Contract,
        observed: &'a Observed,
        bindings: &'a Bindings,
        policy: &'a Policy,
        bodies: &'a Bodies<'a>,
    ) -> Self {
        let offered = observed.reachable();
        let mut tools = Self {
            published,
            observed,
            bindings,
            policy,
            bodies,
            by_name: offered.clone().map(|tool| (tool.name(), tool)).collect(),
            by_source: offered.clone().map(|tool| (&*tool.source, tool)).collect(),
            by_id: offered.map(|tool| (policy.id_of(&tool.source), tool)).collect(),
            followed_widgets: Vec::new(),
        };
        let sound = |uri: &str| {
            bodies.new.get(uri).copied().filter(|_| !observed.fails(ItemKind::Resource, uri))
        };
        tools.followed_widgets = published.unheld_widgets(
            |tool| tools.successor_of(tool).filter(|_| !policy.retires(tool)),
            sound,
        );
        tools
    }

    pub(super) fn compare(&self) -> (Vec<Difference>, BTreeMap<PublicName, ToolGap>) {
        let (mut differences, mut gaps) = (Vec::new(), BTreeMap::new());
        for old in &self.published.tools {
            let is_exposed = |new: &&PublishedTool| {
                self.policy.exposes(&old.source) || self.policy.exposes(&new.source)
            };
            let (difference, gap) = match self.successor_of(old).filter(is_exposed) {
                Some(new) => self.changed(old, new),
                None => self.gone(old),
            };
            differences.extend(difference);
            gaps.extend(gap.map(|gap| (old.name().into(), gap)));
        }
        differences.extend(self.added());
        (differences, gaps)
    }

    /// The offered tool that answers calls of a published one.
    fn successor_of(&self, old: &PublishedTool) -> Option<&'a PublishedTool> {
        (self.by_name.get(old.name()))
            .or_else(|| self.by_source.get(&*old.source))
            .or_else(|| self.by_id.get(&self.policy.id_of(&old.source)))
            .copied()
    }

    fn gone(&self, old: &PublishedTool) -> (Option<Difference>, Option<ToolGap>) {
        let reason =
            if self.policy.exposes(&old.source) { Reason::Gone } else { Reason::NotExposed };
        let difference = Difference::new(ItemKind::Tool, old.name(), reason, Vec::new());
        (Some(difference), Some(ToolGap { gone: true, ..ToolGap::default() }))
    }

    fn added(&self) -> Vec<Difference> {
        let Self { published, observed, policy, .. } = *self;
        let names: HashSet<_> = published.tools.iter().map(PublishedTool::name).collect();
        let ids: HashSet<_> = published.tools.iter().map(|it| policy.id_of(&it.source)).collect();
        // A first release has nothing to be a rename of, and a preview is decided as one.
        let missing = policy.missing(published, observed).filter(|_| !names.is_empty());
        let added = (observed.contract.tools.iter())
            .filter(|it| !names.contains(it.name()) && !observed.fails(ItemKind::Tool, it.name()));
        let difference = |tool: &PublishedTool| {
            let (reason, details) = match &missing {
                Some(missing) if !ids.contains(&policy.id_of(&tool.source)) => {
                    let detail = format!(
                        "it may be {missing} under a new name, which would end that tool's \
                         protection; if so, give it an adapter with `renamed_from`"
                    );
                    (Reason::MaybeRenamed, vec![detail])
                }
                _ => (Reason::New, Vec::new()),
            };
            Difference::new(ItemKind::Tool, tool.name(), reason, details)
        };
        added.map(difference).collect()
    }

    fn changed(
        &self,
        old: &PublishedTool,
        new: &PublishedTool,
    ) -> (Option<Difference>, Option<ToolGap>) {
        let closed_result = self.observed.closed_results.get(&new.source);
        let widget_changes = self.widget_changes(old, new);
        let is_renamed = old.name() != new.name();
        let is_laxer = !is_renamed && self.policy.exceeds(new);
        if old == new && widget_changes.is_empty() && !is_laxer {
            let live = closed_result.map(|it| live(new, &new.definition, Some(it), Vec::new()));
            return (None, live.map(|live| ToolGap { live: Some(live), ..ToolGap::default() }));
        }
        let fails = self.observed.fails(ItemKind::Tool, new.name());
        let server = as_on_server(&old.definition, &new.definition, closed_result, fails);
        let mut changes = diff_tools(&old.definition, &server);
        changes.extend(contradictions(old, new));
        changes.retain(|change| !is_renamed || change.less_safe || change.breaks());
        changes.sort_by_key(|change| (!change.less_safe, !change.breaks()));
        let risks = messages(changes.iter().filter(|change| change.less_safe));
        let breaks = changes.iter().any(Change::breaks);
        let breaks_input = changes
            .iter()
            .any(|change| change.breaks() && !change.path.starts_with("/outputSchema"));
        let personal = new_personal_fields(&old.definition, &server);

        let reason = match () {
            () if is_renamed => Reason::Renamed,
            () if fails => Reason::FailsRules,
            () if !risks.is_empty() => Reason::LessSafe,
            () if is_laxer => Reason::LessProtected,
            () if breaks => Reason::Breaking,
            () if !personal.is_empty() => Reason::PersonalData,
            () => Reason::Compatible,
        };
        let mut details = messages(&changes);
        details.extend(
            is_laxer.then(|| "calls still need a sign-in that it no longer asks for".into()),
        );
        details.extend(personal.iter().map(|it| format!("result field `{it}` looks personal")));
        details.extend(is_renamed.then(|| format!("it is now {}", new.name())));
        details.extend(widget_changes);

        let mut difference = Difference::new(ItemKind::Tool, old.name(), reason, details);
        difference.path = changes.first().map(|it| it.path.clone()).unwrap_or_default();
        let (adapters, is_bridged) = match breaks {
            true => self.adapters(old, new, &server, &mut difference),
            false => (Vec::new(), true),
        };
        // Schemas can be compared through one adapter only.
        let reshaping: Vec<_> = adapters.iter().filter(|it| it.changes_results()).collect();
        if breaks && reshaping.len() <= 1 {
            let adapter = reshaping.first().copied();
            let failing = unprojectable_changes(&old.definition, &server, adapter);
            difference.failing_results = messages(&failing);
        }
        let fails_results = !difference.failing_results.is_empty();
        difference.needs_force = !risks.is_empty() || is_laxer || !is_bridged;
        difference.calls = match () {
            () if !risks.is_empty() => Calls::Refused,
            () if !adapters.is_empty() => Calls::Adapted,
            () if breaks_input => Calls::IfTheyFit,
            () if (breaks || !personal.is_empty()) && !fails_results => Calls::Projected,
            () => Calls::Served,
        };
        let refused = (!risks.is_empty()).then(|| risks.join("; "));
        // Even a compatible input schema may bind an argument to a header that the server insists on.
        let live = Some(live(new, &server, closed_result, adapters));
        let gap = ToolGap { live, refused, gone: false, breaks, breaks_input, fails_results };
        (Some(difference), Some(gap))
    }

    fn widget_changes(&self, old: &PublishedTool, new: &PublishedTool) -> Vec<String> {
        let linked = old.definition.widget_uris();
        let follows = self.followed_widgets.iter().any(|it| linked.contains(&it.uri.as_str()));
        let how = match follows {
            true => ", and its body follows the server: no `outputSchema` holds its data",
            false => "",
        };
        let changed = new.definition.widget_uris().into_iter().filter(|it| self.bodies.changed(it));
        changed.map(|uri| format!("its widget {uri} changed{how}")).collect()
    }

    /// The adapters, if they carry every call over, and whether one closes the gap in results too.
    fn adapters(
        &self,
        old: &PublishedTool,
        new: &PublishedTool,
        server: &Tool,
        difference: &mut Difference,
    ) -> (Vec<Adapter>, bool) {
        let link = self.bindings.tools.get(old.name());
        let undone = || link?.undone_adapter.as_ref();
        // The team has reason to think that it is done with the adapter of a renamed tool.
        let was = link.and_then(|it| it.live.as_ref()).filter(|_| old.name() != new.name());
        let in_use = || was?.adapter.as_ref();
        let offered = self.observed.adapters.get(&new.source);
        let Some(adapter) = offered.or_else(undone).or_else(in_use) else {
            return (Vec::new(), false);
        };
        let gaps = adapter.check(&old.definition, server);
        let carries_calls = gaps.is_empty()
            || adapter.flaws().is_empty()
                && breaking_changes(&old.definition, server, Flow::Arguments, Some(adapter))
                    .is_empty();
        let is_meant = carries_calls && adapter.renamed_from.as_ref() == Some(&old.source);
        let was = was.filter(|_| !gaps.is_empty() && !is_meant);
        if let Some(adapters) = was.and_then(|was| chain::extended(was, server, offered)) {
            return (adapters, false);
        }
        if !carries_calls {
            difference.adapter_gaps = messages(&gaps);
            return (Vec::new(), false);
        }
        (vec![adapter.clone()], gaps.is_empty())
    }
}

fn messages<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<String> {
    changes.into_iter().map(|change| change.message.clone()).collect()
}

fn live(
    offered: &PublishedTool,
    server: &Tool,
    closed_result: Option<&Value>,
    mut adapters: Vec<Adapter>,
) -> Live {
    Live {
        source: offered.source.clone(),
        input_schema: Schema::new(server.0["inputSchema"].clone()),
        output_schema: closed_result.or(server.output_schema()).cloned().map(Schema::new),
        adapter: adapters.pop(),
        earlier_adapters: adapters,
    }
}

/// The offered definition, with the schemas that say what calls of the published one will meet.
fn as_on_server(published: &Tool, offered: &Tool, closed: Option<&Value>, fails: bool) -> Tool {
    let mut tool = offered.clone();
    // Opening a schema breaks nothing, since the server sends what it did before.
    if let Some(closed) = closed.filter(|_| published.output_schema().and_then(opened).is_some()) {
        tool.0["outputSchema"] = closed.clone();
    }
    // A schema that is missing or invalid says nothing about calls, so the published one stands in.
    let is_usable =
        |schema: &Value| schema.is_object() && Schema::new(schema.clone()).error().is_none();
    if fails && !tool.input_schema().is_some_and(|it| it["type"] == "object" && is_usable(it)) {
        tool.0["inputSchema"] = published.0["inputSchema"].clone();
    }
    if fails && tool.output_schema().is_some_and(|schema| !is_usable(schema)) {
        tool.0["outputSchema"] = published.0["outputSchema"].clone();
    }
    tool
}

/// Without a published `outputSchema`, no field can be held.
fn new_personal_fields(published: &Tool, server: &Tool) -> Vec<String> {
    let schemas = published.output_schema().zip(server.output_schema());
    let Some((was, is)) = schemas.filter(|(was, is)| was != is) else { return Vec::new() };
    let known = personal_fields(was);
    personal_fields(is).into_iter().filter(|field| !known.contains(field)).collect()
}
