use portico_releases::{CandidateId, Difference, Gate, ItemKind, Reason};

use crate::{
    Refusal,
    model::{
        Transaction, VerticalState,
        audit::{self, some_of},
    },
};

pub(super) fn publish(
    vertical: &mut VerticalState,
    only: &[String],
    named: Option<&CandidateId>,
    force: bool,
    transaction: &Transaction<'_>,
) -> Result<String, Refusal> {
    let observed = vertical.observed.clone().ok_or(Refusal::NoCandidate(vertical.id.clone()))?;
    let current = observed.id();
    if let Some(named) = named.filter(|named| **named != current) {
        return Err(Refusal::CandidateChanged {
            vertical: vertical.id.clone(),
            named: named.clone(),
            current,
        });
    }
    // Operators may know a tool by its team's name for it.
    let public = |name: &String| {
        let tools = &observed.contract.tools;
        let by_source = || tools.iter().find(|tool| *tool.source == **name);
        let tool = tools.iter().find(|tool| tool.name() == name).or_else(by_source);
        tool.map_or_else(|| name.clone(), |tool| tool.name().into())
    };
    let only: Vec<_> = only.iter().map(public).collect();

    if only.is_empty() {
        // The operator has seen these tools as they are now; the next refresh starts from there.
        vertical.observed.iter_mut().for_each(|offered| offered.edit(|it| it.vouched.clear()));
        if !observed.vouched.is_empty() {
            vertical.notes.edit(|notes| notes.checked = None);
        }
    }
    let (was_pinned, by_team) = (vertical.policy.pinned, vertical.policy.pinned_by_team);
    vertical.policy.edit(|policy| (policy.pinned, policy.pinned_by_team) = (false, false));
    let shipped = vertical.settle(Gate::Approved { only: &only, force }, transaction);

    let left = vertical.notes.held.iter().map(|(change, _)| change);
    let chosen = left.filter(|change| only.is_empty() || only.contains(&change.name));
    let unforced = chosen.filter(|it| !force && it.needs_force && it.reason.can_be_published());
    let unforced: Vec<_> = unforced.map(describe).collect();
    if !unforced.is_empty() {
        return Err(Refusal::NeedsForce(some_of(unforced)));
    }
    if let Some(name) = only.iter().find(|name| !shipped.iter().any(|it| it.name == **name)) {
        return Err(Refusal::NotPublishable { name: name.clone(), why: why_not(vertical, name) });
    }
    let summary =
        if shipped.is_empty() { "nothing to publish".into() } else { audit::published(&shipped) };
    // Without the pin, the next refresh would publish what was rolled back and is not named here.
    // A team does not get this way past an operator's rollback.
    let would_flow = vertical.notes.held.iter().any(|(change, _)| Gate::Auto.admits(change));
    if was_pinned && !only.is_empty() && would_flow && (by_team || !transaction.actor.is_team()) {
        vertical.policy.edit(|policy| (policy.pinned, policy.pinned_by_team) = (true, by_team));
        vertical.settle(Gate::Closed, transaction);
        return Ok(format!("{summary}; the rest stays pinned"));
    }
    Ok(if was_pinned { format!("{summary}; no longer pinned") } else { summary })
}

fn describe(change: &Difference) -> String {
    let detail = change.details.first().map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("{} has {}{detail}", change.name, change.reason)
}

fn why_not(vertical: &VerticalState, name: &str) -> String {
    let held = || vertical.notes.held.iter().map(|(change, _)| change);
    let check = format!("it has an error finding; see `portico check --vertical {}`", vertical.id);
    if held().any(|change| change.kind == ItemKind::Vertical && change.reason == Reason::NewPrefix)
    {
        return "the vertical has a new prefix, which is published as a whole".into();
    }
    match held().find(|change| change.name == name).map(|change| change.reason) {
        Some(Reason::FailsRules) => check,
        Some(reason) if reason.ends_by_retirement() => "it is no longer offered; retire it".into(),
        Some(_) => "it shares a widget with something else that is held; publish both".into(),
        None if vertical.report.withheld_tools.iter().any(|tool| **tool == *name) => check,
        None if vertical.retired_names().contains(name) => "it is retired; resume it first".into(),
        None => format!("no change to it is held; see `portico status {}`", vertical.id),
    }
}
