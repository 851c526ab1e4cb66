//! What the probes of one refresh do to the ledger's state.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use portico_protocol::{PublicName, VerticalId};
use portico_releases::{BodyId, Difference, Gate, Observed, Probe, observe};
use serde_json::Value;

use super::{
    fingerprint,
    probes::{self, Probed},
    staging,
};
use crate::{
    Action,
    model::{
        Edition, State, Stored, Transaction, VerticalState,
        audit::{self, Event, some_of},
        concerns, findings,
    },
};

/// The rules whose findings on one vertical depend on what the others serve.
const SHARED_RULES: [&str; 2] = ["public_name_collision", "catalog_too_large"];

pub(super) struct Update<'a> {
    pub(super) probed: &'a [Probed<'a>],
    pub(super) bodies: &'a HashMap<BodyId, &'a Value>,
    pub(super) brand: Option<&'a str>,
    /// Only some verticals were probed, so the others have not left the config.
    pub(super) is_partial: bool,
    /// When the probes began, and whether another writer has committed since.
    pub(super) began: Timestamp,
    pub(super) raced: bool,
    pub(super) transaction: &'a Transaction<'a>,
}

type Shipped = HashMap<VerticalId, Vec<Difference>>;

impl Update<'_> {
    pub(super) fn apply(&self, state: &mut State) -> Vec<Event> {
        let configured: HashSet<_> = self.probed.iter().map(Probed::id).collect();
        let has_left = |id: &VerticalId| !self.is_partial && !configured.contains(id);
        state.verticals.retain(|id, it| it.contract.is_some() || !has_left(id));
        for id in self.probed.iter().map(Probed::id) {
            state.verticals.entry(id.clone()).or_insert_with(|| VerticalState::new(id.clone()));
        }
        let before = state.clone();
        // A refresh that probed later has been here first, and must not be undone.
        let is_current = |probed: &&Probed<'_>| {
            !self.raced || before.verticals[probed.id()].notes.observed_at <= Some(self.began)
        };
        let probed: Vec<_> = self.probed.iter().filter(is_current).collect();

        let mut shipped = Shipped::new();
        for vertical in state.verticals.values_mut().filter(|it| has_left(&it.id)) {
            vertical.notes.edit(|notes| (notes.left_config, notes.outage) = (true, None));
            self.settle(vertical, Gate::Closed);
        }
        let (changed, same): (Vec<_>, Vec<_>) =
            probed.into_iter().partition(|it| self.note(&mut state.verticals[it.id()], it));
        for probed in &same {
            let vertical = &mut state.verticals[probed.id()];
            shipped.insert(vertical.id.clone(), self.settle(vertical, vertical.gate()));
        }
        self.check(&changed, state, &mut shipped);
        if state.head.compared_at != state.head.version
            || Edition::of(state).differs_from(&Edition::of(&before))
        {
            self.check(&entangled(same, state), state, &mut shipped);
            if !self.is_partial {
                state.head.compared_at = self.transaction.next_version;
            }
        }
        self.probed
            .iter()
            .for_each(|it| staging::update(it, state, self.brand, self.transaction.now));

        self.probed.iter().for_each(|it| state.verticals[it.id()].note_domains(self.bodies));

        let of = |it: &VerticalState| events(&before.verticals[&it.id], it, shipped.get(&it.id));
        state.verticals.values().flat_map(of).collect()
    }

    /// Takes over what needs no look at the offer, and says whether that needs one.
    fn note(&self, vertical: &mut VerticalState, Probed { plan, live, .. }: &Probed<'_>) -> bool {
        vertical.policy.edit(|policy| policy.configure(&plan.profile.protection));
        let checked =
            live.iter().map(|it| fingerprint::of_offer(it, &plan.profile, self.brand)).next();
        let is_news = checked.is_some() && checked != vertical.notes.checked;
        let outage = probes::outage(live, vertical.notes.outage.as_ref(), self.transaction.now);
        vertical.notes.edit(|notes| {
            if is_news || outage != notes.outage {
                notes.observed_at = Some(self.began);
            }
            (notes.left_config, notes.publish) = (false, plan.publish);
            (notes.outage, notes.checked) = (outage, checked);
            notes.addresses = Some(plan.addresses.clone());
        });
        is_news
    }

    /// Runs the rules on these verticals' offers, and decides.
    fn check(&self, probed: &[&Probed<'_>], state: &mut State, shipped: &mut Shipped) {
        let before = state.clone();
        let decide = |probed: &Probed<'_>, observed: Observed, state: &mut State| {
            let vertical = &mut state.verticals[probed.id()];
            match &mut vertical.observed {
                Some(known) => known.set(observed),
                None => vertical.observed = Some(Stored::new(observed)),
            }
            self.settle(vertical, vertical.gate())
        };
        let mut published = Shipped::new();
        for (probed, observed) in probed.iter().zip(self.observe(probed, state)) {
            published.insert(probed.id().clone(), decide(probed, observed, state));
        }
        // Checked together, they have also met each other's tools that did not get published.
        let served = served_names(state);
        for probed in probed {
            let observed = state.verticals[probed.id()].observed.iter();
            if observed.flat_map(|it| &it.resembles).any(|name| !served.contains(name)) {
                state.verticals[probed.id()] = before.verticals[probed.id()].clone();
                let alone = self.observe(&[probed], state).into_iter();
                let again = alone.flat_map(|observed| decide(probed, observed, state));
                published.insert(probed.id().clone(), again.collect());
            }
        }
        for (id, differences) in published {
            shipped.entry(id).or_default().extend(differences);
        }
    }

    fn observe(&self, probed: &[&Probed<'_>], state: &State) -> Vec<Observed> {
        let probes = probed.iter().filter_map(|probed| {
            let VerticalState { policy, observed, .. } = &state.verticals[probed.id()];
            let (profile, offer) = (&probed.plan.profile, probed.live.as_ref().ok()?);
            Some(Probe { profile, offer, policy, earlier: observed.as_deref() })
        });
        // A retired vertical takes no name from the others, and is no look-alike for them.
        let (retired, active): (Vec<_>, Vec<_>) = probes.partition(|it| it.policy.vertical.retired);
        let served = state.served();
        let groups = [active.as_slice()].into_iter().chain(retired.chunks(1));
        let groups = groups.filter(|group| !group.is_empty());
        let mut all: Vec<_> = groups.flat_map(|it| observe(it, &served, self.brand)).collect();
        all.sort_by_cached_key(|it| probed.iter().position(|p| *p.id() == it.contract.vertical));
        all
    }

    /// Decides, unless the last refresh did so on the same grounds.
    fn settle(&self, vertical: &mut VerticalState, gate: Gate<'_>) -> Vec<Difference> {
        let gate = vertical.allowed(gate, self.transaction);
        if vertical.notes.decided == Some(fingerprint::of_decision(vertical, gate)) {
            findings::update(vertical, self.transaction.now);
            return Vec::new();
        }
        let shipped = vertical.settle(gate, self.transaction);
        let decided = fingerprint::of_decision(vertical, gate);
        vertical.notes.edit(|notes| notes.decided = Some(decided));
        shipped
    }
}

fn served_names(state: &State) -> HashSet<PublicName> {
    state.served().iter().flat_map(|it| it.tools()).map(|tool| tool.name().into()).collect()
}

/// Those of the unchanged verticals whose findings depend on what the others serve.
fn entangled<'a, 'b>(mut same: Vec<&'a Probed<'b>>, state: &State) -> Vec<&'a Probed<'b>> {
    let all_observed = state.verticals.values().flat_map(|vertical| &vertical.observed);
    let resembled: HashSet<_> = all_observed.flat_map(|it| &it.resembles).map(|it| &**it).collect();
    same.retain(|probed| {
        let observed = state.verticals[probed.id()].observed.as_ref();
        observed.filter(|_| probed.live.is_ok()).is_some_and(|observed| {
            !observed.resembles.is_empty()
                || observed.contract.tools.iter().any(|tool| resembled.contains(tool.name()))
                || observed.findings.iter().any(|it| SHARED_RULES.contains(&it.rule.as_str()))
        })
    });
    same
}

fn events(
    before: &VerticalState,
    after: &VerticalState,
    shipped: Option<&Vec<Difference>>,
) -> Vec<Event> {
    let (known, now) = (concerns::of(before), concerns::of(after));
    let news = concerns::news(&known, &now);
    let published = shipped.filter(|it| !it.is_empty()).map(|it| audit::published(it));
    let summaries = published.into_iter().chain((!news.is_empty()).then(|| some_of(news)));
    let addresses = after.notes.addresses.iter().zip(&before.notes.addresses);
    let moves = addresses.flat_map(|(now, known)| now.changes_since(known));
    let all =
        summaries.map(|it| (Action::Refresh, it)).chain(moves.map(|it| (Action::Address, it)));
    all.map(|(action, summary)| Event { action, vertical: Some(after.id.clone()), summary })
        .collect()
}
