//! Changing the ledger: read, edit, compare-and-swap, and again if another writer came first.

use std::{collections::HashMap, time::Duration};

use backon::{BackoffBuilder, ExponentialBuilder};
use jiff::Timestamp;
use portico_releases::{BodyId, CatalogVersion};
use portico_store::{Store, StoreError, Swap};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::{
    Actor, AuditEntry, Error, Reader, Status,
    audit::Event,
    backend::Backend,
    state::{Head, NewBlobs, State, Stored, encode},
    track::{Transaction, VerticalState},
};

/// Each lost race means that another writer has won, so this many can race at once.
const MAX_LOST_RACES: usize = 30;

/// What is published, what waits, and how it came to be so. Cheap to clone.
#[derive(Clone)]
pub struct Ledger {
    reader: Reader,
}

/// What a refresh or a command did or, in a dry run, would do.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub dry_run: bool,
    /// As the audit trail has them. Empty when nothing changed.
    pub changes: Vec<AuditEntry>,
    /// How things stand afterwards.
    #[serde(flatten)]
    pub status: Status,
}

/// The ledger as a writer wants it, and what it takes to get there.
pub(crate) struct Draft {
    before: State,
    pub(crate) after: State,
    entries: Vec<AuditEntry>,
}

impl Ledger {
    pub fn stored(store: &Store) -> Self {
        Self { reader: Reader::new(store) }
    }

    /// Lasts as long as the process.
    pub fn in_memory() -> Self {
        Self { reader: Reader::on(Backend::Memory(Default::default())) }
    }

    pub fn reader(&self) -> Reader {
        self.reader.clone()
    }

    pub(crate) fn is_stored(&self) -> bool {
        matches!(self.reader.backend(), Backend::Store(_))
    }

    /// Runs `edit` on the current state and commits what it leaves, with those of `bodies` that it
    /// has come to need. `edit` may run several times.
    pub(crate) async fn change(
        &self,
        actor: &Actor,
        dry_run: bool,
        bodies: &HashMap<BodyId, &Value>,
        mut edit: impl FnMut(&mut State, &Transaction<'_>) -> Result<Vec<Event>, Error>,
    ) -> Result<Draft, Error> {
        let mut pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(5))
            .with_max_delay(Duration::from_millis(200))
            .with_max_times(MAX_LOST_RACES)
            .with_jitter()
            .build();
        loop {
            let state = self.reader.state().await?;
            let draft = aside(|| Draft::new(state, actor, &mut edit))?;
            if dry_run || draft.changes_nothing() {
                return Ok(draft);
            }
            match (self.commit(&draft, bodies).await, pauses.next()) {
                (Ok(()), _) => return Ok(draft),
                (Err(StoreError::Conflict), Some(pause)) => tokio::time::sleep(pause).await,
                (Err(error), _) => return Err(error.into()),
            }
        }
    }

    async fn commit(
        &self,
        draft: &Draft,
        bodies: &HashMap<BodyId, &Value>,
    ) -> Result<(), StoreError> {
        let Draft { before, after, entries } = draft;
        let stored_bodies = before.tracks.values().flat_map(VerticalState::bodies);
        let already_stored = before.head.blobs().chain(stored_bodies).collect();
        let mut new = NewBlobs { already_stored, blobs: HashMap::new() };
        after.tracks.values().for_each(|track| track.put_into(&mut new));
        bodies.iter().for_each(|(id, body)| new.add(&id.0, body));
        let audit = (!entries.is_empty()).then(|| Stored::new(entries));
        audit.iter().for_each(|audit| audit.put_into(&mut new));

        let version = after.head.version;
        let swap = Swap {
            from: before.head.revision,
            document: encode(&after.head),
            version: (version != before.head.version)
                .then(|| (version.0, encode(&after.head.lineup()))),
            audit: audit.map(|audit| audit.id),
        };
        self.reader.backend().commit(new.blobs, swap).await?;
        after.tracks.values().for_each(|track| self.reader.remember(track));
        self.reader.note_local_write();
        Ok(())
    }

    pub(crate) async fn mark_refreshed(&self, at: Timestamp) -> Result<(), StoreError> {
        match self.reader.backend().mark_refreshed(at).await {
            // It met another writer's swap. The next refresh leaves its mark.
            Ok(()) | Err(StoreError::Conflict) => self.reader.note_local_write(),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

impl Draft {
    fn new(
        before: State,
        actor: &Actor,
        edit: impl FnOnce(&mut State, &Transaction<'_>) -> Result<Vec<Event>, Error>,
    ) -> Result<Self, Error> {
        let next_version = CatalogVersion(before.head.version.0 + 1);
        let transaction = Transaction { now: Timestamp::now(), actor, next_version };
        let mut after = before.clone();
        let events = edit(&mut after, &transaction)?;

        let verticals = after.tracks.values().map(VerticalState::entry).collect();
        after.head = Head { verticals, ..after.head };
        let begins_release = |track: &VerticalState| {
            track.notes.history.first().is_some_and(|it| it.catalog_version == next_version)
        };
        if after.head.lineup() != before.head.lineup() || after.tracks.values().any(begins_release)
        {
            after.head.version = next_version;
        }
        let entry = |event: Event| AuditEntry {
            at: transaction.now,
            who: actor.who.clone(),
            why: actor.why.clone(),
            action: event.action,
            release: after.tracks.get(&event.vertical).and_then(VerticalState::release_id),
            vertical: event.vertical,
            summary: event.summary,
            catalog_version: after.head.version,
        };
        let entries = events.into_iter().map(entry).collect();
        Ok(Self { before, after, entries })
    }

    /// The first refresh always commits, so that even an empty catalog is served.
    fn changes_nothing(&self) -> bool {
        self.before.head.revision > 0 && self.after.head == self.before.head
    }

    pub(crate) fn into_outcome(self, dry_run: bool) -> Outcome {
        let changes = if self.changes_nothing() { Vec::new() } else { self.entries };
        Outcome { dry_run, changes, status: Status::of(&self.after) }
    }
}

/// Checking thousands of tools takes a while, and in `dev` the same runtime answers calls.
fn aside<T>(work: impl FnOnce() -> T) -> T {
    match Handle::current().runtime_flavor() {
        RuntimeFlavor::MultiThread => tokio::task::block_in_place(work),
        _ => work(),
    }
}
