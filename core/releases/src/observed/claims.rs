//! Which vertical has each public name and URI. Whoever is served under one keeps it.

use std::collections::HashMap;

use portico_protocol::VerticalId;

use crate::{Item, ItemKind, ServedVertical, UriTemplate};

pub(super) struct Claims<'a> {
    served: &'a [ServedVertical],
    owners: HashMap<Item, &'a VerticalId>,
    templates: Vec<(&'a VerticalId, UriTemplate<'a>)>,
}

impl<'a> Claims<'a> {
    pub(super) fn new(served: &'a [ServedVertical]) -> Self {
        let owners = served.iter().flat_map(|it| it.claims().map(|item| (item, it.id())));
        let templates = served.iter().flat_map(|it| {
            it.templates()
                .map(|entry| (it.id(), UriTemplate(entry.name(ItemKind::ResourceTemplate))))
        });
        Self { served, owners: owners.collect(), templates: templates.collect() }
    }

    /// The owner, which is the claimant if the name was free.
    pub(super) fn claim(&mut self, item: Item, claimant: &'a VerticalId) -> &'a VerticalId {
        if let Some(owner) = self.owners.get(&item) {
            return owner;
        }
        let owner = self.reader_of(&item, claimant).unwrap_or(claimant);
        self.owners.insert(item, owner);
        owner
    }

    /// The vertical that answers today where a new resource or template would.
    fn reader_of(&self, item: &Item, claimant: &VerticalId) -> Option<&'a VerticalId> {
        let (uri, new) = (item.name.as_str(), UriTemplate(&item.name));
        let loses = |known: UriTemplate<'_>| match item.kind {
            ItemKind::Resource => known.fits(uri),
            _ => known.overlaps(new) && new.specificity() >= known.specificity(),
        };
        if !matches!(item.kind, ItemKind::Resource | ItemKind::ResourceTemplate) {
            return None;
        }
        let mut served = self.served.iter().filter(|it| !it.is_retired());
        let by_prefix = served.find(|it| it.contract.namespace.decode_uri(uri).is_some());
        by_prefix.map(ServedVertical::id).or_else(|| {
            let losing = self.templates.iter().filter(|(_, known)| loses(*known));
            Some(losing.max_by_key(|(id, known)| (known.specificity(), *id == claimant))?.0)
        })
    }
}
