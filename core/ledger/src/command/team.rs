//! What a team's token may not do. A command is judged by its outcome, so there is no way round.

use std::collections::BTreeSet;

use portico_releases::{Policy, Reason, Switches};

use crate::{Refusal, model::VerticalState};

pub(super) fn check(before: &VerticalState, after: &VerticalState) -> Result<(), Refusal> {
    let (was, is) = (operators_doing(before), operators_doing(after));
    let undone = was.difference(&is).next().map(|it| format!("undo {}", it.what));
    match undone.or_else(|| withdrawn(before, after)).or_else(|| unprotected(before, after)) {
        Some(what) => Err(Refusal::OperatorOnly(what)),
        None => Ok(()),
    }
}

#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Doing {
    what: String,
    /// Tells it from another that reads the same.
    detail: String,
}

fn operators_doing(VerticalState { id, policy, .. }: &VerticalState) -> BTreeSet<Doing> {
    let mut doings = BTreeSet::new();
    let mut add = |what: String, detail: &str| doings.insert(Doing { what, detail: detail.into() });
    let names = policy.names.iter().map(|(name, switches)| ("name", name.as_str(), switches));
    let tools = policy.tools().map(|(name, tool)| ("tool", name.as_str(), &tool.switches));
    for (kind, name, switches) in names.chain(tools).chain([("vertical", &**id, &policy.vertical)])
    {
        if let Some(message) = switches.operators_suspension() {
            add(format!("an operator's suspension of {name}"), &format!("{kind} {message}"));
        }
        if switches.is_retired_by_operator() {
            add(format!("an operator's retirement of {name}"), kind);
        }
    }
    if policy.pinned && !policy.pinned_by_team {
        add("an operator's rollback".into(), "");
    }
    doings
}

fn withdrawn(before: &VerticalState, after: &VerticalState) -> Option<String> {
    let standing = before.notes.history.iter().filter(|it| it.by_operator && !it.rolled_back);
    let standing: BTreeSet<_> = standing.map(|entry| entry.catalog_version).collect();
    let mut history = after.notes.history.iter();
    let entry = history.find(|it| it.rolled_back && standing.contains(&it.catalog_version))?;
    Some(format!("undo an operator's publication of release {}", entry.release))
}

/// While a protected tool is missing, a new one may be that tool under a name that nothing protects.
fn unprotected(before: &VerticalState, after: &VerticalState) -> Option<String> {
    let suspects = before.notes.held.iter().filter(|(held, _)| held.reason == Reason::MaybeRenamed);
    let is_published =
        |name: &str| after.contract.as_ref().is_some_and(|it| it.tool(name).is_some());
    if let Some(name) = suspects.map(|(held, _)| &*held.name).find(|name| is_published(name)) {
        return Some(format!("publish {name} while a protected tool is missing"));
    }
    let still_missed: BTreeSet<_> = guarded(&after.policy).collect();
    let written_off = guarded(&before.policy).find(|name| !still_missed.contains(name))?;
    Some(format!("retire {written_off}, which is protected and may be back under another name"))
}

/// The tools that a sign-in or an operator protects, and that are missed if they go.
fn guarded(policy: &Policy) -> impl Iterator<Item = &str> {
    let by_operator =
        |it: &Switches| it.operators_suspension().is_some() || it.is_retired_by_operator();
    let guarded = policy.tools().filter(move |&(name, tool)| {
        let needs_own_sign_in = !policy.sign_in_for(None).implies(&policy.sign_in_for(Some(name)));
        !tool.written_off && (needs_own_sign_in || by_operator(&tool.switches))
    });
    guarded.map(|(name, _)| name.as_str())
}
