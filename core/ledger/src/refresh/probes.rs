use std::collections::HashMap;

use jiff::Timestamp;
use portico_protocol::{Offer, Vertical, VerticalId, json};
use portico_releases::BodyId;
use serde_json::Value;
use tokio::time::Instant;

use super::VerticalPlan;
use crate::Outage;

/// The error completes "The vertical …".
pub(super) type Answer = Result<Offer, String>;

pub(super) struct Probed<'a> {
    pub(super) plan: &'a VerticalPlan,
    pub(super) live: Answer,
    pub(super) staging: Option<Answer>,
}

impl Probed<'_> {
    pub(super) fn id(&self) -> &VerticalId {
        &self.plan.profile.id
    }

    pub(super) fn offers(&self) -> impl Iterator<Item = &Offer> {
        self.live.iter().chain(self.staging.iter().flatten())
    }
}

/// Every widget body that these probes have read.
pub(super) fn bodies<'a>(probed: &'a [Probed<'_>]) -> HashMap<BodyId, &'a Value> {
    let offers = probed.iter().flat_map(Probed::offers);
    let widgets = offers.flat_map(|offer| offer.widgets.iter().flatten());
    widgets.map(|(_, body)| (BodyId::of(body), body)).collect()
}

/// An outage keeps its beginning for as long as it lasts.
pub(super) fn outage(answer: &Answer, known: Option<&Outage>, now: Timestamp) -> Option<Outage> {
    let since = known.map_or(now, |outage| outage.since);
    answer.as_ref().err().map(|reason| Outage { since, reason: reason.clone() })
}

pub(super) async fn probe(plan: &VerticalPlan, latest: Option<Instant>) -> Probed<'_> {
    let own = Instant::now() + plan.timeout;
    let deadline = latest.map_or(own, |latest| latest.min(own));
    let staging = async { Some(ask(plan.staging.as_deref()?, deadline).await) };
    let (live, staging) = tokio::join!(ask(&*plan.client, deadline), staging);
    Probed { plan, live, staging }
}

async fn ask(vertical: &dyn Vertical, deadline: Instant) -> Answer {
    let offer = portico_verticals::probe(vertical, deadline).await;
    storable(offer.map_err(|error| error.to_string())?)
}

pub(super) fn storable(offer: Offer) -> Answer {
    // Stored, a definition that cannot be read back would take the whole catalog with it.
    let listed = [&offer.prompts, &offer.resources, &offer.resource_templates];
    let stored = json::to_bytes(&[[(&offer.server, &offer.tools, listed)]]);
    match serde_json::from_slice::<Value>(&stored) {
        Ok(_) => Ok(offer),
        Err(_) => Err("lists a definition that is nested too deeply or uses a reserved key".into()),
    }
}
