//! A vertical's report: what the rules found, what the refresh adds, and since when.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use portico_conformance::{Finding, Incident, Report};
use portico_releases::{Calls, ItemKind, Pending, Reason};
use serde::{Deserialize, Serialize};

use crate::track::VerticalState;

const RESOLVED_KEPT: usize = 200;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FindingRecord {
    #[serde(flatten)]
    pub finding: Finding,
    pub first_seen: Timestamp,
    /// `None` while it is open.
    pub resolved_at: Option<Timestamp>,
}

pub(crate) fn records(track: &VerticalState) -> impl Iterator<Item = FindingRecord> {
    let open = track.report.findings.iter().filter_map(|finding| record(track, finding, None));
    open.chain(track.notes.resolved.iter().cloned())
}

fn record(
    track: &VerticalState,
    finding: &Finding,
    resolved_at: Option<Timestamp>,
) -> Option<FindingRecord> {
    let first_seen = *track.notes.first_seen.get(&finding.id)?;
    Some(FindingRecord { finding: finding.clone(), first_seen, resolved_at })
}

pub(crate) fn update(track: &mut VerticalState, now: Timestamp) {
    let report = report(track);
    let since = |id: &String| track.notes.first_seen.get(id).copied().unwrap_or(now);
    let first_seen: BTreeMap<_, _> =
        report.findings.iter().map(|finding| (finding.id.clone(), since(&finding.id))).collect();
    let ended = track.report.findings.iter().filter(|it| !first_seen.contains_key(&it.id));
    let ended = ended.filter_map(|finding| record(track, finding, Some(now)));
    let resolved = ended.chain(track.notes.resolved.iter().cloned()).take(RESOLVED_KEPT).collect();
    track.notes.edit(|notes| (notes.first_seen, notes.resolved) = (first_seen, resolved));
    track.report.set(report);
}

fn report(track: &VerticalState) -> Report {
    let VerticalState { id, controls, notes, .. } = track;
    if controls.retired {
        return Report::default();
    }
    let outage = notes.outage.as_ref().map(|outage| format!("it {}", outage.reason));
    let cause = notes.left_config.then(|| "it is no longer in the config".into()).or(outage);
    let mut findings =
        Vec::from_iter(cause.map(|cause| Incident::Unreachable { cause: &cause }.on_vertical(id)));

    let tools = track.release.iter().flat_map(|release| &release.tools);
    let offered = track.candidate.iter().flat_map(|candidate| &candidate.release.tools);
    let sources: HashMap<_, _> =
        offered.chain(tools.clone()).map(|tool| (tool.name(), &*tool.source)).collect();
    for (change, _) in &notes.held {
        let source = sources.get(&*change.name).copied().unwrap_or(&change.name);
        findings.extend(about_held(track, change, source));
    }
    let mut withheld = Vec::new();
    if let Some(candidate) = &track.candidate {
        findings.extend_from_slice(&candidate.findings);
        withheld = candidate.withheld(track.release.as_deref());
    }
    let retired = track.retired_names();
    findings.retain(|it| it.public_name.as_ref().is_none_or(|name| !retired.contains(&**name)));
    withheld.retain(|name| !controls.is_retired(ItemKind::Tool, name));
    let exposed = tools.filter(|tool| !controls.is_retired(ItemKind::Tool, tool.name()));
    Report::new(exposed.count(), withheld, findings)
}

fn about_held(track: &VerticalState, change: &Pending, source: &str) -> Vec<Finding> {
    let path = change.path.as_str();
    let waiting = match change.reason {
        Reason::New | Reason::Compatible if track.controls.pinned => {
            "the vertical is pinned by a rollback".into()
        }
        Reason::New | Reason::Compatible => "it waits to be published".into(),
        reason => reason.to_string(),
    };
    let call_side = match change.calls {
        Calls::Refused => path.rsplit('/').next().map(|hint| Incident::LessSafeHint { hint }),
        Calls::Adapted | Calls::IfTheyFit if change.reason != Reason::Renamed => {
            let adapted = change.calls == Calls::Adapted;
            change.details.first().map(|change| Incident::Breaking { path, change, adapted })
        }
        _ => None,
    };
    let list_side = match change.reason {
        Reason::Gone | Reason::Renamed => Some(Incident::Gone),
        // Their own findings say it.
        Reason::Breaking | Reason::LessSafe | Reason::FailsRules => None,
        _ => Some(Incident::Held { reason: &waiting }),
    };
    let gaps = change.adapter_gaps.join("; ");
    let adapter = (!gaps.is_empty()).then_some(Incident::AdapterRefused { reason: &gaps });
    let finding = |incident: Incident<'_>| match change.kind {
        ItemKind::Vertical => incident.on_vertical(&track.id),
        _ => incident.on_tool(&track.id, source, &change.name.as_str().into()),
    };
    [call_side, list_side, adapter].into_iter().flatten().map(finding).collect()
}
