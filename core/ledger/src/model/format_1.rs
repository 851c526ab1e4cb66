//! Reading format 1, in which one document held both a vertical's bindings and its policy, by
//! public name, and a contract had every resource.

use std::collections::BTreeMap;

use portico_protocol::VerticalId;
use portico_releases::{
    Bindings, CatalogVersion, Contract, Observed, Policy, ReleaseId, Resources, Switches,
};
use portico_store::StoreError;
use serde::Deserialize;

use super::{Edition, Stored, VerticalState, decode, edition::Listing};

#[derive(Deserialize)]
pub(crate) struct Head {
    pub(crate) version: CatalogVersion,
    pub(crate) verticals: Vec<Entry>,
}

#[derive(Deserialize)]
pub(crate) struct Entry {
    pub(crate) id: VerticalId,
    pub(crate) release: Option<String>,
    pub(crate) controls: String,
    pub(crate) report: String,
    pub(crate) candidate: Option<String>,
    pub(crate) staging: Option<String>,
    pub(crate) notes: String,
}

/// The policy's half of the `controls` document. The rest of it reads as [`Bindings`].
#[derive(Default, Deserialize)]
#[serde(default)]
struct Controls {
    suspended: Option<String>,
    retired: bool,
    pinned: bool,
    tools: BTreeMap<String, Switches>,
}

impl Head {
    pub(crate) fn blobs(&self) -> impl Iterator<Item = &str> {
        self.verticals.iter().flat_map(|entry| {
            let optional = [&entry.release, &entry.candidate, &entry.staging].into_iter().flatten();
            optional.chain([&entry.controls, &entry.report, &entry.notes]).map(String::as_str)
        })
    }
}

/// Completes a vertical whose other documents have been read as they are. Its contract keeps its id.
pub(crate) fn migrate(vertical: &mut VerticalState, controls: &[u8]) -> Result<(), StoreError> {
    let name = format!("the controls of {}", vertical.id);
    let Controls { suspended, retired, pinned, tools } = decode(&name, controls)?;
    let mut bindings: Bindings = decode(&name, controls)?;
    bindings.tidy();
    vertical.bindings.set(bindings);

    let published = vertical.contract.as_deref().map(resources_of).unwrap_or_default();
    for observed in vertical.observed.iter_mut().chain(&mut vertical.staging) {
        let mut migrated = Observed::clone(observed);
        migrated.resources = published.clone();
        migrated.contract.resources.retain(|entry| entry.is_widget());
        *observed = Stored::new(migrated);
    }
    vertical.resources.set(published);
    vertical.notes = Stored::new(super::Notes::clone(&vertical.notes));

    let mut policy = Policy::default();
    (policy.vertical, policy.pinned) =
        (Switches { suspended, retired, ..Switches::default() }, pinned);
    let renames = vertical.observed.iter().flat_map(|observed| observed.renames());
    renames.for_each(|(old, new)| policy.join(old, new));
    policy.require_declared(vertical.contract.iter().flat_map(|contract| &contract.tools));
    vertical.policy.set(policy.clone());
    for (key, Switches { suspended, retired, .. }) in tools {
        policy.edit_name(&key, |switches| switches.retired = retired);
        let Some(source) = vertical.source_of(&key) else {
            policy.edit_name(&key, |switches| switches.suspended = suspended);
            continue;
        };
        policy.edit_tool(&source, |tool| {
            tool.switches.suspended = tool.switches.suspended.take().or(suspended);
            tool.switches.retired |= retired && !vertical.is_superseded(&key);
            tool.written_off |= retired && !vertical.is_offered(&source);
        });
    }
    vertical.policy.set(policy);
    Ok(())
}

fn resources_of(contract: &Contract) -> Resources {
    let listed = contract.resources.iter().filter(|entry| !entry.is_widget());
    Resources { listed: listed.cloned().collect(), ..Resources::default() }
}

/// A catalog version of either format. Those of format 1 are lists of releases, and are kept so.
pub(crate) fn edition(document: &str) -> Result<Edition, StoreError> {
    const NAME: &str = "a catalog version";
    if !document.starts_with('[') {
        return decode(NAME, document.as_bytes());
    }
    let releases: Vec<(VerticalId, ReleaseId)> = decode(NAME, document.as_bytes())?;
    let listing = |(id, release)| Listing {
        id,
        release,
        retired: false,
        unlisted: [].into(),
        followed_widgets: Vec::new(),
    };
    Ok(Edition { app: None, verticals: releases.into_iter().map(listing).collect() })
}
