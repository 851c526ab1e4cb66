//! Keeps the demo and a real config, which share a local store, out of each other's catalog.

use portico_ledger::{Actor, Error, Outcome, RefreshOptions};
use portico_store::Store;

use crate::{App, SetupError};

impl App {
    /// Refreshes. A catalog that the demo left is dropped, and the demo enters no other.
    pub async fn refresh_as(
        &self,
        actor: &Actor,
        mut options: RefreshOptions,
    ) -> Result<Outcome, SetupError> {
        let replaces_demo = self.replaces_demo().await?;
        if let Some(store) = self.local_store().filter(|_| self.config.is_built_in) {
            self.claim_for_demo(store, options).await?;
        }
        options.fresh |= replaces_demo;
        let outcome = self.refresher().await?.refresh(actor, options).await?;
        if let Some(store) = self.local_store().filter(|_| replaces_demo && !options.dry_run) {
            store.unmark_as_demo().await.map_err(Error::from)?;
        }
        Ok(outcome)
    }

    /// Whether the stored catalog is the demo's, and this config is not.
    pub async fn replaces_demo(&self) -> Result<bool, Error> {
        match self.local_store() {
            Some(store) if !self.config.is_built_in => Ok(store.holds_demo().await?),
            _ => Ok(false),
        }
    }

    async fn claim_for_demo(
        &self,
        store: &Store,
        options: RefreshOptions,
    ) -> Result<(), SetupError> {
        if store.holds_demo().await.map_err(Error::from)? {
            return Ok(());
        }
        let status = self.ledger.reader().status().await?;
        if !status.verticals.is_empty() && !options.fresh {
            let adds_nothing = self.config.verticals.keys().all(|id| status.vertical(id).is_some());
            return if adds_nothing { Ok(()) } else { Err(SetupError::DemoInRealCatalog) };
        }
        if !options.dry_run {
            store.mark_as_demo().await.map_err(Error::from)?;
        }
        Ok(())
    }

    /// A function's config is built in whether it is the demo's or not.
    fn local_store(&self) -> Option<&Store> {
        self.store.as_ref().filter(|_| !self.place.is_function())
    }
}
