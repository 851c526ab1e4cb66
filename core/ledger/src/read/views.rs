//! The catalog for each [`View`] of one head.

use std::{collections::HashSet, sync::Arc};

use portico_conformance::Report;
use portico_protocol::VerticalId;
use portico_proxy::View;
use portico_releases::{
    Bindings, Catalog, CatalogVersion, Contract, Gate, ItemKind, PublishedTool, Reason,
    ServedVertical, Standing, decide,
};
use portico_store::StoreError;

use super::Reader;
use crate::model::{Entry, Head, VerticalState, format_1};

/// `None` for a version or candidate that does not exist.
pub(super) async fn catalog(
    reader: &Reader,
    head: &Head,
    view: &View,
) -> Result<Option<Catalog>, StoreError> {
    match view {
        View::Published => published(reader, head).await.map(Some),
        View::Version(version) => old_version(reader, head, *version).await,
        View::Bypass => with_withheld(reader, head).await.map(Some),
        View::Candidate(vertical) => candidate(reader, head, vertical).await,
    }
}

pub(super) async fn published(reader: &Reader, head: &Head) -> Result<Catalog, StoreError> {
    let mut blobs = reader.fetch(head.verticals.iter().flat_map(Entry::served).collect()).await?;
    let mut catalog =
        Catalog { version: head.version, app: head.app.clone(), ..Catalog::default() };
    for entry in &head.verticals {
        catalog.verticals.extend(blobs.served(entry)?);
        catalog.reports.insert(entry.id.clone(), Report::clone(&*blobs.get(&entry.report)?));
    }
    Ok(catalog)
}

async fn old_version(
    reader: &Reader,
    head: &Head,
    version: CatalogVersion,
) -> Result<Option<Catalog>, StoreError> {
    if version > head.version {
        return Ok(None);
    }
    let Some(document) = reader.backend().catalog_version(version.0).await? else {
        return Ok(None);
    };
    let (edition, today) = (format_1::edition(&document)?, published(reader, head).await?);
    let releases = edition.verticals.iter().map(|listing| listing.release.0.as_str());
    let mut blobs = reader.fetch(releases.collect()).await?;
    let mut verticals = Vec::new();
    for listing in edition.verticals.iter().filter(|listing| !listing.retired) {
        let Some(current) = today.vertical(&listing.id) else { continue };
        let (release, contract) = (listing.release.clone(), blobs.get(&listing.release.0)?.value);
        let mut old = ServedVertical { release, contract, ..current.clone() };
        let withdrawn = withdrawn(&old);
        let policy = Arc::make_mut(&mut old.policy);
        for key in withdrawn.iter().chain(&listing.unlisted) {
            policy.edit_name(key, |switches| switches.retired = true);
        }
        let followed = old.contract.unheld_widgets(
            |tool| current.current_form(tool),
            |uri| Some(&current.followed_widget(uri).or_else(|| current.widget(uri))?.body),
        );
        Arc::make_mut(&mut old.bindings).followed_widgets = followed;
        verticals.push(old);
    }
    Ok(Some(Catalog { version, app: edition.app, verticals, ..today }))
}

/// The keys of what an old contract has and the current one serves under no name.
fn withdrawn(old: &ServedVertical) -> Vec<String> {
    let current: HashSet<_> = old.current.items().collect();
    let served = old.current.tools.iter().filter(|tool| old.lists(tool));
    let served: HashSet<_> = served.map(|tool| old.policy.id_of(&tool.source)).collect();
    let tools =
        old.contract.tools.iter().filter(|it| !served.contains(&old.policy.id_of(&it.source)));
    let others = old.contract.items().filter(|item| {
        matches!(item.kind, ItemKind::Prompt | ItemKind::ResourceTemplate)
            && !current.contains(item)
    });
    tools.map(PublishedTool::item).chain(others).map(|item| item.key()).collect()
}

async fn with_withheld(reader: &Reader, head: &Head) -> Result<Catalog, StoreError> {
    let (mut catalog, state) =
        (published(reader, head).await?, reader.state_at(head.clone()).await?);
    let listed = catalog.verticals.iter().flat_map(|served| &served.contract.tools);
    let mut taken: HashSet<_> = listed.map(|tool| tool.name().to_owned()).collect();
    for served in &mut catalog.verticals {
        let vertical = &state.verticals[served.id()];
        let Some(observed) = &vertical.observed else { continue };
        let withheld: HashSet<_> = observed.withheld(Some(&served.contract)).into_iter().collect();
        for tool in observed.contract.tools.iter().filter(|tool| withheld.contains(tool.name())) {
            if taken.insert(tool.name().into()) {
                add_tool(Arc::make_mut(&mut served.contract), tool, &observed.contract);
            }
        }
        served.current = served.contract.clone();
        keep_from_production(served, vertical);
    }
    Ok(catalog)
}

fn add_tool(contract: &mut Contract, tool: &PublishedTool, offered: &Contract) {
    let uris = tool.definition.widget_uris();
    for widget in offered.widgets.iter().filter(|widget| uris.contains(&widget.uri.as_str())) {
        if !contract.widgets.iter().any(|known| known.uri == widget.uri) {
            contract.widgets.push(widget.clone());
        }
    }
    contract.tools.push(tool.clone());
}

async fn candidate(
    reader: &Reader,
    head: &Head,
    id: &VerticalId,
) -> Result<Option<Catalog>, StoreError> {
    let Some(entry) = head.verticals.iter().find(|entry| entry.id == *id) else { return Ok(None) };
    let vertical = reader.fetch(entry.blobs().collect()).await?.vertical(entry)?;
    // Calls of a preview go to the staging server where there is one, so nothing else may stand in.
    let has_staging = vertical.notes.staging.is_some();
    let observed = if has_staging { &vertical.staging } else { &vertical.observed };
    let Some(observed) = observed else { return Ok(None) };
    // As a first release, it leaves out what fails the rules and needs no adapters.
    let first =
        Standing { release: None, bindings: &Bindings::default(), policy: &vertical.policy };
    let decision = decide(first, observed, Gate::Auto);
    let Some(contract) = decision.contract.map(Arc::new) else { return Ok(None) };
    let report =
        Report::new(contract.tools.len(), observed.withheld(None), observed.findings.clone());
    let mut served = ServedVertical {
        release: contract.id(),
        current: contract.clone(),
        contract,
        bindings: decision.bindings.into(),
        policy: decision.policy.into(),
        resources: observed.resources.clone().into(),
    };
    keep_from_production(&mut served, &vertical);
    Ok(Some(Catalog {
        version: head.version,
        app: head.app.clone(),
        verticals: vec![served],
        reports: [(id.clone(), report)].into(),
    }))
}

/// Refuses what a view of unpublished tools must not run on the production server.
fn keep_from_production(view: &mut ServedVertical, vertical: &VerticalState) {
    let policy = &view.policy;
    let tools = vertical.contract.iter().flat_map(|contract| &contract.tools);
    let published: HashSet<_> = tools.map(|tool| policy.id_of(&tool.source)).collect();
    let missing = vertical.contract.as_ref().zip(vertical.observed.as_ref());
    let missing = missing.and_then(|(published, observed)| policy.missing(published, observed));
    let unpublished = match missing {
        _ if policy.pinned => {
            Some("the vertical is rolled back to a release without it".to_owned())
        }
        Some(_) => Some(format!("it is {}", Reason::MaybeRenamed)),
        None => None,
    };
    for tool in &view.contract.tools {
        let refused = match published.contains(&policy.id_of(&tool.source)) {
            true => vertical.bindings.tools.get(tool.name()).and_then(|link| link.refused.clone()),
            false => unpublished.clone(),
        };
        if refused.is_some() {
            let links = &mut Arc::make_mut(&mut view.bindings).tools;
            links.entry(tool.name().into()).or_default().refused = refused;
        }
    }
}
