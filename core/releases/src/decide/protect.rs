//! What an observation does to the policy.

use std::collections::{HashMap, HashSet};

use super::Difference;
use crate::{Contract, ItemKind, Observed, Policy};

/// The policy with the renames and the sign-ins that the server declares.
pub(super) fn tightened(policy: &Policy, published: &Contract, observed: &Observed) -> Policy {
    let mut policy = policy.clone();
    observed.renames().for_each(|(old, new)| policy.join(old, new));
    // `search` and `shop_search` have one public name, so that rename needs no word.
    let sources: HashMap<_, _> = published.tools.iter().map(|it| (it.name(), &it.source)).collect();
    for tool in observed.reachable() {
        sources.get(tool.name()).into_iter().for_each(|old| policy.join(old, &tool.source));
        policy.note_offered(&tool.source);
    }
    policy.require_declared(observed.reachable());
    policy
}

/// Retires under a new prefix what is retired under every name that it has had. Tools have ids.
pub(super) fn keep_retired(policy: &mut Policy, published: &Contract, offered: &Contract) {
    for kind in ItemKind::LISTS {
        let (mut retired, mut served) = (HashMap::new(), HashSet::new());
        for entry in published.list(kind) {
            match policy.switches(kind, entry.name(kind)).filter(|it| it.retired) {
                Some(switches) => _ = retired.insert(&entry.source, switches.retired_by_team),
                None => _ = served.insert(&entry.source),
            }
        }
        for entry in offered.list(kind).filter(|entry| !served.contains(&entry.source)) {
            if let Some(&by_team) = retired.get(&entry.source)
                && !policy.retires_name(kind, entry.name(kind))
            {
                policy.edit_name(&entry.item(kind).key(), |switches| switches.retire(by_team));
            }
        }
    }
}

/// Only `--force` ships a change that needs it, so only an operator gets here.
pub(super) fn loosen(policy: &mut Policy, observed: &Observed, shipped: &[Difference]) {
    for difference in shipped.iter().filter(|difference| difference.needs_force) {
        match (difference.kind, observed.contract.tool(&difference.name)) {
            (ItemKind::Vertical, _) => policy.loosen_to_config(),
            (ItemKind::Tool, Some(offered)) => policy.loosen_to(offered),
            _ => {}
        }
    }
}
