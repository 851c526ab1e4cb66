//! The server at `candidate_url`: checked and compared, and never published from.

use jiff::Timestamp;
use portico_conformance::Report;
use portico_releases::{Gate, Observed, Probe, observe};

use super::{
    fingerprint,
    probes::{self, Probed},
};
use crate::{
    Staging,
    model::{State, Stored, VerticalState},
};

pub(super) fn update(probed: &Probed<'_>, state: &mut State, brand: Option<&str>, now: Timestamp) {
    let Some(answer) = &probed.staging else {
        let vertical = &mut state.verticals[probed.id()];
        vertical.staging = None;
        return vertical.notes.edit(|notes| (notes.staging, notes.staging_checked) = (None, None));
    };
    let (vertical, profile) = (&state.verticals[probed.id()], &probed.plan.profile);
    let checked = answer.as_ref().ok().map(|offer| {
        let offer = fingerprint::of_offer(offer, profile, brand);
        fingerprint::short(&(offer, vertical.release(), &vertical.policy.id))
    });
    let offer = answer.as_ref().ok().filter(|_| checked != vertical.notes.staging_checked);
    let observed = offer.and_then(|offer| {
        let (policy, earlier) = (&vertical.policy, vertical.staging.as_deref());
        observe(&[Probe { profile, offer, policy, earlier }], &state.served(), brand).pop()
    });

    let vertical = &mut state.verticals[probed.id()];
    let mut staging = vertical.notes.staging.clone().unwrap_or_default();
    let down = probes::outage(answer, staging.down.as_ref(), now);
    if let Some(observed) = observed {
        staging = rehearse(vertical, &observed);
        vertical.staging = Some(Stored::new(observed));
    }
    let staging = Some(Staging { down, ..staging });
    vertical.notes.edit(|notes| (notes.staging, notes.staging_checked) = (staging, checked));
}

/// What a refresh would find if the staging server were live.
fn rehearse(vertical: &VerticalState, observed: &Observed) -> Staging {
    let decision = vertical.decide(observed, Gate::Closed);
    let tools = observed.contract.tools.len() + observed.unlistable.len();
    let withheld = observed.withheld(None);
    Staging {
        down: None,
        server_version: Some(observed.contract.server.version.clone()),
        report: Report::new(tools - withheld.len(), withheld, observed.findings.clone()),
        changes: decision.shipped.into_iter().chain(decision.held).collect(),
    }
}
