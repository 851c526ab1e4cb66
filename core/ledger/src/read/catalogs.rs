//! The proxy's source of catalogs: the ledger, kept out of the way of calls.

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex},
    time::Duration,
};

use arc_swap::ArcSwapOption;
use async_trait::async_trait;
use futures_util::future::{BoxFuture, FutureExt, Shared};
use jiff::Timestamp;
use lru::LruCache;
use portico_proxy::{CatalogError, CatalogSource, View};
use portico_releases::{BodyId, Catalog};
use portico_store::StoreError;
use serde_json::Value;
use tokio::{
    task::AbortHandle,
    time::{Instant, timeout, timeout_at},
};

use super::{Reader, views};
use crate::{Error, backend::lock, model::Head};

/// How long a request waits for a newer catalog when it has one to go on with.
const PATIENCE: Duration = Duration::from_millis(100);
/// How long it waits when it has none.
const COLD_PATIENCE: Duration = Duration::from_secs(5);
/// How long a function goes on with a read after it has replied.
const AFTER_REPLY: Duration = Duration::from_secs(1);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_DOUBLINGS: u32 = 4;
const MAX_OTHER_VIEWS: NonZeroUsize = NonZeroUsize::new(16).unwrap();
const MAX_WIDGET_BYTES: usize = 32 << 20;

/// Serves from memory. A frozen Lambda cannot poll, so it is a request that rereads the pointer
/// when that is older than the TTL. Writes through the same [`Reader`]'s ledger show at once.
pub struct Catalogs(Arc<Inner>);

struct Inner {
    reader: Reader,
    ttl: Duration,
    snapshot: ArcSwapOption<Snapshot>,
    reload: Mutex<Option<Reload>>,
    /// Each with the revision that it was made from.
    other_views: Mutex<LruCache<View, (u64, Arc<Catalog>)>>,
    widgets: Mutex<Widgets>,
}

#[derive(Clone)]
struct Snapshot {
    head: Arc<Head>,
    published: Arc<Catalog>,
    read_at: Instant,
    good_for: Duration,
    local_writes: u64,
    failures: u32,
}

/// The one read of the store that is under way, which all requests share.
#[derive(Clone)]
struct Reload {
    began: Instant,
    task: AbortHandle,
    done: Shared<BoxFuture<'static, Result<(), Arc<Error>>>>,
}

struct Widgets {
    /// Each with its size.
    bodies: LruCache<BodyId, (Arc<Value>, usize)>,
    bytes: usize,
}

impl Catalogs {
    pub fn new(reader: Reader, ttl: Duration) -> Self {
        Self(Arc::new(Inner {
            reader,
            ttl,
            snapshot: ArcSwapOption::empty(),
            reload: Mutex::default(),
            other_views: Mutex::new(LruCache::new(MAX_OTHER_VIEWS)),
            widgets: Mutex::new(Widgets { bodies: LruCache::unbounded(), bytes: 0 }),
        }))
    }

    /// Ends the read that a request has left behind. Call it before Lambda freezes the process, or
    /// the next request would take that read for its own and serve what it found long ago.
    pub async fn finish_reading(&self) {
        let Some(reload) = lock(&self.0.reload).clone() else { return };
        if timeout(AFTER_REPLY, reload.done).await.is_ok() {
            return;
        }
        // The next request starts afresh, but not before the store has had a pause.
        reload.task.abort();
        lock(&self.0.reload).take();
        if let Some(known) = self.0.snapshot.load_full() {
            let snapshot = known.after_failure(self.0.reader.local_writes());
            self.0.snapshot.store(Some(Arc::new(snapshot)));
        }
    }

    async fn snapshot(&self) -> Result<Arc<Snapshot>, CatalogError> {
        let inner = &self.0;
        let deadline = match inner.snapshot.load_full() {
            Some(known) if known.is_fresh(inner.reader.local_writes()) => return Ok(known),
            known => known.is_none().then(|| Instant::now() + COLD_PATIENCE),
        };
        let reload = self.reload();
        let outcome = timeout_at(deadline.unwrap_or(reload.began + PATIENCE), reload.done).await;
        inner.snapshot.load_full().ok_or_else(|| match outcome {
            Ok(Err(error)) => CatalogError::Unavailable(error.into()),
            _ => CatalogError::Unavailable("the store did not answer in time".into()),
        })
    }

    /// It runs as a task of its own, so that a read which outlasts its request is not in vain.
    fn reload(&self) -> Reload {
        let mut under_way = lock(&self.0.reload);
        let begin = || {
            let inner = self.0.clone();
            let task = tokio::spawn(async move {
                let outcome = inner.reread().await;
                lock(&inner.reload).take();
                outcome.map_err(Arc::new)
            });
            let abort = task.abort_handle();
            let done = task.map(|outcome| outcome.unwrap_or(Ok(()))).boxed().shared();
            Reload { began: Instant::now(), task: abort, done }
        };
        // A task that has ended without clearing its place has panicked.
        under_way.take_if(|reload| reload.done.peek().is_some());
        under_way.get_or_insert_with(begin).clone()
    }
}

impl Snapshot {
    fn after_failure(&self, local_writes: u64) -> Self {
        Self {
            read_at: Instant::now(),
            good_for: FIRST_BACKOFF * (1 << self.failures.min(MAX_DOUBLINGS)),
            local_writes,
            failures: self.failures.saturating_add(1),
            ..self.clone()
        }
    }

    fn is_fresh(&self, local_writes: u64) -> bool {
        self.local_writes == local_writes && self.read_at.elapsed() < self.good_for
    }
}

impl Inner {
    async fn reread(&self) -> Result<(), Error> {
        let (read_at, local_writes) = (Instant::now(), self.reader.local_writes());
        let known = self.snapshot.load_full();
        let next = match (self.read(known.as_deref()).await, known) {
            (Ok((head, published)), _) => {
                let head = Arc::new(head);
                Snapshot { head, published, read_at, good_for: self.ttl, local_writes, failures: 0 }
            }
            (Err(error), Some(known)) => {
                tracing::warn!(%error, "the catalog cannot be reread; the one in memory stays");
                known.after_failure(local_writes)
            }
            (Err(error), None) => return Err(error),
        };
        self.snapshot.store(Some(Arc::new(next)));
        Ok(())
    }

    async fn read(&self, known: Option<&Snapshot>) -> Result<(Head, Arc<Catalog>), Error> {
        let read = |head: Option<Head>| async move {
            let Some(head) = head.filter(|head| !head.is_blank()) else { return Ok(None) };
            let published = match known {
                Some(known) if known.head.serves_the_same_as(&head) => known.published.clone(),
                _ => Arc::new(views::published(&self.reader, &head).await?),
            };
            Ok(Some((head, published)))
        };
        self.reader.at_one_revision(read).await?.ok_or(Error::NothingPublished)
    }

    async fn other_view(&self, head: &Head, view: &View) -> Result<Arc<Catalog>, CatalogError> {
        let known = lock(&self.other_views).get(view).cloned();
        if let Some((_, catalog)) = known.filter(|(revision, _)| *revision == head.revision) {
            return Ok(catalog);
        }
        let catalog = match views::catalog(&self.reader, head, view).await {
            // The head may be old enough to name a blob that has been swept.
            Err(StoreError::Damaged(_)) => self.reader.catalog(view).await,
            catalog => catalog.map_err(Error::from),
        };
        let catalog = catalog.map_err(|error| CatalogError::Unavailable(error.into()))?;
        let catalog = Arc::new(catalog.ok_or(CatalogError::NotFound)?);
        lock(&self.other_views).put(view.clone(), (head.revision, catalog.clone()));
        Ok(catalog)
    }
}

#[async_trait]
impl CatalogSource for Catalogs {
    async fn catalog(&self, view: &View) -> Result<Arc<Catalog>, CatalogError> {
        let snapshot = self.snapshot().await?;
        match view {
            View::Published => Ok(snapshot.published.clone()),
            // Boxed, so that the common case does not carry its size.
            other => Box::pin(self.0.other_view(&snapshot.head, other)).await,
        }
    }

    async fn widget_body(&self, id: &BodyId) -> Result<Arc<Value>, CatalogError> {
        if let Some((body, _)) = lock(&self.0.widgets).bodies.get(id) {
            return Ok(body.clone());
        }
        let found = self.0.reader.sized_widget_body(id).await;
        let found = found.map_err(|error| CatalogError::Unavailable(error.into()))?;
        let (body, bytes) = found.ok_or(CatalogError::NotFound)?;
        let (body, mut widgets) = (Arc::new(body), lock(&self.0.widgets));
        let replaced = widgets.bodies.put(id.clone(), (body.clone(), bytes));
        widgets.bytes += if replaced.is_some() { 0 } else { bytes };
        while widgets.bytes > MAX_WIDGET_BYTES
            && let Some((_, (_, bytes))) = widgets.bodies.pop_lru()
        {
            widgets.bytes -= bytes;
        }
        Ok(body)
    }

    fn refreshed_at(&self) -> Option<Timestamp> {
        self.0.snapshot.load().as_ref()?.head.refreshed_at
    }
}
