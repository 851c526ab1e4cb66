//! The next contract: the published one with some of the observed changes.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::widgets::{Bodies, links};
use crate::{Contract, Item, ItemKind, Observed, Published, PublishedTool, Widget};

pub(super) fn apply(old: &Contract, observed: &Observed, passing: &HashSet<Item>) -> Contract {
    let new = &observed.contract;
    let settings =
        if passing.contains(&Item::new(ItemKind::Vertical, &old.vertical)) { new } else { old };
    let merge_list =
        |kind| merge(old.list(kind), new.list(kind), passing, |entry| entry.item(kind));
    let mut next = Contract {
        server: new.server.clone(),
        tools: merge(&old.tools, &new.tools, passing, PublishedTool::item),
        aliases: merge(&old.aliases, &new.aliases, passing, |a| {
            Item::new(ItemKind::Alias, &a.name)
        }),
        prompts: merge_list(ItemKind::Prompt),
        resources: merge_list(ItemKind::Resource),
        resource_templates: merge_list(ItemKind::ResourceTemplate),
        widgets: old.widgets.iter().chain(&new.widgets).cloned().collect(),
        ..settings.emptied()
    };
    unlist_replaced_widgets(old, new, &mut next);
    next.widgets = widgets_of(&next, &Bodies::new(old, new), passing);
    next
}

/// Everything keeps its place, and what is new goes last.
fn merge<'a, T: Clone + 'a>(
    old: impl IntoIterator<Item = &'a T>,
    new: impl IntoIterator<Item = &'a T>,
    passing: &HashSet<Item>,
    item: impl Fn(&T) -> Item,
) -> Vec<T> {
    let mut merged: IndexMap<_, _> = old.into_iter().map(|entry| (item(entry), entry)).collect();
    let offered = new.into_iter().map(|entry| (item(entry), entry));
    merged.extend(offered.filter(|(item, _)| passing.contains(item)));
    merged.into_values().cloned().collect()
}

/// Teams put a hash in a widget's URI. The one that its tools have left stays readable as a former
/// widget, but a list entry for each deploy would help nobody.
fn unlist_replaced_widgets(old: &Contract, new: &Contract, next: &mut Contract) {
    let linked = |contract: &Contract| -> HashSet<String> {
        let tools = contract.tools.iter();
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

fn widgets_of(next: &Contract, bodies: &Bodies<'_>, passing: &HashSet<Item>) -> Vec<Widget> {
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
