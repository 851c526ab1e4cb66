//! The catalog as it is served: indexed for routing, with its lists serialised once.

mod index;
mod lists;
pub(crate) mod overview;
mod uris;
mod watch;

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
};

pub(crate) use index::{Index, Route, ServedVertical};
pub(crate) use lists::List;
use portico_protocol::{Access, Fault};
use portico_releases::{Catalog, Widget};
use serde_json::Value;
pub use watch::Watch;

use crate::{CatalogError, CatalogSource, Context, View};

/// Anyone may ask for any old version, so only this many views stay indexed.
const MAX_VIEWS: usize = 8;

/// A [`CatalogSource`] with an index of what it last gave for each view.
pub(crate) struct Catalogs {
    pub source: Arc<dyn CatalogSource>,
    indexes: RwLock<HashMap<View, Arc<Index>>>,
}

impl Catalogs {
    pub(crate) fn new(source: Arc<dyn CatalogSource>) -> Self {
        Self { source, indexes: RwLock::default() }
    }

    /// The index that a request is served from. A team's bypass reveals only its own verticals.
    pub(crate) async fn index_for(&self, context: &Context) -> Result<Arc<Index>, Fault> {
        let index = self.index(&context.view).await?;
        if context.view != View::Bypass || context.access == Access::Reviewer {
            return Ok(index);
        }
        let published = self.index(&View::Published).await?;
        let own = index
            .catalog
            .releases
            .iter()
            .filter(|(_, release)| context.access.covers(&release.vertical));
        let others = published
            .catalog
            .releases
            .iter()
            .filter(|(_, release)| !context.access.covers(&release.vertical));
        let releases = others.chain(own).cloned().collect();
        Ok(Arc::new(Index::new(Arc::new(Catalog {
            releases,
            ..Catalog::clone(&published.catalog)
        }))))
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
        let index = Arc::new(Index::new(catalog));
        let mut indexes = self.indexes.write().unwrap_or_else(PoisonError::into_inner);
        if indexes.len() >= MAX_VIEWS {
            indexes.retain(|view, _| *view == View::Published);
        }
        indexes.insert(view.clone(), index.clone());
        Ok(index)
    }

    pub(crate) async fn widget_body(&self, widget: &Widget) -> Result<Arc<Value>, Fault> {
        self.source.widget_body(&widget.body).await.map_err(|error| unavailable(&error))
    }
}

fn unavailable(error: &CatalogError) -> Fault {
    tracing::warn!(%error, "cannot serve from the catalog");
    Fault::CatalogUnavailable
}
