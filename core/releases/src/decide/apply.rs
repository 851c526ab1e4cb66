//! The next release: the published one with some of the candidate's changes.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::widgets::{Bodies, links};
use crate::{Candidate, Item, ItemKind, Published, Release, Widget};

pub(super) fn apply(old: &Release, candidate: &Candidate, passing: &HashSet<Item>) -> Release {
    let new = &candidate.release;
    let settings =
        if passing.contains(&Item::new(ItemKind::Vertical, &old.vertical)) { new } else { old };
    let merge_list = |kind: ItemKind, old: &[Published], new: &[Published]| {
        merge(old, new, passing, |entry| Item::new(kind, kind.name_in(&entry.definition)))
    };
    let mut next = Release {
        server: new.server.clone(),
        tools: merge(&old.tools, &new.tools, passing, |tool| {
            Item::new(ItemKind::Tool, tool.name())
        }),
        aliases: merge(&old.aliases, &new.aliases, passing, |a| {
            Item::new(ItemKind::Alias, &a.name)
        }),
        prompts: merge_list(ItemKind::Prompt, &old.prompts, &new.prompts),
        resources: merge_list(ItemKind::Resource, &old.resources, &new.resources),
        resource_templates: merge_list(
            ItemKind::ResourceTemplate,
            &old.resource_templates,
            &new.resource_templates,
        ),
        widgets: old.widgets.iter().chain(&new.widgets).cloned().collect(),
        ..settings.emptied()
    };
    unlist_replaced_widgets(old, new, &mut next);
    next.widgets = widgets_of(&next, &Bodies::new(old, new), passing);
    next
}

/// Everything keeps its place, and what is new goes last.
fn merge<T: Clone>(
    old: &[T],
    new: &[T],
    passing: &HashSet<Item>,
    item: impl Fn(&T) -> Item,
) -> Vec<T> {
    let mut merged: IndexMap<_, _> = old.iter().map(|entry| (item(entry), entry)).collect();
    let offered = new.iter().map(|entry| (item(entry), entry));
    merged.extend(offered.filter(|(item, _)| passing.contains(item)));
    merged.into_values().cloned().collect()
}

/// Teams put a hash in a widget's URI. The one that its tools have left stays readable as a former
/// widget, but a list entry for each deploy would help nobody.
fn unlist_replaced_widgets(old: &Release, new: &Release, next: &mut Release) {
    let linked = |release: &Release| -> HashSet<String> {
        let tools = release.tools.iter();
        tools.flat_map(|tool| tool.definition.widget_uris()).map(String::from).collect()
    };
    let (was_linked, is_linked) = (linked(old), linked(next));
    let uri_of = |entry: &Published| ItemKind::Resource.name_in(&entry.definition).to_owned();
    let offered: HashSet<_> = new.resources.iter().map(uri_of).collect();
    next.resources.retain(|entry| {
        let uri = uri_of(entry);
        offered.contains(&uri) || is_linked.contains(&uri) || !was_linked.contains(&uri)
    });
}

fn widgets_of(next: &Release, bodies: &Bodies<'_>, passing: &HashSet<Item>) -> Vec<Widget> {
    let mut widgets = BTreeMap::new();
    for (item, uri) in links(next) {
        match (bodies.new.get(uri).filter(|_| passing.contains(&item)), bodies.old.get(uri)) {
            (Some(body), _) => _ = widgets.insert(uri, *body),
            (None, Some(body)) => _ = widgets.entry(uri).or_insert(*body),
            (None, None) => {}
        }
    }
    widgets.into_iter().map(|(uri, body)| Widget { uri: uri.into(), body: body.clone() }).collect()
}
