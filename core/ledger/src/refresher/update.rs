//! What the probes of one refresh do to the ledger's state.

use std::collections::HashMap;

use jiff::Timestamp;
use portico_conformance::Report;
use portico_protocol::VerticalId;
use portico_releases::{Candidate, Gate, Observed, Serving, candidates, decide};

use super::probes::{Answer, Probed};
use crate::{
    Action, Outage, Publish, Staging,
    audit::{self, Event, some_of},
    concerns,
    state::{State, Stored},
    track::{Transaction, VerticalState},
};

pub(super) struct Update<'a> {
    pub(super) probed: &'a [Probed<'a>],
    pub(super) brand: Option<&'a str>,
    /// When the probes began, and whether another writer has committed since.
    pub(super) began: Timestamp,
    pub(super) raced: bool,
    pub(super) transaction: &'a Transaction<'a>,
}

impl Update<'_> {
    pub(super) fn apply(&self, state: &mut State) -> Vec<Event> {
        let probed: HashMap<_, _> =
            self.probed.iter().map(|it| (&it.plan.profile.id, it)).collect();
        state.tracks.retain(|id, track| track.release.is_some() || probed.contains_key(id));
        for id in self.probed.iter().map(|it| &it.plan.profile.id) {
            state.tracks.entry(id.clone()).or_insert_with(|| VerticalState::new(id.clone()));
        }
        let mut candidates = self.candidates(state);

        let mut events = Vec::new();
        for track in state.tracks.values_mut() {
            // A refresh that probed later has been here first, and must not be undone.
            if self.raced && track.notes.observed_at > Some(self.began) {
                continue;
            }
            let before = concerns::of(track);
            let (probed, candidate) = (probed.get(&track.id), candidates.remove(&track.id));
            let gate = self.observe(track, probed.copied(), candidate);
            let shipped = track.settle(gate, self.transaction);

            let now = concerns::of(track);
            let news = concerns::news(&before, &now);
            let published = (!shipped.is_empty()).then(|| audit::published(&shipped));
            for summary in published.into_iter().chain((!news.is_empty()).then(|| some_of(news))) {
                events.push(Event { action: Action::Refresh, vertical: track.id.clone(), summary });
            }
        }
        self.probed.iter().for_each(|probed| self.observe_staging(probed, state));
        events
    }

    fn candidates(&self, state: &State) -> HashMap<VerticalId, Candidate> {
        let observed = self.probed.iter().filter_map(|Probed { plan, live, .. }| {
            let earlier = state.tracks[&plan.profile.id].candidate.as_deref();
            Some(Observed { profile: &plan.profile, offer: live.as_ref().ok()?, earlier })
        });
        // A retired vertical takes no name from the others, and is no look-alike for them.
        let (retired, active): (Vec<_>, Vec<_>) =
            observed.partition(|it| state.tracks[&it.profile.id].controls.retired);
        let serving = serving(state);
        let groups = [active.as_slice()].into_iter().chain(retired.chunks(1));
        let all = groups.flat_map(|group| candidates(group, &serving, self.brand));
        all.map(|candidate| (candidate.release.vertical.clone(), candidate)).collect()
    }

    /// Notes what the probe saw, and says what may be published on the strength of it.
    fn observe(
        &self,
        track: &mut VerticalState,
        probed: Option<&Probed<'_>>,
        candidate: Option<Candidate>,
    ) -> Gate<'static> {
        let outage = probed.and_then(|it| self.outage(&it.live, track.notes.outage.as_ref()));
        let answered = candidate.is_some();
        let is_news = replace(&mut track.candidate, candidate) || outage != track.notes.outage;
        track.notes.edit(|notes| {
            notes.left_config = probed.is_none();
            notes.publish = probed.map_or(notes.publish, |it| it.plan.publish);
            notes.outage = outage;
            notes.observed_at = if is_news { Some(self.began) } else { notes.observed_at };
        });
        let is_stopped = track.controls.pinned || track.controls.retired;
        let is_open = answered && track.notes.publish == Publish::Auto && !is_stopped;
        if is_open { Gate::Auto } else { Gate::Closed }
    }

    fn outage(&self, answer: &Answer, known: Option<&Outage>) -> Option<Outage> {
        let since = known.map_or(self.transaction.now, |outage| outage.since);
        answer.as_ref().err().map(|reason| Outage { since, reason: reason.clone() })
    }

    fn observe_staging(&self, probed: &Probed<'_>, state: &mut State) {
        let profile = &probed.plan.profile;
        let earlier = state.tracks[&profile.id].staging.as_deref();
        let offer = probed.staging.iter().flatten();
        let observed: Vec<_> = offer.map(|offer| Observed { profile, offer, earlier }).collect();
        let candidate = (!observed.is_empty())
            .then(|| candidates(&observed, &serving(state), self.brand).remove(0));

        let track = &mut state.tracks[&profile.id];
        replace(&mut track.staging, candidate);
        track.staging.take_if(|_| probed.staging.is_none());
        let known = track.notes.staging.as_ref().and_then(|staging| staging.down.as_ref());
        let staging = (probed.staging.as_ref())
            .map(|answer| Staging { down: self.outage(answer, known), ..rehearse(track) });
        track.notes.edit(|notes| notes.staging = staging);
    }
}

fn serving(state: &State) -> Vec<Serving<'_>> {
    state.tracks.values().filter_map(VerticalState::serving).collect()
}

/// What a refresh would find if the staging server were live.
fn rehearse(track: &VerticalState) -> Staging {
    let Some(candidate) = &track.staging else { return Staging::default() };
    let id = track.release_id();
    let published = id.as_ref().zip(track.release.as_deref());
    let decision = decide(published, &track.controls, candidate, Gate::Closed);
    let tools = candidate.release.tools.len() + candidate.unlistable.len();
    let withheld = candidate.withheld(None);
    Staging {
        down: None,
        server_version: Some(candidate.release.server.version.clone()),
        report: Report::new(tools - withheld.len(), withheld, candidate.findings.clone()),
        changes: decision.shipped.into_iter().chain(decision.held).collect(),
    }
}

/// Says whether that changed anything. With no new candidate, the old one stays.
fn replace(slot: &mut Option<Stored<Candidate>>, candidate: Option<Candidate>) -> bool {
    let changed = candidate.filter(|candidate| slot.as_deref() != Some(candidate));
    changed.map(|candidate| *slot = Some(Stored::new(candidate))).is_some()
}
