//! How each vertical stands: what `portico status` and the pages show.

use jiff::Timestamp;
use portico_conformance::{Report, Summary};
use portico_protocol::{PublicName, VerticalId};
use portico_releases::{
    CandidateId, CatalogVersion, Item, ItemKind, Pending, Reason, ReleaseId, ToolControls,
};
use serde::{Deserialize, Serialize};

use crate::{Publish, state::State, track::VerticalState};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub catalog_version: CatalogVersion,
    pub refreshed_at: Option<Timestamp>,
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
pub struct Outage {
    pub since: Timestamp,
    /// Completes "The vertical …".
    pub reason: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct HeldChange {
    #[serde(flatten)]
    pub change: Pending,
    pub since: Timestamp,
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

/// What the server at `candidate_url` would bring. Nothing is ever published from it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Staging {
    pub down: Option<Outage>,
    pub server_version: Option<String>,
    pub report: Report,
    /// Against the published release.
    pub changes: Vec<Pending>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryEntry {
    pub release: ReleaseId,
    /// The first version with it.
    pub catalog_version: CatalogVersion,
    pub server_version: String,
    pub tools: usize,
    pub at: Timestamp,
    pub who: String,
    pub why: Option<String>,
    pub rolled_back: bool,
}

impl Status {
    pub(crate) fn of(state: &State) -> Self {
        Self {
            catalog_version: state.head.version,
            refreshed_at: state.head.refreshed_at,
            verticals: state
                .tracks
                .values()
                .map(|track| VerticalStatus::of(track, state))
                .collect(),
        }
    }

    pub fn vertical(&self, id: &str) -> Option<&VerticalStatus> {
        self.verticals.iter().find(|status| *status.vertical == *id)
    }
}

impl VerticalStatus {
    fn of(track: &VerticalState, state: &State) -> Self {
        let (notes, controls) = (&track.notes, &track.controls);
        let candidate = track.candidate.as_ref().map(|candidate| candidate.id());
        let new_prefix = notes.held.iter().any(|(change, _)| change.reason == Reason::NewPrefix);
        let held = notes.held.iter().filter(|_| !controls.retired).map(|(change, since)| {
            let command = match change.reason {
                Reason::Gone | Reason::Renamed if !new_prefix => retirement(track, change, state),
                _ => command(&track.id, change, new_prefix, candidate.as_ref()),
            };
            HeldChange { change: change.clone(), since: *since, command }
        });
        Self {
            vertical: track.id.clone(),
            release: track.release_id(),
            server_version: track.release.as_ref().map(|it| it.server.version.clone()),
            live_server_version: (track.candidate.as_ref())
                .map(|candidate| candidate.release.server.version.clone()),
            publish: notes.publish,
            left_config: notes.left_config,
            pinned: controls.pinned,
            suspended: controls.suspended.clone(),
            retired: controls.retired,
            down: notes.outage.clone(),
            summary: track.report.summary,
            withheld: track.report.withheld_tools.clone(),
            held: held.collect(),
            candidate,
            tools: controls.tools.iter().filter_map(ToolState::of).collect(),
            staging: notes.staging.clone(),
            history: notes.history.clone(),
        }
    }
}

impl ToolState {
    /// `portico <verb> <name>`, fit to be pasted.
    pub fn command(&self, verb: &str) -> String {
        format!("portico {verb} {}", shell_word(&self.name))
    }

    fn of((name, controls): (&PublicName, &ToolControls)) -> Option<Self> {
        let ToolControls { suspended, retired, previous, .. } = controls;
        (suspended.is_some() || *retired || !previous.is_empty()).then(|| Self {
            name: name.clone(),
            suspended: suspended.clone(),
            retired: *retired,
            previous: previous.iter().map(|shape| shape.release.clone()).collect(),
        })
    }
}

/// The command that retires this one thing, and no tool or vertical of the same name.
fn retirement(track: &VerticalState, change: &Pending, state: &State) -> String {
    let key = Item::new(change.kind, &change.name).key();
    let is_a_vertical = state.tracks.contains_key(key.as_str());
    let within = if is_a_vertical { format!(" --vertical {}", track.id) } else { String::new() };
    format!("portico retire {}{within}", shell_word(&key))
}

/// The command that resolves any other held change. With a `candidate`, it ships that one or nothing.
fn command(
    vertical: &VerticalId,
    change: &Pending,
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
fn shell_word(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
