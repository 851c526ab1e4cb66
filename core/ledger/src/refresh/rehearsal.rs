//! `plan`: a refresh of one vertical that takes its offer as given, and is never committed.

use portico_protocol::Offer;
use portico_releases::{Contract, ItemKind, Published};

use super::{
    Refresher,
    probes::{self, Probed},
    update::Update,
};
use crate::{
    Actor, Error, Forecast, Refusal,
    model::{State, Transaction, audit::some_of},
};

impl Refresher {
    /// What a refresh would do if the vertical's server offered this. No server is contacted.
    pub async fn forecast(&self, vertical: &str, mut offer: Offer) -> Result<Forecast, Error> {
        let plans = || self.plan.verticals.iter();
        let plan = plans().find(|plan| *plan.profile.id == *vertical).ok_or_else(|| {
            let known = some_of(plans().map(|plan| &plan.profile.id));
            Refusal::UnknownVertical { name: vertical.into(), known }
        })?;
        if offer.widgets.is_none() {
            offer = self.completed(vertical, offer).await?;
        }
        let offer = probes::storable(offer).map_err(Refusal::UnfitOffer)?;
        let probed = [Probed { plan, live: Ok(offer), staging: None }];
        let (actor, bodies) = (Actor::new("plan"), probes::bodies(&probed));
        let edit = |state: &mut State, transaction: &Transaction<'_>| {
            let (brand, began) = (self.plan.brand.as_deref(), transaction.now);
            let (probed, bodies) = (&probed[..], &bodies);
            let update = Update {
                probed,
                bodies,
                brand,
                is_partial: true,
                began,
                raced: false,
                transaction,
            };
            Ok(update.apply(state))
        };
        let draft = self.ledger.change(&actor, true, &bodies, edit).await?;
        Ok(Forecast::of(&plan.profile.id, &draft.before, &draft.after))
    }

    /// A saved list has only tools. All else is taken to be as the server last had it.
    async fn completed(&self, vertical: &str, saved: Offer) -> Result<Offer, Error> {
        let reader = self.ledger.reader();
        let state = reader.state().await?;
        let Some(observed) = state.verticals.get(vertical).and_then(|it| it.observed.as_ref())
        else {
            return Ok(saved);
        };
        let contract: &Contract = &observed.contract;
        let bodies = reader.widget_bodies(contract).await?;
        let own = |kind: ItemKind| {
            move |entry: &Published| {
                let mut definition = entry.definition.clone();
                definition[kind.name_field()] = entry.source.as_str().into();
                definition
            }
        };
        let list = |kind: ItemKind| contract.list(kind).map(own(kind));
        let others = observed.resources.listed.iter().map(own(ItemKind::Resource));
        let own_uri = |uri: String| contract.namespace.decode_uri(&uri).unwrap_or(uri);
        Ok(Offer {
            server: contract.server.clone(),
            prompts: list(ItemKind::Prompt).collect(),
            resources: list(ItemKind::Resource).chain(others).collect(),
            resource_templates: list(ItemKind::ResourceTemplate).collect(),
            widgets: Some(bodies.into_iter().map(|(uri, body)| (own_uri(uri), body)).collect()),
            ..saved
        })
    }
}
