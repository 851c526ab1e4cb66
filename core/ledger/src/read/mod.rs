//! Reading the ledger.

mod blobs;
mod catalogs;
mod forecast;
mod marks;
mod releases;
mod status;
mod trail;
mod views;

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use portico_protocol::{VerticalId, json};
use portico_proxy::View;
use portico_releases::{BodyId, Catalog, Contract, Observed, ReleaseId};
use portico_store::{LEDGER_FORMAT, Pointer, Store, StoreError};
use serde_json::Value;

use blobs::Blobs;
pub use catalogs::Catalogs;
pub use forecast::{Fate, Forecast, Harm, ItemForecast};
pub use marks::{Mark, Remedy};
pub use releases::{ReleaseListing, ReleaseQuery};
pub use status::{HeldChange, Status, ToolState, VerticalStatus, shell_word};
pub use trail::{TrailPage, TrailQuery};

use crate::{
    Error, FindingRecord,
    backend::{Backend, lock},
    model::{Document, Head, NewBlobs, State, decode, findings, format_1},
};

/// Shows the ledger, and cannot change it. Cheap to clone.
#[derive(Clone)]
pub struct Reader(Arc<Shared>);

struct Shared {
    backend: Backend,
    /// The blobs of the current head. They never change, so each is fetched and parsed once.
    parsed: Mutex<HashMap<String, Document>>,
    /// While the store is in format 1: its head in this one, and the documents which that names.
    migrated: Mutex<Option<(Head, HashMap<String, Document>)>>,
    local_writes: AtomicU64,
}

impl Reader {
    pub fn new(store: &Store) -> Self {
        Self::on(Backend::Store(store.clone()))
    }

    /// Empty before the first refresh.
    pub async fn status(&self) -> Result<Status, Error> {
        Ok(Status::of(&self.state().await?))
    }

    /// Without a freeze it reads only the pointer.
    pub async fn status_if_frozen(&self) -> Result<Option<Status>, Error> {
        match self.head().await?.and_then(|head| head.freeze) {
            Some(_) => self.status().await.map(Some),
            None => Ok(None),
        }
    }

    /// The open findings of every vertical, and the ones that were resolved most recently.
    pub async fn findings(&self) -> Result<Vec<FindingRecord>, Error> {
        Ok(self.state().await?.verticals.values().flat_map(findings::records).collect())
    }

    /// What each vertical's server offered at the last probe that succeeded.
    pub async fn observed(&self) -> Result<HashMap<VerticalId, Arc<Observed>>, Error> {
        let verticals = self.state().await?.verticals.into_iter();
        Ok(verticals.filter_map(|(id, vertical)| Some((id, vertical.observed?.value))).collect())
    }

    /// As it is now. `None` before the first refresh, and for a view that does not exist.
    pub async fn catalog(&self, view: &View) -> Result<Option<Catalog>, Error> {
        let read = |head: Option<Head>| async move {
            let Some(head) = head.filter(|head| !head.is_blank()) else { return Ok(None) };
            views::catalog(self, &head, view).await
        };
        Ok(self.at_one_revision(read).await?)
    }

    /// Any release that was ever published.
    pub async fn release(&self, id: &ReleaseId) -> Result<Arc<Contract>, Error> {
        Ok(self.fetch(vec![&id.0]).await?.get(&id.0)?.value)
    }

    /// A widget's `resources/read` result, as the team's server gave it.
    pub async fn widget_body(&self, body: &BodyId) -> Result<Option<Value>, Error> {
        Ok(self.sized_widget_body(body).await?.map(|(body, _)| body))
    }

    pub(crate) async fn sized_widget_body(
        &self,
        body: &BodyId,
    ) -> Result<Option<(Value, usize)>, StoreError> {
        let found = self.backend().blobs(&[&body.0]).await?.remove(&body.0);
        let parse = |bytes: Vec<u8>| match json::parse(&bytes, json::MAX_DEPTH) {
            Ok(value) => Ok((value, bytes.len())),
            Err(error) => Err(StoreError::Damaged(format!("widget {}: {error}", body.0))),
        };
        found.map(parse).transpose()
    }

    pub(crate) fn on(backend: Backend) -> Self {
        Self(Arc::new(Shared {
            backend,
            parsed: Mutex::default(),
            migrated: Mutex::default(),
            local_writes: AtomicU64::new(0),
        }))
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.0.backend
    }

    /// Counts this process's own writes, which it need not wait for a TTL to see.
    pub(crate) fn local_writes(&self) -> u64 {
        self.0.local_writes.load(Ordering::Acquire)
    }

    pub(crate) fn note_local_write(&self) {
        self.0.local_writes.fetch_add(1, Ordering::Release);
    }

    pub(crate) async fn head(&self) -> Result<Option<Head>, StoreError> {
        let Some(pointer) = self.backend().pointer().await? else { return Ok(None) };
        let head = if pointer.format < LEDGER_FORMAT {
            self.migrated_head(&pointer).await?
        } else {
            lock(&self.0.migrated).take();
            decode("the pointer", pointer.document.as_bytes())?
        };
        let current: HashSet<_> = head.blobs().collect();
        lock(&self.0.parsed).retain(|id, _| current.contains(id.as_str()));
        Ok(Some(Head { revision: pointer.revision, refreshed_at: pointer.refreshed_at, ..head }))
    }

    /// Migrates in memory, so that reading never writes. The first commit stores the result.
    async fn migrated_head(&self, pointer: &Pointer) -> Result<Head, StoreError> {
        let known = lock(&self.0.migrated).as_ref().map(|(head, _)| head.clone());
        if let Some(head) = known.filter(|head| head.revision == pointer.revision) {
            return Ok(head);
        }
        let old: format_1::Head = decode("the pointer", pointer.document.as_bytes())?;
        let mut blobs = self.fetch(old.blobs().collect()).await?;
        let (version, revision) = (old.version, pointer.revision);
        let head = Head { version, revision, is_migrated: true, ..Head::default() };
        let (mut state, mut new) = (State { head, ..State::default() }, NewBlobs::default());
        for entry in &old.verticals {
            let vertical = blobs.migrated(entry)?;
            vertical.put_into(&mut new);
            state.verticals.insert(entry.id.clone(), vertical);
        }
        state.update_head();
        *lock(&self.0.migrated) = Some((state.head.clone(), new.documents));
        Ok(state.head)
    }

    pub(crate) async fn state(&self) -> Result<State, StoreError> {
        self.at_one_revision(|head| self.state_at(head.unwrap_or_default())).await
    }

    async fn state_at(&self, head: Head) -> Result<State, StoreError> {
        let mut blobs = self.fetch(head.blobs().collect()).await?;
        let verticals = head.verticals.iter().map(|it| Ok((it.id.clone(), blobs.vertical(it)?)));
        Ok(State { verticals: verticals.collect::<Result<_, StoreError>>()?, head })
    }

    /// A blob that is missing may have been swept since the head was read, so `read` starts over
    /// for as long as the pointer has moved.
    async fn at_one_revision<T, F>(&self, read: impl Fn(Option<Head>) -> F) -> Result<T, StoreError>
    where
        F: Future<Output = Result<T, StoreError>>,
    {
        let mut failed_at = None;
        loop {
            let head = self.head().await?;
            let revision = head.as_ref().map(|head| head.revision);
            match read(head).await {
                Err(StoreError::Damaged(_)) if revision != failed_at => failed_at = revision,
                outcome => return outcome,
            }
        }
    }

    /// Gets all these blobs at once.
    pub(crate) async fn fetch(&self, mut ids: Vec<&str>) -> Result<Blobs<'_>, StoreError> {
        let parsed: HashMap<_, _> = {
            let (known, migrated) = (lock(&self.0.parsed), lock(&self.0.migrated));
            let find = |id: &str| known.get(id).or_else(|| migrated.as_ref()?.1.get(id)).cloned();
            ids.iter().filter_map(|&id| Some((id.to_owned(), find(id)?))).collect()
        };
        ids.retain(|id| !parsed.contains_key(*id));
        let raw = self.backend().blobs(&ids).await?;
        Ok(Blobs { cache: &self.0.parsed, parsed, raw })
    }

    /// Spares this process reading back what it has just written.
    pub(crate) fn remember(&self, documents: HashMap<String, Document>) {
        lock(&self.0.parsed).extend(documents);
    }
}
