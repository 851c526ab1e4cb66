//! How each vertical stands: what `portico status` and the pages show.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use portico_conformance::Summary;
use portico_protocol::{PublicName, VerticalId};
use portico_releases::{
    CandidateId, CatalogVersion, Difference, Gate, Item, ItemKind, Reason, ReleaseId,
};
use serde::{Deserialize, Serialize};

use crate::model::{Freeze, HistoryEntry, Outage, Publish, Staging, State, VerticalState};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub catalog_version: CatalogVersion,
    pub refreshed_at: Option<Timestamp>,
    #[serde(default)]
    pub freeze: Option<Freeze>,
    pub verticals: Vec<VerticalStatus>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VerticalStatus {
    pub vertical: VerticalId,
    /// `None` until its server has answered once.
    pub release: Option<ReleaseId>,
    /// The server's version in that release, and at the last probe that succeeded.
    pub server_version: Option<String>,
    pub live_server_version: Option<String>,
    pub candidate: Option<CandidateId>,
    pub publish: Publish,
    /// It is no longer in the config, and stays listed until it is retired.
    pub left_config: bool,
    pub pinned: bool,
    pub suspended: Option<String>,
    pub retired: bool,
    pub down: Option<Outage>,
    /// Set while its calls fail.
    #[serde(default)]
    pub failing: Option<Outage>,
    pub summary: Summary,
    pub withheld: Vec<PublicName>,
    pub held: Vec<HeldChange>,
    /// The tools that are suspended or retired, or accept calls in earlier shapes.
    pub tools: Vec<ToolState>,
    pub staging: Option<Staging>,
    /// Newest first.
    pub history: Vec<HistoryEntry>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct HeldChange {
    #[serde(flatten)]
    pub change: Difference,
    pub since: Timestamp,
    /// Whether it waits for nothing but the end of a freeze.
    #[serde(default)]
    pub frozen: bool,
    /// What resolves it.
    pub command: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ToolState {
    pub name: PublicName,
    pub suspended: Option<String>,
    pub retired: bool,
    /// The earlier releases whose calls still go through an adapter, newest first.
    pub previous: Vec<ReleaseId>,
}

impl Status {
    pub(crate) fn of(state: &State) -> Self {
        Self {
            catalog_version: state.head.version,
            refreshed_at: state.head.refreshed_at,
            freeze: state.head.shown_freeze(),
            verticals: state
                .verticals
                .values()
                .map(|vertical| VerticalStatus::of(vertical, state))
                .collect(),
        }
    }

    /// What `unfreeze` would publish, with the vertical of each.
    pub fn frozen_changes(&self) -> impl Iterator<Item = (&VerticalId, &HeldChange)> {
        let held =
            self.verticals.iter().flat_map(|it| it.held.iter().map(|held| (&it.vertical, held)));
        held.filter(|(_, held)| held.frozen)
    }

    pub fn vertical(&self, id: &str) -> Option<&VerticalStatus> {
        self.verticals.iter().find(|status| *status.vertical == *id)
    }
}

impl VerticalStatus {
    pub(super) fn of(vertical: &VerticalState, state: &State) -> Self {
        let (notes, policy) = (&vertical.notes, &vertical.policy);
        let candidate = vertical.observed.as_ref().map(|observed| observed.id());
        let new_prefix = notes.held.iter().any(|(change, _)| change.reason == Reason::NewPrefix);
        let is_frozen = state.head.freeze.is_some();
        let unfrozen = match &vertical.contract {
            Some(_) => vertical.gate(),
            None if vertical.awaits_approval() => Gate::Sealed,
            None => Gate::Auto,
        };
        let held = notes.held.iter().filter(|_| !policy.vertical.retired).map(|(change, since)| {
            let frozen = is_frozen && !new_prefix && unfrozen.admits(change);
            let command = match change.reason {
                _ if frozen => "portico unfreeze".into(),
                reason if reason.ends_by_retirement() && !new_prefix => {
                    retirement(vertical, change, state)
                }
                _ => command(&vertical.id, change, new_prefix, candidate.as_ref()),
            };
            let needs_force = is_frozen && !frozen && change.reason != Reason::FailsRules;
            let force = if needs_force && !command.ends_with(" --force") { " --force" } else { "" };
            HeldChange { change: change.clone(), since: *since, frozen, command: command + force }
        });
        Self {
            vertical: vertical.id.clone(),
            release: vertical.release(),
            server_version: vertical.contract.as_ref().map(|it| it.server.version.clone()),
            live_server_version: (vertical.observed.as_ref())
                .map(|observed| observed.contract.server.version.clone()),
            publish: notes.publish,
            left_config: notes.left_config,
            pinned: policy.pinned,
            suspended: policy.vertical.suspended.clone(),
            retired: policy.vertical.retired,
            down: notes.outage.clone(),
            failing: notes.failing.clone(),
            summary: vertical.report.summary,
            withheld: vertical.report.withheld_tools.clone(),
            held: held.collect(),
            candidate,
            tools: ToolState::all_of(vertical),
            staging: notes.staging.clone(),
            history: notes.history.clone(),
        }
    }
}

impl ToolState {
    /// `portico <verb> <name>`, fit to be pasted.
    pub(super) fn command(&self, verb: &str) -> String {
        format!("portico {verb} {}", shell_word(&self.name))
    }

    fn all_of(vertical: &VerticalState) -> Vec<Self> {
        let VerticalState { policy, bindings, .. } = vertical;
        let tools = vertical.contracts().flat_map(|contract| &contract.tools);
        let mut sources: BTreeMap<PublicName, _> =
            tools.map(|tool| (tool.name().into(), Some(&tool.source))).collect();
        let named: HashSet<_> = sources.values().flatten().map(|it| policy.id_of(it)).collect();
        if let Some(contract) = vertical.contracts().next() {
            let recalled = policy.tools().filter(|(it, _)| !named.contains(&policy.id_of(it)));
            sources.extend(recalled.map(|(it, _)| (contract.namespace.public_name(it), Some(it))));
        }
        policy.names.keys().for_each(|key| _ = sources.entry(key.as_str().into()).or_default());
        let state = |(name, source): (PublicName, Option<_>)| {
            let of_tool = source.and_then(|source| policy.tool(source)).map(|tool| &tool.switches);
            let switches = || policy.names.get(&*name).into_iter().chain(of_tool);
            let previous = bindings.tools.get(&name).into_iter().flat_map(|link| &link.previous);
            Self {
                suspended: switches().find_map(|it| it.suspended.clone()),
                retired: switches().any(|it| it.retired),
                previous: previous.map(|shape| shape.release.clone()).collect(),
                name,
            }
        };
        let states = sources.into_iter().map(state);
        states
            .filter(|it| it.suspended.is_some() || it.retired || !it.previous.is_empty())
            .collect()
    }
}

/// The command that retires this one thing, and no tool or vertical of the same name.
fn retirement(vertical: &VerticalState, change: &Difference, state: &State) -> String {
    let key = Item::new(change.kind, &change.name).key();
    let is_a_vertical = state.verticals.contains_key(key.as_str());
    let within = if is_a_vertical { format!(" --vertical {}", vertical.id) } else { String::new() };
    format!("portico retire {}{within}", shell_word(&key))
}

/// The command that resolves any other held change. With a `candidate`, it ships that one or nothing.
fn command(
    vertical: &VerticalId,
    change: &Difference,
    new_prefix: bool,
    candidate: Option<&CandidateId>,
) -> String {
    let name = shell_word(&change.name);
    let whole = new_prefix || change.kind == ItemKind::Vertical;
    let mut command = match change.reason {
        Reason::FailsRules => return format!("portico check --vertical {vertical}"),
        _ if whole => format!("portico publish {vertical}"),
        Reason::SharedWidget => format!("portico publish {vertical}"),
        _ => format!("portico publish {vertical} --tool {name}"),
    };
    command.extend(candidate.map(|id| format!(" --candidate {id}")));
    if change.needs_force && change.reason.can_be_published() {
        command.push_str(" --force");
    }
    command
}

/// Operators paste these commands, and teams choose the names in them.
pub fn shell_word(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
