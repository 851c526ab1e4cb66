//! A tool and its widget are published or held together.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Difference, Gate, Reason};
use crate::{BodyId, Contract, Item, ItemKind, Observed};

/// The widget bodies of two contracts, by public URI.
pub(super) struct Bodies<'a> {
    pub(super) old: HashMap<&'a str, &'a BodyId>,
    pub(super) new: HashMap<&'a str, &'a BodyId>,
}

impl<'a> Bodies<'a> {
    pub(super) fn new(old: &'a Contract, new: &'a Contract) -> Self {
        let by_uri = |contract: &'a Contract| {
            contract.widgets.iter().map(|widget| (widget.uri.as_str(), &widget.body)).collect()
        };
        Self { old: by_uri(old), new: by_uri(new) }
    }

    /// A widget that the server no longer has keeps the body that it had.
    pub(super) fn changed(&self, uri: &str) -> bool {
        self.new.get(uri).is_some_and(|body| self.old.get(uri) != Some(body))
    }
}

/// Each tool and listed resource with a widget URI that it uses.
pub(super) fn links(contract: &Contract) -> Vec<(Item, &str)> {
    let of_tools = contract.tools.iter().flat_map(|tool| {
        let uris = tool.definition.widget_uris().into_iter();
        uris.map(|uri| (Item::new(ItemKind::Tool, tool.name()), uri))
    });
    let listed =
        contract.resources.iter().map(|entry| ItemKind::Resource.name_in(&entry.definition));
    let widgets: HashSet<_> = contract.widgets.iter().map(|widget| widget.uri.as_str()).collect();
    let listed = listed.filter(|uri| widgets.contains(uri));
    of_tools.chain(listed.map(|uri| (Item::new(ItemKind::Resource, uri), uri))).collect()
}

/// Adds to `passing` what belongs to the widgets of passing tools, and takes out what would part a
/// tool from its widget. Returns what it took out.
pub(super) fn keep_together(
    published: &Contract,
    observed: &Observed,
    differences: &[&Difference],
    gate: Gate<'_>,
    passing: &mut HashSet<Item>,
) -> BTreeSet<Item> {
    let bodies = Bodies::new(published, &observed.contract);
    let (old_links, new_links) = (links(published), links(&observed.contract));
    let reasons: HashMap<_, _> =
        (differences.iter()).map(|difference| (difference.item(), difference.reason)).collect();

    let unapproved = differences.iter().filter(|it| it.adds && matches!(gate, Gate::Known));
    let unapproved: HashSet<_> = unapproved.map(|difference| difference.item()).collect();

    // A new body reaches every tool that links it, so their compatible changes go along.
    let in_transit = new_links.iter().filter(|(item, _)| passing.contains(item));
    let in_transit: HashSet<_> = in_transit.map(|(_, uri)| *uri).collect();
    for (item, uri) in new_links.iter().filter(|(_, uri)| in_transit.contains(uri)) {
        let goes_along = match reasons.get(item) {
            Some(Reason::Compatible) => item.kind == ItemKind::Resource || bodies.changed(uri),
            Some(Reason::New) => item.kind == ItemKind::Resource,
            _ => false,
        };
        passing.extend((goes_along && !unapproved.contains(item)).then(|| item.clone()));
    }

    let mut held_back = BTreeSet::new();
    loop {
        let stays_behind = |item: &Item| {
            let waits = |reason: &Reason| !reason.ends_by_retirement();
            !passing.contains(item) && reasons.get(item).is_some_and(waits)
        };
        let frozen: HashSet<_> =
            old_links.iter().filter(|(item, _)| stays_behind(item)).map(|(_, uri)| *uri).collect();
        let tool_links = new_links.iter().filter(|(item, _)| item.kind == ItemKind::Tool);
        let wanted: HashSet<_> = tool_links.clone().map(|(_, uri)| *uri).collect();
        let shipping: HashSet<_> =
            tool_links.filter(|(item, _)| passing.contains(item)).map(|(_, uri)| *uri).collect();

        let parted = new_links.iter().filter(|(item, uri)| {
            let is_entry = item.kind == ItemKind::Resource;
            let alters_frozen = frozen.contains(uri) && (is_entry || bodies.changed(uri));
            let arrives_alone = is_entry
                && !bodies.old.contains_key(uri)
                && wanted.contains(uri)
                && !shipping.contains(uri);
            passing.contains(item) && (alters_frozen || arrives_alone)
        });
        let parted: Vec<_> = parted.map(|(item, _)| item.clone()).collect();
        if parted.is_empty() {
            return held_back;
        }
        for item in parted {
            passing.remove(&item);
            held_back.insert(item);
        }
    }
}
