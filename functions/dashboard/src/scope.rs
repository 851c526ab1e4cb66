//! The part of the catalog that a visitor may see.

use std::{collections::BTreeSet, sync::Arc};

use portico_conformance::Report;
use portico_protocol::VerticalId;
use portico_proxy::View;
use portico_releases::{Catalog, Contract, PublishedTool, ReleaseId};
use portico_web::{PageError, Visit};

use crate::Dashboard;

pub(crate) struct Scope {
    pub(crate) catalog: Arc<Catalog>,
    /// In the catalog's order, then those that have findings but no release yet.
    pub(crate) verticals: Vec<VerticalId>,
}

impl Scope {
    /// All that the visitor's token covers, or the one vertical that they ask for.
    pub(crate) async fn of(
        dashboard: &Dashboard,
        visit: &Visit,
        only: Option<&str>,
    ) -> Result<Self, PageError> {
        let catalog = dashboard.ledger.catalog(&View::Published).await;
        let catalog = Arc::new(catalog.map_err(PageError::unavailable)?.unwrap_or_default());
        let released = catalog.verticals.iter().map(|served| served.id());
        let mut seen = BTreeSet::new();
        let verticals = (released.chain(catalog.reports.keys()))
            .filter(|vertical| visit.access().covers(vertical) && seen.insert(*vertical))
            .cloned()
            .collect();
        let scope = Self { catalog, verticals };
        match only {
            Some(name) => scope.narrowed(visit, name),
            None => Ok(scope),
        }
    }

    pub(crate) fn narrowed(&self, visit: &Visit, name: &str) -> Result<Self, PageError> {
        let has_alias = |vertical: &&VerticalId| {
            let release = self.release(vertical);
            release.is_some_and(|(_, release)| release.has_scope_alias(name))
        };
        let named = self.verticals.iter().find(|vertical| vertical.as_str() == name);
        if let Some(vertical) = named.or_else(|| self.verticals.iter().find(has_alias)) {
            return Ok(Self { catalog: self.catalog.clone(), verticals: vec![vertical.clone()] });
        }
        visit.require(name)?;
        let known: Vec<_> = self.verticals.iter().map(VerticalId::as_str).collect();
        Err(PageError::not_found(format!(
            "There is no vertical \"{name}\". Known verticals: {}.",
            if known.is_empty() { "none yet".into() } else { known.join(", ") }
        )))
    }

    pub(crate) fn release(&self, vertical: &VerticalId) -> Option<(&ReleaseId, &Contract)> {
        self.catalog.vertical(vertical).map(|served| (&served.release, &*served.contract))
    }

    /// The tools that hosts are given: the release's, less the retired ones.
    pub(crate) fn listed_tools(&self, vertical: &VerticalId) -> Vec<&PublishedTool> {
        self.catalog.vertical(vertical).into_iter().flat_map(|served| served.tools()).collect()
    }

    pub(crate) fn report(&self) -> Report {
        Report::merge(self.verticals.iter().filter_map(|name| self.catalog.reports.get(name)))
    }
}
