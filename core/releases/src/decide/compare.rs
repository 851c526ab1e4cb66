//! Every difference between a release and a candidate.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Difference, Reason, tools, widgets::Bodies};
use crate::{Candidate, ItemKind, Published, Release, VerticalControls};

pub(super) fn compare(
    published: &Release,
    candidate: &Candidate,
    controls: &VerticalControls,
) -> Vec<Difference> {
    let bodies = Bodies::new(published, &candidate.release);
    let mut differences = Vec::from_iter(settings(published, &candidate.release));
    differences.extend(tools::compare(published, candidate, controls, &bodies));
    differences.extend(aliases(published, candidate));
    for ((kind, old), (_, new)) in published.lists().into_iter().zip(candidate.release.lists()) {
        differences.extend(list(kind, old, new, candidate, &bodies));
    }
    differences
}

fn settings(old: &Release, new: &Release) -> Option<Difference> {
    let prefixes = (old.namespace.prefix(), new.namespace.prefix());
    let versions = (&old.server.version, &new.server.version);
    let own = [
        (prefixes.0 != prefixes.1, format!("the prefix {:?} becomes {:?}", prefixes.0, prefixes.1)),
        (old.about != new.about, "`about` changed".into()),
        (old.scope_aliases != new.scope_aliases, "the scope aliases changed".into()),
        (old.bridge != new.bridge, "the widget bridge was switched".into()),
    ];
    let mut details: Vec<_> = own.into_iter().filter_map(|(is, text)| is.then_some(text)).collect();
    let only_server = details.is_empty();
    if versions.0 != versions.1 {
        details.push(format!("the server's version went from {} to {}", versions.0, versions.1));
    } else if old.server != new.server {
        details.push("the server's name, instructions or capabilities changed".into());
    }
    let reason = if prefixes.0 == prefixes.1 { Reason::Compatible } else { Reason::NewPrefix };
    (!details.is_empty()).then(|| Difference {
        only_server,
        ..Difference::new(ItemKind::Vertical, &old.vertical, reason, details)
    })
}

fn aliases(published: &Release, candidate: &Candidate) -> Vec<Difference> {
    let (old, new) = (&published.aliases, &candidate.release.aliases);
    let difference = |name, reason| Difference::new(ItemKind::Alias, name, reason, Vec::new());
    let mut differences = Vec::new();
    for alias in old {
        let fails = candidate.fails(ItemKind::Alias, &alias.name);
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
            && !candidate.fails(ItemKind::Alias, &alias.name)
    });
    differences.extend(added.map(|alias| difference(&alias.name, Reason::New)));
    differences
}

/// Prompts, resources or resource templates.
fn list(
    kind: ItemKind,
    old: &[Published],
    new: &[Published],
    candidate: &Candidate,
    bodies: &Bodies<'_>,
) -> Vec<Difference> {
    let mut offered: HashMap<_, _> =
        new.iter().map(|entry| (kind.name_in(&entry.definition), entry)).collect();
    let sources: HashSet<_> = new.iter().map(|entry| &entry.source).collect();
    let mut differences = Vec::new();
    for entry in old {
        let name = kind.name_in(&entry.definition);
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
        if candidate.fails(kind, name) {
            difference.pending.reason = Reason::FailsRules;
        }
        differences.push(difference);
    }
    let names = new.iter().map(|entry| kind.name_in(&entry.definition));
    let added = names.filter(|name| offered.contains_key(name) && !candidate.fails(kind, name));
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
