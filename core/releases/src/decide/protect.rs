//! What an observation does to the policy.

use std::collections::HashMap;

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
        policy.edit_tool(&tool.source, |tool| tool.written_off = false);
    }
    policy.require_declared(observed.reachable());
    policy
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
