//! What a team should hear of once when it begins, and once when it ends.

use std::collections::{HashMap, HashSet};

use portico_conformance::Severity;
use portico_protocol::PublicName;
use portico_releases::ItemKind;

pub(crate) use super::notes::Concerns;
use super::{Outage, VerticalState, notes::Concern};

const DOWN: &str = "down";
const RETIRED: &str = "retired";
/// Starts the key of each thing that is public. Alone, it says that those are being followed.
const PUBLIC: &str = "public ";

pub(crate) fn of(vertical: &VerticalState) -> Concerns {
    let mut concerns = Concerns::new();
    let mut add = |key: String, began: String, ended: String| {
        concerns.insert(key, Concern { began, ended });
    };
    let id = &vertical.id;
    if vertical.policy.vertical.retired {
        add(RETIRED.into(), format!("{id} is retired"), format!("{id} is no longer retired"));
        return concerns;
    }
    if let Some(outage) = &vertical.notes.outage {
        add(DOWN.into(), format!("{id} is down: it {}", outage.reason), format!("{id} is up"));
    }
    if let Some(Outage { since, reason }) = &vertical.notes.failing {
        let since = since.strftime("%Y-%m-%d %H:%M:%S UTC");
        let began = format!("{id}'s calls have been failing since {since}: {reason}");
        add("failing".into(), began, format!("{id}'s calls work again"));
    }
    if vertical.notes.left_config {
        let began = format!("{id} has left the config but is still listed");
        add("config".into(), began, format!("{id} is back in the config"));
    }
    let errors = vertical.report.findings.iter().filter(|it| it.severity == Severity::Error);
    let rules: HashMap<_, _> =
        errors.rev().filter_map(|it| Some((it.public_name.as_ref()?, &it.rule))).collect();
    let withheld =
        vertical.report.withheld_tools.iter().cloned().chain(withheld_beside_tools(vertical));
    for name in withheld {
        let rule = rules.get(&name).map(|rule| format!(" ({rule})")).unwrap_or_default();
        let (began, ended) = (format!("{name} is withheld{rule}"), "is no longer withheld");
        add(format!("withheld {name}"), began, format!("{name} {ended}"));
    }
    for (change, _) in &vertical.notes.held {
        let (name, reason) = (&change.name, change.reason);
        let began = match reason {
            _ if reason.ends_by_retirement() => format!("{name} is {reason} but still listed"),
            _ if change.kind == ItemKind::Tool => {
                format!("{name} is held ({reason}: {})", change.effect())
            }
            _ => format!("{name} is held ({reason})"),
        };
        add(format!("held {} {name}", change.kind), began, format!("{name} is no longer held"));
    }
    concerns
}

/// What a webhook is to know: its concerns, and the tools and widget domains that are published.
pub(crate) fn for_webhook(vertical: &VerticalState) -> Concerns {
    let mut concerns = of(vertical);
    let mut add = |key: String, began: String| {
        concerns.insert(format!("{PUBLIC}{key}"), Concern { began, ended: String::new() });
    };
    add(String::new(), String::new());
    for (item, definition) in vertical.published_definitions() {
        if item.kind == ItemKind::Tool {
            add(format!("tool {}", item.name), format!("the new tool {} is published", item.name));
        }
        for domain in super::definitions::domains(&item, &definition) {
            add(format!("domain {domain}"), format!("a published widget may now reach {domain}"));
        }
    }
    concerns
}

/// The prompts, resources and aliases that fail the rules and have never been published.
fn withheld_beside_tools(vertical: &VerticalState) -> Vec<PublicName> {
    let published: HashSet<_> =
        vertical.contract.iter().flat_map(|contract| contract.items()).collect();
    let failing = vertical.observed.iter().flat_map(|observed| &observed.failing);
    failing
        .filter(|item| item.kind != ItemKind::Tool && !published.contains(item))
        .filter(|item| !vertical.policy.retires_name(item.kind, &item.name))
        .map(|item| item.name.as_str().into())
        .collect()
}

/// What has begun, become something else, or ended between `before` and `now`.
pub(crate) fn news<'a>(before: &'a Concerns, now: &'a Concerns) -> Vec<&'a str> {
    // An outage is one outage, however its symptoms change.
    let is_new = |key: &str, concern: &Concern| {
        // What was public before anyone followed that is not new.
        let is_followed = !key.starts_with(PUBLIC) || before.contains_key(PUBLIC);
        is_followed && before.get(key).is_none_or(|known| known != concern && key != DOWN)
    };
    let began = now.iter().filter(|(key, it)| is_new(key, it)).map(|(_, it)| it.began.as_str());
    // Retirement ends every concern without resolving any.
    let ended =
        before.iter().filter(|(key, _)| !now.contains_key(*key) && !now.contains_key(RETIRED));
    began
        .chain(ended.map(|(_, concern)| concern.ended.as_str()))
        .filter(|line| !line.is_empty())
        .collect()
}
