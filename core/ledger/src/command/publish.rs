use portico_releases::{CandidateId, Gate, ItemKind, Pending, Reason};

use crate::{
    Refusal,
    audit::{self, some_of},
    track::{Transaction, VerticalState},
};

pub(super) fn publish(
    track: &mut VerticalState,
    only: &[String],
    named: Option<&CandidateId>,
    force: bool,
    transaction: &Transaction<'_>,
) -> Result<String, Refusal> {
    let vertical = track.id.clone();
    let candidate = track.candidate.clone().ok_or(Refusal::NoCandidate(vertical.clone()))?;
    let current = candidate.id();
    if let Some(named) = named.filter(|named| **named != current) {
        return Err(Refusal::CandidateChanged { vertical, named: named.clone(), current });
    }
    // Operators may know a tool by its team's name for it.
    let public = |name: &String| {
        let tools = &candidate.release.tools;
        let by_source = || tools.iter().find(|tool| *tool.source == **name);
        let tool = tools.iter().find(|tool| tool.name() == name).or_else(by_source);
        tool.map_or_else(|| name.clone(), |tool| tool.name().into())
    };
    let only: Vec<_> = only.iter().map(public).collect();

    if only.is_empty() {
        // The operator has seen these tools as they are now; the next refresh starts from there.
        track.candidate.iter_mut().for_each(|offered| offered.edit(|it| it.vouched.clear()));
    }
    let was_pinned = track.controls.edit(|controls| std::mem::take(&mut controls.pinned));
    let shipped = track.settle(Gate::Approved { only: &only, force }, transaction);

    let left = track.notes.held.iter().map(|(change, _)| change);
    let chosen = left.filter(|change| only.is_empty() || only.contains(&change.name));
    let unforced = chosen.filter(|it| !force && it.needs_force && it.reason.can_be_published());
    let unforced: Vec<_> = unforced.map(describe).collect();
    if !unforced.is_empty() {
        return Err(Refusal::NeedsForce(some_of(unforced)));
    }
    if let Some(name) = only.iter().find(|name| !shipped.iter().any(|it| it.name == **name)) {
        return Err(Refusal::NotPublishable { name: name.clone(), why: why_not(track, name) });
    }
    let summary =
        if shipped.is_empty() { "nothing to publish".into() } else { audit::published(&shipped) };
    Ok(if was_pinned { format!("{summary}; no longer pinned") } else { summary })
}

fn describe(change: &Pending) -> String {
    let detail = change.details.first().map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("{} has {}{detail}", change.name, change.reason)
}

fn why_not(track: &VerticalState, name: &str) -> String {
    let held = || track.notes.held.iter().map(|(change, _)| change);
    let check = format!("it has an error finding; see `portico check --vertical {}`", track.id);
    if held().any(|change| change.kind == ItemKind::Vertical && change.reason == Reason::NewPrefix)
    {
        return "the vertical has a new prefix, which is published as a whole".into();
    }
    match held().find(|change| change.name == name).map(|change| change.reason) {
        Some(Reason::FailsRules) => check,
        Some(Reason::Gone | Reason::Renamed) => "it is no longer offered; retire it".into(),
        Some(_) => "it shares a widget with something else that is held; publish both".into(),
        None if track.report.withheld_tools.iter().any(|tool| **tool == *name) => check,
        None if track.retired_names().contains(name) => "it is retired; resume it first".into(),
        None => format!("no change to it is held; see `portico status {}`", track.id),
    }
}
