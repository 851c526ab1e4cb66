//! `plan`: a refresh of one vertical that takes its offer as given, and is never committed.

use portico_protocol::Offer;

use super::{
    Refresher,
    probes::{self, Probed},
    saved_list,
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

    async fn completed(&self, vertical: &str, saved: Offer) -> Result<Offer, Error> {
        let reader = self.ledger.reader();
        let state = reader.state().await?;
        let Some(observed) = state.verticals.get(vertical).and_then(|it| it.observed.as_ref())
        else {
            return Ok(saved);
        };
        let bodies = reader.widget_bodies(&observed.contract).await?;
        Ok(saved_list::completed(saved, observed, bodies))
    }
}
