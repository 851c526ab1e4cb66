//! Reading the ledger.

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use portico_protocol::{VerticalId, json};
use portico_proxy::View;
use portico_releases::{BodyId, Catalog, Release, ReleaseId};
use portico_store::{Store, StoreError};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    AuditEntry, Error, FindingRecord, Status,
    backend::{Backend, lock},
    findings,
    state::{Entry, Head, State, Stored, decode},
    track::VerticalState,
    views,
};

const AUDIT_PAGE: u16 = 50;

type Document = Arc<dyn Any + Send + Sync>;

/// Shows the ledger, and cannot change it. Cheap to clone.
#[derive(Clone)]
pub struct Reader(Arc<Shared>);

struct Shared {
    backend: Backend,
    /// The blobs of the current head. They never change, so each is fetched and parsed once.
    parsed: Mutex<HashMap<String, Document>>,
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

    /// The open findings of every vertical, and the ones that were resolved most recently.
    pub async fn findings(&self) -> Result<Vec<FindingRecord>, Error> {
        Ok(self.state().await?.tracks.values().flat_map(findings::records).collect())
    }

    /// Who changed what, when and why; newest first.
    pub async fn audit(
        &self,
        vertical: Option<&VerticalId>,
        limit: usize,
    ) -> Result<Vec<AuditEntry>, Error> {
        let (mut entries, mut before) = (Vec::new(), u64::MAX);
        while entries.len() < limit {
            let page = self.backend().audit(before, AUDIT_PAGE).await?;
            let Some((oldest, _)) = page.last() else { break };
            before = *oldest;
            let mut blobs = self.fetch(page.iter().map(|(_, id)| id.as_str()).collect()).await?;
            for (_, id) in &page {
                let step = blobs.get::<Vec<AuditEntry>>(id)?;
                let wanted = |entry: &&AuditEntry| vertical.is_none_or(|id| entry.vertical == *id);
                entries.extend(step.iter().rev().filter(wanted).cloned());
            }
        }
        entries.truncate(limit);
        Ok(entries)
    }

    /// As it is now. `None` before the first refresh, and for a view that does not exist.
    pub async fn catalog(&self, view: &View) -> Result<Option<Catalog>, Error> {
        let Some(head) = self.head().await? else { return Ok(None) };
        Ok(views::catalog(self, &head, view).await?)
    }

    /// Any release that was ever published.
    pub async fn release(&self, id: &ReleaseId) -> Result<Arc<Release>, Error> {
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
        let head: Head = decode("the pointer", pointer.document.as_bytes())?;
        let current: HashSet<_> = head.blobs().collect();
        lock(&self.0.parsed).retain(|id, _| current.contains(id.as_str()));
        Ok(Some(Head { revision: pointer.revision, refreshed_at: pointer.refreshed_at, ..head }))
    }

    pub(crate) async fn state(&self) -> Result<State, StoreError> {
        let head = self.head().await?.unwrap_or_default();
        let mut blobs = self.fetch(head.blobs().collect()).await?;
        let tracks = head.verticals.iter().map(|entry| Ok((entry.id.clone(), blobs.track(entry)?)));
        Ok(State { tracks: tracks.collect::<Result<_, StoreError>>()?, head })
    }

    /// Gets all these blobs at once.
    pub(crate) async fn fetch(&self, mut ids: Vec<&str>) -> Result<Blobs<'_>, StoreError> {
        let mut parsed = HashMap::new();
        {
            let known = lock(&self.0.parsed);
            parsed.extend(ids.iter().filter_map(|&id| Some((id.into(), known.get(id)?.clone()))));
        }
        ids.retain(|id| !parsed.contains_key(*id));
        let raw = self.backend().blobs(&ids).await?;
        Ok(Blobs { shared: &self.0, parsed, raw })
    }

    /// Spares this process reading back what it has just written.
    pub(crate) fn remember(&self, track: &VerticalState) {
        fn document<T: Any + Send + Sync>(stored: &Stored<T>) -> (String, Document) {
            (stored.id.clone(), stored.value.clone())
        }
        let mut parsed = lock(&self.0.parsed);
        parsed.extend([document(&track.controls), document(&track.report), document(&track.notes)]);
        parsed.extend(track.release.iter().map(document));
        parsed.extend(track.candidate.iter().chain(&track.staging).map(document));
    }
}

pub(crate) struct Blobs<'a> {
    shared: &'a Shared,
    parsed: HashMap<String, Document>,
    raw: HashMap<String, Vec<u8>>,
}

impl Blobs<'_> {
    pub(crate) fn get<T>(&mut self, id: &str) -> Result<Stored<T>, StoreError>
    where
        T: Any + DeserializeOwned + Send + Sync,
    {
        if let Some(value) = self.parsed.get(id).and_then(|known| known.clone().downcast().ok()) {
            return Ok(Stored { id: id.into(), value });
        }
        let name = format!("blob {id}");
        let missing = || StoreError::Damaged(format!("{name} is missing"));
        let value = Arc::new(decode::<T>(&name, self.raw.get(id).ok_or_else(missing)?)?);
        self.parsed.insert(id.into(), value.clone());
        lock(&self.shared.parsed).insert(id.into(), value.clone());
        Ok(Stored { id: id.into(), value })
    }

    pub(crate) fn get_some<T>(&mut self, id: Option<&str>) -> Result<Option<Stored<T>>, StoreError>
    where
        T: Any + DeserializeOwned + Send + Sync,
    {
        id.map(|id| self.get(id)).transpose()
    }

    fn track(&mut self, entry: &Entry) -> Result<VerticalState, StoreError> {
        Ok(VerticalState {
            id: entry.id.clone(),
            release: self.get_some(entry.release.as_deref())?,
            controls: self.get(&entry.controls)?,
            report: self.get(&entry.report)?,
            candidate: self.get_some(entry.candidate.as_deref())?,
            staging: self.get_some(entry.staging.as_deref())?,
            notes: self.get(&entry.notes)?,
        })
    }
}
