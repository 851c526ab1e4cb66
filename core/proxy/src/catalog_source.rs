use std::sync::Arc;

use async_trait::async_trait;
use portico_protocol::{Object, VerticalId, json::into_object};
use portico_releases::{BodyId, Catalog, CatalogVersion, ServedVertical, Widget};
use serde_json::Value;

/// Which catalog a request is served from. Each comes with the policy in force now.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
pub enum View {
    #[default]
    Published,
    Version(CatalogVersion),
    /// The published catalog and the withheld tools beside it.
    Bypass,
    /// What one vertical would publish next (its staging server's offer, if it has one), alone.
    Candidate(VerticalId),
}

#[derive(Debug, thiserror::Error)]
pub enum CatalogError {
    #[error("there is no such catalog or widget")]
    NotFound,
    #[error("the catalog cannot be read: {0}")]
    Unavailable(#[source] Box<dyn std::error::Error + Send + Sync>),
}

/// Where the proxy gets its catalog. It never asks a vertical what it offers.
#[async_trait]
pub trait CatalogSource: Send + Sync {
    /// Called on every request. Returns the same `Arc` while nothing has changed, since the proxy
    /// keeps its routing table and serialised lists for as long as it does.
    async fn catalog(&self, view: &View) -> Result<Arc<Catalog>, CatalogError>;

    /// A widget's `resources/read` result, as the team's server gave it.
    async fn widget_body(&self, body: &BodyId) -> Result<Arc<Value>, CatalogError>;

    /// A widget as hosts are to read it. Where its body follows the server, its metadata does not.
    async fn widget(
        &self,
        served: &ServedVertical,
        widget: &Widget,
    ) -> Result<Object, CatalogError> {
        let mut read = Value::clone(&*self.widget_body(&widget.body).await?);
        if let Some(followed) = served.followed_widget(&widget.uri)
            && let Some(Value::Object(item)) = read.pointer_mut("/contents/0")
        {
            let newer = self.widget_body(&followed.body).await?;
            for key in ["text", "blob"] {
                match newer["contents"][0].get(key) {
                    Some(page) => item.insert(key.into(), page.clone()),
                    None => item.shift_remove(key),
                };
            }
        }
        Ok(into_object(read))
    }

    /// When the last refresh ended, as far as this instance knows. It is no part of the catalog,
    /// which a refresh that finds nothing new leaves alone.
    fn refreshed_at(&self) -> Option<jiff::Timestamp> {
        None
    }
}
