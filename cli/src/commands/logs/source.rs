//! Recorded calls, from whichever target was named.

use portico_protocol::Access;
use portico_store::Store;
use portico_telemetry::{CallPage, CallQuery, CallRecord, Reader, Thresholds};

use crate::{
    globals::{Globals, Target},
    remote::Remote,
};

pub(crate) enum Calls {
    Store(Box<Reader>),
    Remote(Remote),
}

impl Calls {
    pub(crate) async fn open(globals: &Globals) -> anyhow::Result<Self> {
        let stored =
            |store: Option<&Store>| Self::Store(Reader::new(store, Thresholds::default()).into());
        Ok(match globals.target()? {
            Target::Remote(url) => Self::Remote(globals.remote(url)),
            // Reading leaves no folder behind.
            Target::Data(folder) if !folder.exists() => stored(None),
            _ => stored(Some(&globals.store().await?)),
        })
    }

    /// Up to `query.limit` calls, newest first, from as many pages as that takes.
    pub(crate) async fn newest(&self, query: &CallQuery) -> anyhow::Result<Vec<CallRecord>> {
        let (mut calls, mut rest) = (Vec::new(), query.clone());
        while calls.len() < query.limit {
            rest.limit = (query.limit - calls.len()).min(CallQuery::MAX_LIMIT);
            let page = self.page(&rest).await?;
            calls.extend(page.calls);
            rest.cursor = page.next;
            if page.next.is_none() {
                break;
            }
        }
        Ok(calls)
    }

    async fn page(&self, query: &CallQuery) -> anyhow::Result<CallPage> {
        match self {
            Self::Store(reader) => Ok(reader.calls(&Access::Reviewer, query).await?),
            Self::Remote(remote) => {
                let filters = serde_urlencoded::to_string(query)?;
                remote.get(&format!("/logs?{filters}")).await
            }
        }
    }
}
