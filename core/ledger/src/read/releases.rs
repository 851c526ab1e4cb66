//! A release as `diff` compares it.

use std::collections::{BTreeMap, BTreeSet};

use portico_protocol::{Access, Namespace, Offer, VerticalId};
use portico_releases::{Contract, ItemKind, ReleaseId};
use portico_store::StoreError;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Reader, Refusal, model::VerticalState};

const SHORTEST_ID: usize = 4;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ReleaseQuery {
    /// Its key or a scope alias.
    pub vertical: Option<String>,
    /// The id or its beginning. `None` is what hosts see of the vertical now.
    pub release: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct ReleaseListing {
    pub vertical: VerticalId,
    pub namespace: Namespace,
    /// Under public names and URIs.
    pub offer: Offer,
}

impl Reader {
    /// To one who may not see it, a release does not exist.
    pub async fn listing(
        &self,
        query: &ReleaseQuery,
        access: &Access,
    ) -> Result<ReleaseListing, Error> {
        let state = self.state().await?;
        if state.head.is_blank() {
            return Err(Error::NothingPublished);
        }
        let is_meant = |it: &&VerticalState| {
            let is_named =
                |name: &str| *it.id == *name || it.contracts().any(|it| it.has_scope_alias(name));
            access.covers(&it.id) && query.vertical.as_deref().is_none_or(is_named)
        };
        let verticals: Vec<_> = state.verticals.values().filter(is_meant).collect();
        let contract = match (&query.release, verticals.as_slice()) {
            (Some(id), _) => self.named_release(id, &verticals).await?,
            (None, [vertical]) => vertical.served().map(|served| Contract {
                tools: served.tools().cloned().collect(),
                ..Contract::clone(&served.contract)
            }),
            (None, _) => None,
        };
        let Some(contract) = contract else {
            let of = query.vertical.iter().map(|name| format!("of {name}"));
            let named: Vec<_> = query.release.iter().cloned().chain(of).collect();
            return Err(Refusal::NoSuchRelease(named.join(" ")).into());
        };
        let widgets = Some(self.widget_bodies(&contract).await?);
        let listed = |kind: ItemKind| -> Vec<Value> {
            contract.list(kind).map(|entry| entry.definition.clone()).collect()
        };
        let offer = Offer {
            server: contract.server.clone(),
            tools: contract.tools.iter().map(|tool| tool.definition.clone()).collect(),
            prompts: listed(ItemKind::Prompt),
            resources: listed(ItemKind::Resource),
            resource_templates: listed(ItemKind::ResourceTemplate),
            widgets,
            ..Offer::default()
        };
        Ok(ReleaseListing { vertical: contract.vertical, namespace: contract.namespace, offer })
    }

    /// By public URI.
    pub(crate) async fn widget_bodies(
        &self,
        contract: &Contract,
    ) -> Result<BTreeMap<String, Value>, Error> {
        let mut bodies = BTreeMap::new();
        for widget in &contract.widgets {
            if let Some(body) = self.widget_body(&widget.body).await? {
                bodies.insert(widget.uri.clone(), body);
            }
        }
        Ok(bodies)
    }

    async fn named_release(
        &self,
        start: &str,
        verticals: &[&VerticalState],
    ) -> Result<Option<Contract>, Error> {
        if start.len() < SHORTEST_ID || !start.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(None);
        }
        let matching = releases_starting(start, verticals);
        if matching.len() > 1 {
            return Err(Refusal::AmbiguousRelease(start.into()).into());
        }
        // The trail goes further back than the history does, and has whole ids.
        let id = matching.into_iter().next().unwrap_or_else(|| ReleaseId(start.into()));
        match self.release(&id).await {
            Ok(contract) if verticals.iter().any(|it| it.id == contract.vertical) => {
                Ok(Some(Contract::clone(&contract)))
            }
            Ok(_) | Err(Error::Store(StoreError::Damaged(_))) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn releases_starting(start: &str, verticals: &[&VerticalState]) -> BTreeSet<ReleaseId> {
    let history = verticals.iter().flat_map(|it| &it.notes.history).map(|entry| &entry.release);
    history.filter(|id| id.0.starts_with(start)).cloned().collect()
}
