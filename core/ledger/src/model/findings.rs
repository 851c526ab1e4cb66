//! A vertical's report: what the rules found, what the refresh adds, and since when.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use portico_conformance::{Finding, Incident, Report};
use portico_releases::{Calls, Difference, Item, ItemKind, Reason};

use super::{FindingRecord, VerticalState};

const RESOLVED_KEPT: usize = 200;

pub(crate) fn records(vertical: &VerticalState) -> impl Iterator<Item = FindingRecord> {
    let open =
        vertical.report.findings.iter().filter_map(|finding| record(vertical, finding, None));
    // One that came back is open, and one that went twice is listed once.
    let mut listed: HashSet<_> = vertical.notes.first_seen.keys().collect();
    let resolved = vertical.notes.resolved.iter().filter(|_| !vertical.policy.vertical.retired);
    open.chain(resolved.filter(move |record| listed.insert(&record.finding.id)).cloned())
}

fn record(
    vertical: &VerticalState,
    finding: &Finding,
    resolved_at: Option<Timestamp>,
) -> Option<FindingRecord> {
    let first_seen = *vertical.notes.first_seen.get(&finding.id)?;
    Some(FindingRecord { finding: finding.clone(), first_seen, resolved_at })
}

pub(crate) fn update(vertical: &mut VerticalState, now: Timestamp) {
    let report = report(vertical);
    let since = |id: &String| vertical.notes.first_seen.get(id).copied().unwrap_or(now);
    let first_seen: BTreeMap<_, _> =
        report.findings.iter().map(|finding| (finding.id.clone(), since(&finding.id))).collect();
    let ended = vertical.report.findings.iter().filter(|it| !first_seen.contains_key(&it.id));
    // Retirement ends a finding without resolving it.
    let retired = vertical.retired_names();
    let ended = ended.filter(|it| {
        !vertical.policy.vertical.retired
            && it.public_name.as_ref().is_none_or(|name| !retired.contains(&**name))
    });
    let ended = ended.filter_map(|finding| record(vertical, finding, Some(now)));
    let resolved =
        ended.chain(vertical.notes.resolved.iter().cloned()).take(RESOLVED_KEPT).collect();
    vertical.notes.edit(|notes| (notes.first_seen, notes.resolved) = (first_seen, resolved));
    vertical.report.set(report);
}

fn report(vertical: &VerticalState) -> Report {
    let VerticalState { id, policy, notes, .. } = vertical;
    if policy.vertical.retired {
        return Report::default();
    }
    let outage = notes.outage.as_ref().map(|outage| format!("it {}", outage.reason));
    let incident = match outage.as_deref() {
        _ if notes.left_config => Some(Incident::LeftConfig),
        cause => cause.map(|cause| Incident::Unreachable { cause }),
    };
    let mut findings = Vec::from_iter(incident.map(|incident| incident.on_vertical(id)));

    let tools = vertical.contract.iter().flat_map(|contract| &contract.tools);
    let offered = vertical.observed.iter().flat_map(|observed| &observed.contract.tools);
    let sources: HashMap<_, _> =
        offered.chain(tools.clone()).map(|tool| (tool.name(), &*tool.source)).collect();
    for (change, _) in &notes.held {
        let source = sources.get(&*change.name).copied().unwrap_or(&change.name);
        findings.extend(about_held(vertical, change, source));
    }
    let mut withheld = Vec::new();
    if let Some(observed) = &vertical.observed {
        findings.extend_from_slice(&observed.findings);
        withheld = observed.withheld(vertical.contract.as_deref());
    }
    let (retired, retired_items) = (vertical.retired_names(), vertical.retired());
    findings.retain(|it| it.public_name.as_ref().is_none_or(|name| !retired.contains(&**name)));
    withheld.retain(|name| !retired_items.contains(&Item::new(ItemKind::Tool, name)));
    let exposed = tools.filter(|tool| !policy.retires(tool));
    Report::new(exposed.count(), withheld, findings)
}

fn about_held(vertical: &VerticalState, change: &Difference, source: &str) -> Vec<Finding> {
    let path = change.path.as_str();
    let waiting = match change.reason {
        Reason::New | Reason::Compatible if vertical.policy.pinned => {
            "the vertical is pinned by a rollback".into()
        }
        Reason::New | Reason::Compatible => "it waits to be published".into(),
        Reason::MaybeRenamed | Reason::PersonalData | Reason::LessProtected => {
            format!("{}: {}", change.reason, change.details.join("; "))
        }
        reason => reason.to_string(),
    };
    let first_detail = change.details.first().map_or("", String::as_str);
    let breaking = match change.calls {
        Calls::Projected => format!("{first_detail}; {}", change.effect()),
        _ if !change.failing_results.is_empty() => format!("{first_detail}; {}", change.effect()),
        _ => first_detail.into(),
    };
    let breaks = change.reason == Reason::Breaking
        || matches!(change.calls, Calls::Adapted | Calls::IfTheyFit)
        || !change.failing_results.is_empty();
    let call_side = match (change.reason, change.calls) {
        (Reason::NotExposed, _) => None,
        (_, Calls::Refused) => path.rsplit('/').next().map(|hint| Incident::LessSafeHint { hint }),
        (Reason::Renamed, _) => None,
        (_, calls) => breaks.then_some(Incident::Breaking {
            path,
            change: &breaking,
            adapted: calls == Calls::Adapted && !change.needs_force,
        }),
    };
    let list_side = match change.reason {
        Reason::Gone | Reason::Renamed => Some(Incident::Gone),
        // Their own findings say it, and what the operator leaves out has none.
        Reason::Breaking | Reason::LessSafe | Reason::FailsRules | Reason::NotExposed => None,
        _ => Some(Incident::Held { reason: &waiting }),
    };
    let gaps = change.adapter_gaps.join("; ");
    let adapter = (!gaps.is_empty()).then_some(Incident::AdapterRefused { reason: &gaps });
    let finding = |incident: Incident<'_>| match change.kind {
        ItemKind::Vertical => incident.on_vertical(&vertical.id),
        _ => incident.on_tool(&vertical.id, source, &change.name.as_str().into()),
    };
    [call_side, list_side, adapter].into_iter().flatten().map(finding).collect()
}
