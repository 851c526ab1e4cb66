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
    backend::Backend,
    model::{
        Edition, NewBlobs, State, Stored, Transaction, VerticalState,
        audit::{self, Event},
        encode,
    },
};

/// Each lost race means that another writer has won, so this many can race at once.
const MAX_LOST_RACES: usize = 30;

/// What is published, what waits, and how it came to be so. Cheap to clone.
#[derive(Clone)]
pub struct Ledger {
    reader: Reader,
    /// Whether a write may take a store of an earlier format to this one.
    may_upgrade: bool,
    pub(crate) passes_freeze: bool,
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
    pub(crate) before: State,
    pub(crate) after: State,
    entries: Vec<AuditEntry>,
}

impl Ledger {
    /// A stack's tables keep their format until [`Self::upgrading`] is used, since the stack's
    /// endpoint may be older than the writer.
    pub fn stored(store: &Store) -> Self {
        Self { reader: Reader::new(store), may_upgrade: store.is_local(), passes_freeze: false }
    }

    /// For the writer that knows that the endpoint runs this version.
    pub fn upgrading(self) -> Self {
        Self { may_upgrade: true, ..self }
    }

    /// For an operator's `--force` on a command that has no other use for it.
    pub fn passing_freeze(self, passes_freeze: bool) -> Self {
        Self { passes_freeze, ..self }
    }

    /// Lasts as long as the process.
    pub fn in_memory() -> Self {
        Self::on(Backend::Memory(Default::default(), None))
    }

    /// Starts as the stored one is now, and keeps its changes in memory.
    pub async fn copy_of(store: &Store) -> Result<Self, Error> {
        Ok(Self::on(Backend::copy_of(store).await?))
    }

    fn on(backend: Backend) -> Self {
        Self { reader: Reader::on(backend), may_upgrade: true, passes_freeze: false }
    }

    pub fn reader(&self) -> Reader {
        self.reader.clone()
    }

    /// Enters in the audit trail something that was done outside the ledger.
    pub async fn remark(
        &self,
        action: crate::Action,
        summary: &str,
        actor: &Actor,
    ) -> Result<(), Error> {
        let edit = |state: &mut State, _: &Transaction<'_>| {
            state.head.remarks += 1;
            Ok(vec![Event { action, vertical: None, summary: summary.into() }])
        };
        self.change(actor, false, &HashMap::new(), edit).await.map(drop)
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
            if draft.before.head.is_migrated && !self.may_upgrade {
                return Err(Error::NotDeployed);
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
        let mut new = NewBlobs::default();
        if before.head.is_migrated {
            new.already_stored.extend(before.verticals.values().flat_map(VerticalState::bodies));
            // Under its old name, a contract must stay the bytes that it was.
            let contracts = before.head.verticals.iter().flat_map(|entry| &entry.contract);
            new.already_stored.extend(contracts.map(String::as_str));
        } else {
            new.already_stored.extend(before.blobs());
        }
        after.verticals.values().for_each(|vertical| vertical.put_into(&mut new));
        let needed = after.verticals.values().flat_map(VerticalState::bodies);
        let probed = needed.filter_map(|id| Some((id, bodies.get(&BodyId(id.into()))?)));
        probed.for_each(|(id, body)| new.add_as(id, body));
        let audit = (!entries.is_empty()).then(|| Stored::new(entries));
        audit.iter().for_each(|audit| new.add_as(&audit.id, entries));

        let version = after.head.version;
        let swap = Swap {
            from: before.head.revision,
            document: encode(&after.head),
            version: (version != before.head.version)
                .then(|| (version.0, encode(&Edition::of(after)))),
            audit: audit.map(|audit| audit.id),
            delete: Vec::new(),
        };
        self.reader.backend().commit(new.blobs, swap).await?;
        self.reader.remember(new.documents);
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
        let transaction = Transaction {
            now: Timestamp::now(),
            actor,
            next_version,
            is_frozen: before.head.freeze.is_some(),
            is_empty: before.is_empty(),
        };
        let mut after = before.clone();
        let events = edit(&mut after, &transaction)?;

        after.update_head();
        after.head.is_migrated = false;
        let begins_release = |vertical: &VerticalState| {
            vertical.notes.history.first().is_some_and(|it| it.catalog_version == next_version)
        };
        if Edition::of(&after).differs_from(&Edition::of(&before))
            || after.verticals.values().any(begins_release)
        {
            after.head.version = next_version;
        }
        // A refresh marks the version that it ends with, and cannot know if that is a new one.
        after.head.compared_at = after.head.compared_at.min(after.head.version);
        let entries = audit::entries(events, &before, &after, &transaction);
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
