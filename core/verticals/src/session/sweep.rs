//! Ending the sessions that are idle, and the least recently used of too many.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::{Session, SessionStore, SessionStoreError, Sessions, age};
use crate::http::{Link, Transport};

/// Each HTTP+SSE session is an open connection, and Lambda allows a process 1,024 files.
const MAX_STREAMS: usize = 200;
const PARALLEL_ENDINGS: usize = 16;

impl Sessions {
    /// Ends the probe's session too, and returns when the server has been told.
    pub(crate) async fn tidy(&self, link: &Link) {
        if self.is_per_caller() {
            let probe = self.own.session.lock().await.take();
            // A probe that is still at work ends it when it is done.
            if let Some(ending) = probe.and_then(Arc::into_inner).and_then(|it| it.end()) {
                let _ = ending.await;
            }
            self.sweep(link).await;
        }
    }

    /// Sweeps in the background after a tenth of the limit has been added, or half the idle time.
    pub(super) fn sweep_if_due(self: &Arc<Self>, link: &Arc<Link>) {
        let mut callers = self.callers();
        let is_due =
            callers.added * 10 >= self.most(link) || age(callers.swept) > self.settings.idle / 2;
        if is_due && self.is_per_caller() {
            (callers.added, callers.swept) = (0, Timestamp::now());
            let (sessions, link) = (self.clone(), link.clone());
            tokio::spawn(async move { sessions.sweep(&link).await });
        }
    }

    async fn sweep(&self, link: &Link) {
        self.forget_slots(link);
        if let Some(store) = self.store_for(link)
            && let Err(error) = self.sweep_store(&**store, link).await
        {
            tracing::warn!(%error, "idle sessions were not ended");
        }
    }

    /// A session that is not in the store ends with its slot.
    fn forget_slots(&self, link: &Link) {
        let slots = &mut self.callers().slots;
        let all = slots.iter().map(|(owner, (_, used))| (owner.clone(), *used)).collect();
        for owner in surplus(all, self.settings.idle, self.most(link)) {
            slots.remove(&owner);
        }
    }

    async fn sweep_store(
        &self,
        store: &dyn SessionStore,
        link: &Link,
    ) -> Result<(), SessionStoreError> {
        let all = store.list(&self.server).await?.into_iter().map(|it| (it.clone(), it.1.used));
        let stale = surplus(all.collect(), self.settings.idle, self.most(link));
        let mut endings = stream::iter(stale)
            .map(|(key, record)| async move {
                if store.remove(&key, &record).await?
                    && let Some(ending) =
                        Session::resumed(&link.channel, record).and_then(|it| it.end())
                {
                    let _ = ending.await;
                }
                Ok::<_, SessionStoreError>(())
            })
            .buffer_unordered(PARALLEL_ENDINGS);
        while let Some(ended) = endings.next().await {
            ended?;
        }
        Ok(())
    }

    fn most(&self, link: &Link) -> usize {
        match link.transport {
            Transport::EventStream => self.settings.most.min(MAX_STREAMS),
            _ => self.settings.most,
        }
    }
}

/// All but the `most` latest of those that were used within `idle`.
fn surplus<T>(mut all: Vec<(T, Timestamp)>, idle: Duration, most: usize) -> Vec<T> {
    all.sort_unstable_by_key(|(_, used)| Reverse(*used));
    let active = all.iter().take_while(|(_, used)| age(*used) < idle).count();
    if active > most {
        tracing::warn!(active, most, "sessions in use are ended; raise `limits.sessions`");
    }
    all.into_iter().skip(active.min(most)).map(|(it, _)| it).collect()
}
