//! The index of each view that has been asked for.

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
};

use portico_protocol::{Access, Fault, VerticalId};
use portico_releases::{Catalog, Protection, ServedVertical, Widget};

use super::index::Index;
use crate::{CatalogError, CatalogSource, Context, View, outbound::Untrusted};

/// Anyone may ask for any old version, so only this many views stay indexed.
const MAX_VIEWS: usize = 8;

/// A [`CatalogSource`] with an index of what it last gave for each view.
pub(crate) struct Indexes {
    pub source: Arc<dyn CatalogSource>,
    protections: HashMap<VerticalId, Protection>,
    indexes: RwLock<HashMap<View, Arc<Index>>>,
}

impl Indexes {
    pub(crate) fn new(
        source: Arc<dyn CatalogSource>,
        protections: HashMap<VerticalId, Protection>,
    ) -> Self {
        Self { source, protections, indexes: RwLock::default() }
    }

    /// The index that a request is served from. A team's bypass reveals only its own verticals.
    pub(crate) async fn index_for(&self, context: &Context) -> Result<Arc<Index>, Fault> {
        let index = self.index(&context.view).await?;
        if context.view != View::Bypass || context.access == Access::Reviewer {
            return Ok(index);
        }
        let published = self.index(&View::Published).await?;
        let is_own = |served: &&ServedVertical| context.access.covers(served.id());
        let others = published.catalog.verticals.iter().filter(|served| !is_own(served));
        let verticals = others.chain(index.catalog.verticals.iter().filter(is_own)).cloned();
        let catalog =
            Catalog { verticals: verticals.collect(), ..Catalog::clone(&published.catalog) };
        Ok(Arc::new(Index::new(Arc::new(catalog), &self.protections)))
    }

    pub(crate) async fn index(&self, view: &View) -> Result<Arc<Index>, Fault> {
        let catalog = self.source.catalog(view).await.map_err(|error| match (error, view) {
            (CatalogError::NotFound, View::Version(version)) => {
                Fault::UnknownCatalog(format!("catalog version {version}"))
            }
            (CatalogError::NotFound, View::Candidate(vertical)) => {
                Fault::UnknownCatalog(format!("candidate for {vertical}"))
            }
            (error, _) => unavailable(&error),
        })?;
        let known = self.indexes.read().unwrap_or_else(PoisonError::into_inner).get(view).cloned();
        if let Some(index) = known.filter(|index| Arc::ptr_eq(&index.catalog, &catalog)) {
            return Ok(index);
        }
        let index = Arc::new(Index::new(catalog, &self.protections));
        let mut indexes = self.indexes.write().unwrap_or_else(PoisonError::into_inner);
        if indexes.len() >= MAX_VIEWS {
            indexes.retain(|view, _| *view == View::Published);
        }
        indexes.insert(view.clone(), index.clone());
        Ok(index)
    }

    pub(crate) async fn widget(
        &self,
        served: &ServedVertical,
        widget: &Widget,
    ) -> Result<Untrusted, Fault> {
        let read = self.source.widget(served, widget).await;
        read.map(|body| Untrusted::new(body.into())).map_err(|error| unavailable(&error))
    }
}

fn unavailable(error: &CatalogError) -> Fault {
    tracing::warn!(%error, "cannot serve from the catalog");
    Fault::CatalogUnavailable
}
