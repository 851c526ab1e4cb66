//! What to publish, what to hold, and what becomes of calls meanwhile.
//!
//! A decision compares the published release with the candidate, applies the changes that may
//! pass, and compares again: whatever still differs is held, and sets the controls for its calls.

mod apply;
mod calls;
mod change;
mod compare;
mod tools;
mod widgets;

use std::collections::{BTreeSet, HashSet};

use change::Difference;
pub use change::{Calls, Pending, Reason};
use compare::compare;

use crate::{Candidate, Item, Release, ReleaseId, VerticalControls};

/// Which changes may pass. None passes with an error finding.
#[derive(Clone, Copy, Debug)]
pub enum Gate<'a> {
    /// New and compatible things.
    Auto,
    /// Nothing, after the first release.
    Closed,
    /// What an operator publishes: the named things, or all when none is named.
    Approved { only: &'a [String], force: bool },
}

impl Gate<'_> {
    fn admits(self, change: &Pending) -> bool {
        match self {
            Self::Auto => matches!(change.reason, Reason::New | Reason::Compatible),
            Self::Closed => false,
            Self::Approved { only, force } => {
                change.reason.can_be_published()
                    && (force || !change.needs_force)
                    && (only.is_empty() || only.contains(&change.name))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Decision {
    /// `None` when the published release stays.
    pub release: Option<Release>,
    pub controls: VerticalControls,
    pub shipped: Vec<Pending>,
    pub held: Vec<Pending>,
}

/// Walks the decision table for one vertical.
pub fn decide(
    published: Option<(&ReleaseId, &Release)>,
    controls: &VerticalControls,
    candidate: &Candidate,
    gate: Gate<'_>,
) -> Decision {
    let blank = candidate.release.emptied();
    let (current, gate) = published.map_or((&blank, Gate::Auto), |(_, release)| (release, gate));
    let gate = match gate {
        // A new prefix renames everything, so it passes as a whole or not at all.
        Gate::Approved { only: [], .. } => gate,
        _ if current.namespace != candidate.release.namespace => Gate::Closed,
        _ => gate,
    };
    let is_retired = |item: &Item| controls.is_retired(item.kind, &item.name);

    let differences = compare(current, candidate, controls);
    let admitted = differences
        .iter()
        .filter(|difference| !is_retired(&difference.item()) && gate.admits(&difference.pending));
    let mut passing: HashSet<_> = admitted.map(Difference::item).collect();
    let held_back =
        widgets::keep_together(current, candidate, &differences, &mut passing, controls);
    // A server's new version belongs to the changes that came with it, and ships or waits with them.
    if let Some(version) = differences.iter().find(|difference| difference.only_server)
        && differences.iter().any(|other| !other.only_server && !is_retired(&other.item()))
    {
        passing.remove(&version.item());
    }

    let mut controls = controls.clone();
    let (shipped, mut remaining): (Vec<_>, Vec<_>) =
        differences.into_iter().partition(|difference| passing.contains(&difference.item()));
    let release = (published.is_none() || !passing.is_empty()).then(|| {
        let next = apply::apply(current, candidate, &passing);
        if let Some((id, _)) = published {
            calls::keep_old_shapes(&mut controls, id, current, &shipped);
        }
        controls.keep_widgets(current, &next);
        remaining = compare(&next, candidate, &controls);
        next
    });
    calls::steer(&mut controls, &remaining);

    let new_prefix = remaining.iter().any(|other| other.pending.reason == Reason::NewPrefix);
    let mut held: Vec<_> = remaining
        .into_iter()
        .filter(|difference| {
            !controls.is_retired(difference.pending.kind, &difference.pending.name)
        })
        .filter(|difference| !(new_prefix && difference.follows_from_prefix()))
        .collect();
    if held.len() > 1 {
        held.retain(|difference| !difference.only_server);
    }
    let held = held.into_iter().map(|difference| explain(difference, &held_back)).collect();
    let shipped = shipped.into_iter().map(|difference| difference.pending).collect();
    Decision { release, controls, shipped, held }
}

fn explain(difference: Difference, held_back: &BTreeSet<Item>) -> Pending {
    let waits = held_back.contains(&difference.item());
    let mut pending = difference.pending;
    if waits && matches!(pending.reason, Reason::New | Reason::Compatible) {
        pending.reason = Reason::SharedWidget;
    }
    pending
}
