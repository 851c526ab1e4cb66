//! The catalog for each [`View`] of one head.

use std::{collections::HashSet, sync::Arc};

use portico_conformance::Report;
use portico_protocol::VerticalId;
use portico_proxy::View;
use portico_releases::{
    Candidate, Catalog, CatalogVersion, Gate, PublishedTool, Release, VerticalControls, decide,
};
use portico_store::StoreError;

use crate::{
    Reader,
    state::{Head, Lineup, decode},
    track::Notes,
};

/// `None` for a version or candidate that does not exist.
pub(crate) async fn catalog(
    reader: &Reader,
    head: &Head,
    view: &View,
) -> Result<Option<Catalog>, StoreError> {
    match view {
        View::Published => published(reader, head).await.map(Some),
        View::Version(version) => frozen(reader, head, *version).await,
        View::Bypass => with_withheld(reader, head).await.map(Some),
        View::Candidate(vertical) => candidate(reader, head, vertical).await,
    }
}

pub(crate) async fn published(reader: &Reader, head: &Head) -> Result<Catalog, StoreError> {
    assemble(reader, head, head.version, head.lineup()).await
}

async fn assemble(
    reader: &Reader,
    head: &Head,
    version: CatalogVersion,
    lineup: Lineup,
) -> Result<Catalog, StoreError> {
    let mut ids: Vec<_> = lineup.iter().map(|(_, release)| release.0.as_str()).collect();
    ids.extend(head.verticals.iter().flat_map(|entry| [&*entry.controls, &*entry.report]));
    let mut blobs = reader.fetch(ids).await?;
    let mut catalog = Catalog { version, ..Catalog::default() };
    for (_, id) in &lineup {
        catalog.releases.push((id.clone(), blobs.get(&id.0)?.value));
    }
    for entry in &head.verticals {
        let controls = VerticalControls::clone(&*blobs.get(&entry.controls)?);
        catalog.controls.insert(entry.id.clone(), controls);
        catalog.reports.insert(entry.id.clone(), Report::clone(&*blobs.get(&entry.report)?));
    }
    Ok(catalog)
}

async fn frozen(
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
    let lineup = decode(&format!("catalog version {version}"), document.as_bytes())?;
    assemble(reader, head, version, lineup).await.map(Some)
}

async fn with_withheld(reader: &Reader, head: &Head) -> Result<Catalog, StoreError> {
    let mut catalog = published(reader, head).await?;
    let candidates = || head.verticals.iter().filter_map(|entry| entry.candidate.as_deref());
    let mut blobs = reader.fetch(candidates().collect()).await?;
    let listed = catalog.releases.iter().flat_map(|(_, release)| &release.tools);
    let mut taken: HashSet<_> = listed.map(|tool| tool.name().to_owned()).collect();
    for id in candidates() {
        let candidate = blobs.get::<Candidate>(id)?;
        let offered = &candidate.release;
        let own = catalog.releases.iter_mut().find(|(_, it)| it.vertical == offered.vertical);
        let Some((_, release)) = own else { continue };
        let withheld: HashSet<_> = candidate.withheld(Some(release)).into_iter().collect();
        for tool in offered.tools.iter().filter(|tool| withheld.contains(tool.name())) {
            if taken.insert(tool.name().into()) {
                add_tool(Arc::make_mut(release), tool, offered);
            }
        }
    }
    Ok(catalog)
}

fn add_tool(release: &mut Release, tool: &PublishedTool, offered: &Release) {
    let uris = tool.definition.widget_uris();
    for widget in offered.widgets.iter().filter(|widget| uris.contains(&widget.uri.as_str())) {
        if !release.widgets.iter().any(|known| known.uri == widget.uri) {
            release.widgets.push(widget.clone());
        }
    }
    release.tools.push(tool.clone());
}

async fn candidate(
    reader: &Reader,
    head: &Head,
    vertical: &VerticalId,
) -> Result<Option<Catalog>, StoreError> {
    let Some(entry) = head.verticals.iter().find(|entry| entry.id == *vertical) else {
        return Ok(None);
    };
    let mut blobs = reader.fetch(entry.blobs().collect()).await?;
    // Calls of a preview go to the staging server where there is one, so nothing else may stand in.
    let has_staging = blobs.get::<Notes>(&entry.notes)?.staging.is_some();
    let id = if has_staging { &entry.staging } else { &entry.candidate };
    let Some(candidate) = blobs.get_some::<Candidate>(id.as_deref())? else { return Ok(None) };

    // As a first release, it leaves out what fails the rules and needs no adapters.
    let mut controls = VerticalControls::clone(&*blobs.get(&entry.controls)?);
    let Some(release) = decide(None, &controls, &candidate, Gate::Auto).release else {
        return Ok(None);
    };
    controls.tools.values_mut().for_each(|tool| tool.gone = false);
    let withheld = candidate.withheld(None);
    let report = Report::new(release.tools.len(), withheld, candidate.findings.clone());
    Ok(Some(Catalog {
        version: head.version,
        releases: vec![(release.id(), Arc::new(release))],
        controls: [(vertical.clone(), controls)].into(),
        reports: [(vertical.clone(), report)].into(),
    }))
}
