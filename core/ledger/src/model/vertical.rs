//! All that the ledger keeps for one vertical.

use std::collections::BTreeSet;

use portico_conformance::Report;
use portico_protocol::{ToolName, VerticalId};
use portico_releases::{
    Bindings, Contract, Item, ItemKind, Observed, Policy, ReleaseId, Resources, ServedVertical,
};

use super::{NewBlobs, Notes, Stored};

#[derive(Clone)]
pub(crate) struct VerticalState {
    pub(crate) id: VerticalId,
    pub(crate) contract: Option<Stored<Contract>>,
    pub(crate) bindings: Stored<Bindings>,
    pub(crate) policy: Stored<Policy>,
    /// The observed ones, under the published prefix.
    pub(crate) resources: Stored<Resources>,
    pub(crate) report: Stored<Report>,
    /// From the last probe that succeeded.
    pub(crate) observed: Option<Stored<Observed>>,
    pub(crate) staging: Option<Stored<Observed>>,
    pub(crate) notes: Stored<Notes>,
}

impl VerticalState {
    pub(crate) fn new(id: VerticalId) -> Self {
        Self {
            id,
            contract: None,
            bindings: Stored::default(),
            policy: Stored::default(),
            resources: Stored::default(),
            report: Stored::default(),
            observed: None,
            staging: None,
            notes: Stored::default(),
        }
    }

    pub(crate) fn release(&self) -> Option<ReleaseId> {
        self.contract.as_ref().map(|contract| ReleaseId(contract.id.clone()))
    }

    pub(crate) fn served(&self) -> Option<ServedVertical> {
        let contract = self.contract.as_ref()?;
        Some(ServedVertical {
            release: self.release()?,
            contract: contract.value.clone(),
            current: contract.value.clone(),
            bindings: self.bindings.value.clone(),
            policy: self.policy.value.clone(),
            resources: self.resources.value.clone(),
        })
    }

    /// What is published, and then what is offered.
    pub(crate) fn contracts(&self) -> impl Iterator<Item = &Contract> {
        let offered = self.observed.iter().map(|observed| &observed.contract);
        self.contract.as_deref().into_iter().chain(offered)
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Item> {
        let resources = self.resources.listed.iter().map(|entry| entry.item(ItemKind::Resource));
        self.contracts().flat_map(Contract::items).chain(resources)
    }

    /// What the server calls the tool with this public name, even one that only the policy recalls.
    pub(crate) fn source_of(&self, name: &str) -> Option<ToolName> {
        let known = self.contracts().find_map(|contract| contract.tool(name));
        known.map(|tool| tool.source.clone()).or_else(|| {
            let namespace = &self.contracts().next()?.namespace;
            let mut sources = self.policy.tools().map(|(source, _)| source);
            sources.find(|source| *namespace.public_name(source) == *name).cloned()
        })
    }

    /// What is retired of all that is published or offered.
    pub(crate) fn retired(&self) -> BTreeSet<Item> {
        self.contracts().flat_map(|contract| self.policy.retired_in(contract)).collect()
    }

    /// The names that only retired things have.
    pub(crate) fn retired_names(&self) -> BTreeSet<String> {
        let retired = self.retired();
        let in_use = self.items().filter(|item| !retired.contains(item));
        let in_use: BTreeSet<_> = in_use.map(|item| item.name).collect();
        retired.into_iter().map(|item| item.name).filter(|name| !in_use.contains(name)).collect()
    }

    /// Whether the tool under this public name has a newer one, which its retirement leaves alone.
    pub(crate) fn is_superseded(&self, name: &str) -> bool {
        let (Some(source), Some(observed)) = (self.source_of(name), &self.observed) else {
            return false;
        };
        let is_offered = observed.contract.tool(name).is_some();
        // A prefix that is still held has given it no newer name.
        let awaits_prefix = self.contract.as_ref().is_some_and(|published| {
            published.namespace != observed.contract.namespace
                && *published.namespace.public_name(&source) == *name
        });
        let others = observed.reachable().filter(|tool| tool.name() != name);
        let mut others = others.filter(|tool| !awaits_prefix || tool.source != source);
        others.any(|other| match is_offered {
            true => observed.renames().any(|rename| rename == (&source, &other.source)),
            false => self.policy.id_of(&other.source) == self.policy.id_of(&source),
        })
    }

    /// Whether the server has the tool, under any of its names.
    pub(crate) fn is_offered(&self, source: &ToolName) -> bool {
        let mut offered = self.observed.iter().flat_map(|observed| observed.reachable());
        offered.any(|tool| self.policy.id_of(&tool.source) == self.policy.id_of(source))
    }

    pub(crate) fn claims(&self) -> BTreeSet<Item> {
        self.served().iter().flat_map(ServedVertical::claims).collect()
    }

    /// The widget bodies that are in the store for this vertical's sake.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = &str> {
        let contracts = self.contracts().chain(self.staging.iter().map(|it| &it.contract));
        let widgets = contracts.flat_map(|contract| &contract.widgets);
        let bound = self.bindings.former_widgets.iter().chain(&self.bindings.followed_widgets);
        widgets.chain(bound).map(|widget| widget.body.0.as_str())
    }

    pub(crate) fn put_into(&self, blobs: &mut NewBlobs<'_>) {
        self.contract.iter().for_each(|contract| blobs.add(contract));
        blobs.add(&self.bindings);
        blobs.add(&self.policy);
        blobs.add(&self.resources);
        blobs.add(&self.report);
        self.observed.iter().chain(&self.staging).for_each(|observed| blobs.add(observed));
        blobs.add(&self.notes);
    }
}
