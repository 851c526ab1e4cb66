//! The decision table: which of a vertical's changes are published, and what becomes of calls.

mod additions;
mod apply;
mod bind;
mod chain;
mod compare;
mod difference;
mod missing;
mod protect;
mod tools;
mod widgets;

use std::collections::{BTreeSet, HashSet};

use compare::{Comparison, Sides};
pub use difference::{Calls, Difference, Reason};

use crate::{Bindings, Contract, Item, ItemKind, Observed, Policy, ReleaseId};

/// How a vertical stands before a decision.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    pub release: Option<(&'a ReleaseId, &'a Contract)>,
    pub bindings: &'a Bindings,
    pub policy: &'a Policy,
}

/// Which changes may pass. None passes with an error finding.
#[derive(Clone, Copy, Debug)]
pub enum Gate<'a> {
    /// New and compatible things.
    Auto,
    /// Compatible changes that add no tool, result field or widget domain, after the first release.
    Known,
    /// Nothing, after the first release.
    Closed,
    /// Nothing, not even a first release.
    Sealed,
    /// What an operator publishes: the named things, or all when none is named.
    Approved { only: &'a [String], force: bool },
}

impl Gate<'_> {
    pub fn admits(self, difference: &Difference) -> bool {
        match self {
            Self::Auto => matches!(difference.reason, Reason::New | Reason::Compatible),
            Self::Known => match difference.reason {
                // An alias is the operator's own, and is not listed.
                Reason::New => difference.kind == ItemKind::Alias,
                reason => reason == Reason::Compatible && !difference.adds,
            },
            Self::Closed | Self::Sealed => false,
            Self::Approved { only, force } => {
                difference.reason.can_be_published()
                    && (force || !difference.needs_force)
                    && (only.is_empty() || only.contains(&difference.name))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Decision {
    /// `None` when the published one stays.
    pub contract: Option<Contract>,
    pub bindings: Bindings,
    pub policy: Policy,
    pub shipped: Vec<Difference>,
    pub held: Vec<Difference>,
}

/// Walks the decision table for one vertical.
pub fn decide(standing: Standing<'_>, observed: &Observed, gate: Gate<'_>) -> Decision {
    let blank = observed.contract.emptied();
    let published = standing.release.map_or(&blank, |(_, contract)| contract);
    let is_first = standing.release.is_none() && !matches!(gate, Gate::Sealed);
    let gate = match gate {
        Gate::Known | Gate::Closed if is_first => Gate::Auto,
        // A new prefix renames everything, so it passes as a whole or not at all.
        Gate::Approved { only: [], .. } => gate,
        _ if published.namespace != observed.contract.namespace => Gate::Closed,
        _ => gate,
    };
    // Protection comes first, and does not depend on what passes.
    let mut policy = protect::tightened(standing.policy, published, observed);
    // After a rollback to an earlier prefix, what is retired may be only an earlier name.
    let prefix = &observed.contract.namespace;
    if *prefix != published.namespace && !standing.bindings.former_prefixes.contains(prefix) {
        protect::keep_retired(&mut policy, published, &observed.contract);
    }
    let mut bindings = standing.bindings.clone();
    let retired: HashSet<_> =
        policy.retired_in(published).chain(policy.retired_in(&observed.contract)).collect();

    let sides = Sides { published, observed, bindings: standing.bindings, policy: &policy };
    let mut comparison = sides.compare();
    let (passing, held_back) = passing(&sides, &comparison, &retired, gate);
    let is_shipped = |difference: &&Difference| passing.contains(&difference.item());
    let shipped: Vec<_> = comparison.differences.iter().filter(is_shipped).cloned().collect();

    let mut contract = None;
    if is_first || !shipped.is_empty() {
        let next = apply::apply(published, observed, &passing);
        if let Some((release, _)) = standing.release {
            bind::keep_old_shapes(&mut bindings, release, published, &comparison, &passing);
        }
        bindings.outlast(published, &next);
        protect::loosen(&mut policy, observed, &shipped);
        comparison =
            Sides { published: &next, observed, bindings: &bindings, policy: &policy }.compare();
        contract = Some(next).filter(|next| is_first || next != published);
    }
    bind::link(&mut bindings, &comparison);
    let held = held(comparison, &retired, &held_back);
    Decision { contract, bindings, policy, shipped, held }
}

/// What is published now, and what could be but for its widget.
fn passing(
    sides: &Sides<'_>,
    comparison: &Comparison,
    retired: &HashSet<Item>,
    gate: Gate<'_>,
) -> (HashSet<Item>, BTreeSet<Item>) {
    let differences: Vec<_> =
        comparison.differences.iter().filter(|it| !retired.contains(&it.item())).collect();
    let admitted = differences.iter().filter(|difference| gate.admits(difference));
    let mut passing = admitted.map(|difference| difference.item()).collect();
    let held_back =
        widgets::keep_together(sides.published, sides.observed, &differences, gate, &mut passing);
    // A server's new version belongs to the changes that came with it, and ships or waits with them.
    if let Some(version) = comparison.server_version.as_ref().filter(|_| differences.len() > 1) {
        passing.remove(version);
    }
    (passing, held_back)
}

fn held(
    Comparison { differences: mut held, server_version, .. }: Comparison,
    retired: &HashSet<Item>,
    held_back: &BTreeSet<Item>,
) -> Vec<Difference> {
    let new_prefix = held.iter().any(|difference| difference.reason == Reason::NewPrefix);
    held.retain(|it| !(retired.contains(&it.item()) || new_prefix && it.follows_from_prefix()));
    if held.len() > 1 {
        held.retain(|difference| Some(difference.item()) != server_version);
    }
    for difference in held.iter_mut().filter(|it| held_back.contains(&it.item())) {
        if matches!(difference.reason, Reason::New | Reason::Compatible) {
            difference.reason = Reason::SharedWidget;
        }
    }
    held
}
