//! Every difference between a contract and what is observed.

use std::collections::{BTreeMap, HashMap, HashSet};

use portico_protocol::PublicName;
use serde_json::Value;

use super::{
    Difference, Reason, additions,
    tools::{ToolGap, Tools},
    widgets::Bodies,
};
use crate::{Bindings, Contract, Item, ItemKind, Observed, Policy, Widget};

pub(super) struct Sides<'a> {
    pub(super) published: &'a Contract,
    pub(super) observed: &'a Observed,
    pub(super) bindings: &'a Bindings,
    pub(super) policy: &'a Policy,
}

/// What people are told and what calls need, from one look at both sides.
pub(super) struct Comparison {
    pub(super) differences: Vec<Difference>,
    pub(super) tools: BTreeMap<PublicName, ToolGap>,
    pub(super) followed_widgets: Vec<Widget>,
    /// The vertical, if its difference is only in what the server says of itself.
    pub(super) server_version: Option<Item>,
}

impl Sides<'_> {
    pub(super) fn compare(&self) -> Comparison {
        let Self { published, observed, bindings, policy } = *self;
        let bodies = Bodies::new(published, &observed.contract);
        let tools = Tools::new(published, observed, bindings, policy, &bodies);
        let (settings, is_only_server) = self.settings().unzip();
        let server_version = settings.as_ref().filter(|_| is_only_server == Some(true));
        let server_version = server_version.map(Difference::item);

        let (of_tools, gaps) = tools.compare();
        let mut differences: Vec<_> = settings.into_iter().chain(of_tools).collect();
        differences.extend(aliases(published, observed));
        for kind in ItemKind::LISTS {
            differences.extend(list(kind, published, observed, &bodies));
        }
        additions::note(&mut differences, published, observed);
        let followed_widgets = tools.followed_widgets;
        Comparison { differences, tools: gaps, followed_widgets, server_version }
    }

    /// And whether nothing differs but what the server says of itself.
    fn settings(&self) -> Option<(Difference, bool)> {
        let (old, new) = (self.published, &self.observed.contract);
        let prefixes = (old.namespace.prefix(), new.namespace.prefix());
        let versions = (&old.server.version, &new.server.version);
        let is_laxer = self.policy.exceeds_config();
        let own = [
            (is_laxer, "the config no longer asks for a sign-in that calls still need".into()),
            (
                prefixes.0 != prefixes.1,
                format!("the prefix {:?} becomes {:?}", prefixes.0, prefixes.1),
            ),
            (old.about != new.about, "`about` changed".into()),
            (old.instructions != new.instructions, "its instructions changed".into()),
            (old.scope_aliases != new.scope_aliases, "the scope aliases changed".into()),
            (old.bridge != new.bridge, "the widget bridge was switched".into()),
        ];
        let mut details: Vec<_> =
            own.into_iter().filter_map(|(is, text)| is.then_some(text)).collect();
        let is_only_server = details.is_empty();
        if versions.0 != versions.1 {
            details
                .push(format!("the server's version went from {} to {}", versions.0, versions.1));
        } else if old.server != new.server {
            details.push("the server's name, instructions or capabilities changed".into());
        }
        let reason = match () {
            () if details.is_empty() => return None,
            () if prefixes.0 != prefixes.1 => Reason::NewPrefix,
            () if is_laxer => Reason::LessProtected,
            () => Reason::Compatible,
        };
        let difference = Difference::new(ItemKind::Vertical, &old.vertical, reason, details);
        Some((Difference { needs_force: is_laxer, ..difference }, is_only_server))
    }
}

fn aliases(published: &Contract, observed: &Observed) -> Vec<Difference> {
    let (old, new) = (&published.aliases, &observed.contract.aliases);
    let difference = |name, reason| Difference::new(ItemKind::Alias, name, reason, Vec::new());
    let mut differences = Vec::new();
    for alias in old {
        let fails = observed.fails(ItemKind::Alias, &alias.name);
        let reason = match new.iter().find(|offered| offered.name == alias.name) {
            Some(offered) if offered == alias => continue,
            Some(_) if fails => Reason::FailsRules,
            Some(_) => Reason::Compatible,
            None => Reason::Gone,
        };
        differences.push(difference(&alias.name, reason));
    }
    let added = new.iter().filter(|alias| {
        !old.iter().any(|known| known.name == alias.name)
            && !observed.fails(ItemKind::Alias, &alias.name)
    });
    differences.extend(added.map(|alias| difference(&alias.name, Reason::New)));
    differences
}

/// Prompts, resources or resource templates.
fn list(
    kind: ItemKind,
    published: &Contract,
    observed: &Observed,
    bodies: &Bodies<'_>,
) -> Vec<Difference> {
    let (old, new) = (published.list(kind), observed.contract.list(kind));
    let mut offered: HashMap<_, _> = new.clone().map(|entry| (entry.name(kind), entry)).collect();
    let sources: HashSet<_> = new.clone().map(|entry| &entry.source).collect();
    let mut differences = Vec::new();
    for entry in old {
        let name = entry.name(kind);
        let Some(successor) = offered.remove(name) else {
            let renamed = sources.contains(&entry.source);
            let reason = if renamed { Reason::Renamed } else { Reason::Gone };
            differences.push(Difference::new(kind, name, reason, Vec::new()));
            continue;
        };
        let new_body = kind == ItemKind::Resource && bodies.changed(name);
        if successor == entry && !new_body {
            continue;
        }
        let mut details = broken_arguments(&entry.definition, &successor.definition);
        let reason = if details.is_empty() { Reason::Compatible } else { Reason::Breaking };
        details.extend((successor != entry).then(|| "its definition changed".into()));
        details.extend(new_body.then(|| "its body changed".into()));
        let mut difference = Difference::new(kind, name, reason, details);
        if observed.fails(kind, name) {
            difference.reason = Reason::FailsRules;
        }
        differences.push(difference);
    }
    let names = new.map(|entry| entry.name(kind));
    let added = names.filter(|name| offered.contains_key(name) && !observed.fails(kind, name));
    differences.extend(added.map(|name| Difference::new(kind, name, Reason::New, Vec::new())));
    differences
}

/// Why a request for a prompt that was valid may no longer be.
fn broken_arguments(old: &Value, new: &Value) -> Vec<String> {
    let (old, new) = (arguments(old), arguments(new));
    let gone = old.iter().filter(|(name, _)| !new.iter().any(|(other, _)| other == name));
    let now_required = new.iter().filter(|argument| argument.1 && !old.contains(argument));
    gone.map(|(name, _)| format!("the argument `{name}` is gone"))
        .chain(now_required.map(|(name, _)| format!("the argument `{name}` is now required")))
        .collect()
}

/// Each argument's name, and whether it is required.
fn arguments(prompt: &Value) -> Vec<(&str, bool)> {
    let arguments = prompt["arguments"].as_array().into_iter().flatten();
    arguments
        .filter_map(|argument| Some((argument["name"].as_str()?, argument["required"] == true)))
        .collect()
}
