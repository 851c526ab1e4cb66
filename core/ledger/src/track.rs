//! All that the ledger keeps for one vertical.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use portico_conformance::Report;
use portico_protocol::VerticalId;
use portico_releases::{
    Candidate, CatalogVersion, Gate, Item, Pending, Release, ReleaseId, Serving, VerticalControls,
    decide,
};
use serde::{Deserialize, Serialize};

use crate::{
    Actor, FindingRecord, HistoryEntry, Outage, Publish, Staging,
    concerns::Concerns,
    findings,
    state::{Entry, NewBlobs, Stored},
};

/// How far back `rollback` can go. The audit trail and the catalog versions have no such end.
const HISTORY_LENGTH: usize = 100;

#[derive(Clone)]
pub(crate) struct VerticalState {
    pub(crate) id: VerticalId,
    pub(crate) release: Option<Stored<Release>>,
    pub(crate) controls: Stored<VerticalControls>,
    pub(crate) report: Stored<Report>,
    /// From the last probe that succeeded.
    pub(crate) candidate: Option<Stored<Candidate>>,
    pub(crate) staging: Option<Stored<Candidate>>,
    pub(crate) notes: Stored<Notes>,
}

/// What people want to know and the proxy does not need. Times in it are those of changes, so
/// that a refresh which finds none leaves it alone.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub(crate) struct Notes {
    pub(crate) left_config: bool,
    pub(crate) publish: Publish,
    /// When the probe began that last changed the candidate or the outage.
    pub(crate) observed_at: Option<Timestamp>,
    pub(crate) outage: Option<Outage>,
    pub(crate) held: Vec<(Pending, Timestamp)>,
    /// Newest first.
    pub(crate) history: Vec<HistoryEntry>,
    pub(crate) staging: Option<Staging>,
    /// By the id of each open finding.
    pub(crate) first_seen: BTreeMap<String, Timestamp>,
    /// Newest first.
    pub(crate) resolved: Vec<FindingRecord>,
    /// The concerns of which the webhook has been told.
    pub(crate) told: Concerns,
}

/// The circumstances of one change to the ledger.
pub(crate) struct Transaction<'a> {
    pub(crate) now: Timestamp,
    pub(crate) actor: &'a Actor,
    /// The catalog version that begins if a release changes.
    pub(crate) next_version: CatalogVersion,
}

impl VerticalState {
    pub(crate) fn new(id: VerticalId) -> Self {
        Self {
            id,
            release: None,
            controls: Stored::new(VerticalControls::default()),
            report: Stored::new(Report::default()),
            candidate: None,
            staging: None,
            notes: Stored::new(Notes::default()),
        }
    }

    pub(crate) fn release_id(&self) -> Option<ReleaseId> {
        self.release.as_ref().map(|release| ReleaseId(release.id.clone()))
    }

    /// Walks the decision table with the stored candidate, and brings all that follows from it up
    /// to date. Returns the changes that it published.
    pub(crate) fn settle(&mut self, gate: Gate<'_>, transaction: &Transaction<'_>) -> Vec<Pending> {
        let mut shipped = Vec::new();
        if let Some(candidate) = self.candidate.clone() {
            let id = self.release_id();
            let published = id.as_ref().zip(self.release.as_deref());
            let decision = decide(published, &self.controls, &candidate, gate);
            self.controls.set(decision.controls);
            if let Some(release) = decision.release {
                self.begin_release(Stored::new(release), transaction);
            }
            self.note_held(decision.held, transaction.now);
            shipped = decision.shipped;
        }
        findings::update(self, transaction.now);
        shipped
    }

    fn begin_release(&mut self, release: Stored<Release>, transaction: &Transaction<'_>) {
        let entry = HistoryEntry {
            release: ReleaseId(release.id.clone()),
            catalog_version: transaction.next_version,
            server_version: release.server.version.clone(),
            tools: release.tools.len(),
            at: transaction.now,
            who: transaction.actor.who.clone(),
            why: transaction.actor.why.clone(),
            rolled_back: false,
        };
        self.release = Some(release);
        self.notes.edit(|notes| {
            notes.history.insert(0, entry);
            notes.history.truncate(HISTORY_LENGTH);
        });
    }

    fn note_held(&mut self, held: Vec<Pending>, now: Timestamp) {
        let earlier = self.notes.held.iter();
        let since: HashMap<_, _> =
            earlier.map(|(it, since)| ((it.kind, &it.name), *since)).collect();
        let dated = |change: Pending| {
            let since = since.get(&(change.kind, &change.name)).copied().unwrap_or(now);
            (change, since)
        };
        let held = held.into_iter().map(dated).collect();
        self.notes.edit(|notes| notes.held = held);
    }

    pub(crate) fn serving(&self) -> Option<Serving<'_>> {
        Some(Serving { release: self.release.as_deref()?, controls: &self.controls })
    }

    /// What is published, and then what is offered.
    pub(crate) fn items(&self) -> impl Iterator<Item = Item> {
        let offered = self.candidate.iter().map(|candidate| &candidate.release);
        self.release.as_deref().into_iter().chain(offered).flat_map(|release| release.items())
    }

    /// The names that only retired things have.
    pub(crate) fn retired_names(&self) -> BTreeSet<String> {
        let (retired, others): (Vec<_>, Vec<_>) =
            self.items().partition(|item| self.controls.is_retired(item.kind, &item.name));
        let names = |items: Vec<Item>| items.into_iter().map(|it| it.name).collect::<BTreeSet<_>>();
        &names(retired) - &names(others)
    }

    pub(crate) fn claims(&self) -> BTreeSet<Item> {
        self.serving().into_iter().flat_map(Serving::claims).collect()
    }

    /// The widget bodies that are in the store for this vertical's sake.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = &str> {
        let offered = self.candidate.iter().chain(&self.staging).map(|it| &it.release);
        let releases = self.release.as_deref().into_iter().chain(offered);
        releases.flat_map(|release| &release.widgets).map(|widget| widget.body.0.as_str())
    }

    pub(crate) fn entry(&self) -> Entry {
        Entry {
            id: self.id.clone(),
            release: self.release.as_ref().map(|release| release.id.clone()),
            controls: self.controls.id.clone(),
            report: self.report.id.clone(),
            candidate: self.candidate.as_ref().map(|candidate| candidate.id.clone()),
            staging: self.staging.as_ref().map(|staging| staging.id.clone()),
            notes: self.notes.id.clone(),
        }
    }

    pub(crate) fn put_into(&self, blobs: &mut NewBlobs<'_>) {
        self.release.iter().for_each(|release| release.put_into(blobs));
        self.controls.put_into(blobs);
        self.report.put_into(blobs);
        self.candidate.iter().chain(&self.staging).for_each(|offered| offered.put_into(blobs));
        self.notes.put_into(blobs);
    }
}
