//! The part of the ledger that a visitor may see.

use std::collections::{HashMap, HashSet};

use portico_conformance::Report;
use portico_ledger::{FindingRecord, Status, VerticalStatus};
use portico_protocol::{Access, VerticalId};
use portico_proxy::View;
use portico_releases::{Catalog, ServedVertical};
use portico_telemetry::{Health, Window};
use portico_web::{PageError, Visit};

use crate::Dashboard;

pub(crate) struct Scope {
    pub(crate) catalog: Catalog,
    /// Of the visitor's verticals alone. Every state and count on a page comes from here.
    pub(crate) status: Status,
    /// Each vertical's place in the catalog.
    places: HashMap<VerticalId, usize>,
}

impl Scope {
    pub(crate) async fn of(dashboard: &Dashboard, visit: &Visit) -> Result<Self, PageError> {
        let ledger = &dashboard.ledger;
        let mut status = ledger.status().await.map_err(PageError::unavailable)?;
        status.verticals.retain(|status| visit.access().covers(&status.vertical));
        let catalog = ledger.catalog(&View::Published).await;
        let catalog = catalog.map_err(PageError::unavailable)?.unwrap_or_default();
        let places = catalog.verticals.iter().map(|it| it.id().clone()).zip(0..).collect();
        Ok(Self { catalog, status, places })
    }

    /// Keeps one vertical, by its name or a scope alias; or all, if `name` is empty.
    pub(crate) fn narrowed(mut self, visit: &Visit, name: &str) -> Result<Self, PageError> {
        if name.is_empty() {
            return Ok(self);
        }
        let has_alias = |it: &&VerticalStatus| {
            self.served(&it.vertical).is_some_and(|served| served.contract.has_scope_alias(name))
        };
        let named =
            self.status.vertical(name).or_else(|| self.status.verticals.iter().find(has_alias));
        let Some(id) = named.map(|it| it.vertical.clone()) else {
            visit.require(name)?;
            let known = self.names().join(", ");
            let known = if known.is_empty() { "none yet" } else { &known };
            let message = format!("There is no vertical \"{name}\". Known verticals: {known}.");
            return Err(PageError::not_found(message));
        };
        self.status.verticals.retain(|it| it.vertical == id);
        Ok(self)
    }

    /// Also brings `status` up to date with it. `None` while calls cannot be read: the catalog is
    /// shown all the same.
    pub(crate) async fn health(
        &mut self,
        dashboard: &Dashboard,
        access: &Access,
    ) -> Option<Health> {
        let verticals: Vec<_> =
            self.status.verticals.iter().map(|it| it.vertical.clone()).collect();
        let health = dashboard.calls.health(access, Window::Hour, &verticals).await;
        let health = health.map_err(PageError::unavailable).ok()?;
        self.status.note_health(&health);
        Some(health)
    }

    /// The open findings, and those that were resolved lately.
    pub(crate) async fn records(
        &self,
        dashboard: &Dashboard,
    ) -> Result<Vec<FindingRecord>, PageError> {
        let mut records = dashboard.ledger.findings().await.map_err(PageError::unavailable)?;
        let shown: HashSet<_> = self.names().into_iter().collect();
        records.retain(|record| shown.contains(record.finding.vertical.as_str()));
        Ok(records)
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.status.verticals.iter().map(|it| it.vertical.as_str()).collect()
    }

    pub(crate) fn served(&self, vertical: &VerticalId) -> Option<&ServedVertical> {
        self.places.get(vertical).map(|place| &self.catalog.verticals[*place])
    }

    pub(crate) fn all_served(&self) -> impl Iterator<Item = &ServedVertical> {
        self.status.verticals.iter().filter_map(|it| self.served(&it.vertical))
    }

    pub(crate) fn reports(&self) -> impl Iterator<Item = &Report> {
        self.status.verticals.iter().filter_map(|it| self.catalog.reports.get(&it.vertical))
    }
}
