//! Reads calls and rollups. No read scans, and none grows with the number of stored calls.

use futures_util::future::try_join_all;
use jiff::Timestamp;
use portico_protocol::{Access, CallStatus, VerticalId};
use serde::{Deserialize, Serialize};

use super::{
    CallKey, CallRecord, Period, Rollup, Shard, keys,
    merge::{Merge, Order, Source},
    rollups,
    shard::shards,
    writer::RECORD,
};
use portico_store::{
    BY_CONVERSATION, BY_FAILURE, BY_REQUEST, EXPIRES, Store, StoreError,
    item::{self, Item},
};

/// A page ends after looking at this many calls, even if few of them passed its filters.
const MOST_EXAMINED: usize = 5000;
/// How many blocked calls and previews are passed over for each call that health wants.
const PASSED_OVER: usize = 10;

/// Which calls to list. Every field that is set must match.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CallQuery {
    pub limit: usize,
    /// The `next` of the page before.
    pub cursor: Option<CallKey>,
    /// The `previous` of the page after: asks for the oldest calls that are newer than this.
    pub after: Option<CallKey>,
    pub id: Option<String>,
    /// Inclusive, like `until`.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub vertical: Option<VerticalId>,
    pub tool: Option<String>,
    pub status: Option<CallStatus>,
    /// An argument or result field that was refused.
    pub field: Option<String>,
    pub conversation: Option<String>,
}

impl Default for CallQuery {
    fn default() -> Self {
        Self {
            limit: 50,
            cursor: None,
            after: None,
            id: None,
            since: None,
            until: None,
            vertical: None,
            tool: None,
            status: None,
            field: None,
            conversation: None,
        }
    }
}

impl CallQuery {
    pub const MAX_LIMIT: usize = 1000;

    /// The oldest and the newest key that can match.
    fn range(&self) -> (CallKey, CallKey) {
        let until = self.until.map_or(CallKey::MAX, CallKey::last_at);
        let cursor = self.cursor.map_or(CallKey::MAX, |key| key.previous().unwrap_or(key));
        let after = self.after.map_or(CallKey::MIN, |key| key.following().unwrap_or(key));
        (self.since.map_or(CallKey::MIN, CallKey::first_at).max(after), until.min(cursor))
    }

    /// Asks for the oldest calls from `time` on.
    pub(crate) fn starting_at(self, time: Timestamp) -> Self {
        Self { after: CallKey::first_at(time).previous(), ..self }
    }

    fn source(&self, shard: &Shard) -> Source {
        match self.status {
            None | Some(CallStatus::Ok) => Source::new(None, keys::calls(shard), self.range()),
            Some(status) => {
                Source::new(Some(BY_FAILURE), keys::failures(shard, status), self.range())
            }
        }
    }

    fn covers(&self, access: &Access, vertical: &str) -> bool {
        access.covers(vertical) && self.vertical.as_deref().is_none_or(|only| only == vertical)
    }

    /// Whether a call passes the filters, wherever the cursor stands.
    pub fn admits(&self, call: &CallRecord) -> bool {
        (self.vertical.is_none() || self.vertical == call.vertical)
            && (self.conversation.is_none() || self.conversation == call.conversation)
            && self.id.as_ref().is_none_or(|id| *id == call.id)
            && self.tool.as_ref().is_none_or(|tool| *tool == call.tool)
            && self.status.is_none_or(|status| status == call.status)
            && self.field.as_ref().is_none_or(|it| call.refusals.iter().any(|one| one.field == *it))
            && self.since.is_none_or(|since| call.key >= CallKey::first_at(since))
            && self.until.is_none_or(|until| call.key <= CallKey::last_at(until))
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct CallPage {
    /// Newest first.
    pub calls: Vec<CallRecord>,
    /// Set while older calls may match. Under a rare filter, even an empty page can have one.
    pub next: Option<CallKey>,
    /// Likewise for newer calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<CallKey>,
}

/// The telemetry table without any way to write to it.
#[derive(Clone, Debug)]
pub struct CallReader {
    store: Store,
}

impl CallReader {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone() }
    }

    /// `None` until something was recorded.
    pub async fn id_key(&self) -> Result<Option<String>, StoreError> {
        self.store.existing_id_key().await
    }

    /// The query's ids must be as they are stored: hashed.
    pub async fn calls(&self, access: &Access, query: &CallQuery) -> Result<CallPage, StoreError> {
        let limit = query.limit.clamp(1, CallQuery::MAX_LIMIT);
        self.many_calls(access, &CallQuery { limit, ..query.clone() }).await
    }

    /// The same with no cap on `limit`.
    pub(crate) async fn many_calls(
        &self,
        access: &Access,
        query: &CallQuery,
    ) -> Result<CallPage, StoreError> {
        let is_covered =
            |call: &CallRecord| access.covers(call.vertical.as_deref().unwrap_or_default());
        let sources = self.sources(access, query).await?;
        self.page(sources, query, MOST_EXAMINED.max(query.limit), is_covered).await
    }

    /// Those calls in `shards` that count toward health.
    pub(crate) async fn routed_calls(
        &self,
        shards: &[Shard],
        query: &CallQuery,
    ) -> Result<Vec<CallRecord>, StoreError> {
        let sources = shards.iter().map(|shard| query.source(shard)).collect();
        let counts = |call: &CallRecord| !call.bypass && call.status != CallStatus::Blocked;
        Ok(self.page(sources, query, PASSED_OVER * query.limit, counts).await?.calls)
    }

    async fn page(
        &self,
        sources: Vec<Source>,
        query: &CallQuery,
        most_examined: usize,
        is_wanted: impl Fn(&CallRecord) -> bool,
    ) -> Result<CallPage, StoreError> {
        let order = if query.after.is_some() { Order::OldestFirst } else { Order::NewestFirst };
        let mut merge = Merge::start(&self.store, sources, order, query.limit).await?;
        let (now, mut calls, mut last) = (Timestamp::now(), Vec::new(), None);
        for _ in 0..most_examined {
            let Some((key, item)) = merge.next().await? else { break };
            last = Some(key);
            if is_live(&item, now)? {
                let call: CallRecord = serde_json::from_str(item::text_at(&item, RECORD)?)
                    .map_err(|_| item::damaged(&item, RECORD))?;
                if is_wanted(&call) && query.admits(&call) {
                    calls.push(call);
                }
            }
            if calls.len() == query.limit {
                break;
            }
        }
        let onward = last.filter(|_| !merge.is_done());
        let Some(after) = query.after else {
            let previous = query.cursor.and_then(CallKey::previous);
            return Ok(CallPage { calls, next: onward, previous });
        };
        calls.reverse();
        Ok(CallPage { calls, next: after.following(), previous: onward })
    }

    /// The narrowest partitions that hold every match.
    async fn sources(&self, access: &Access, query: &CallQuery) -> Result<Vec<Source>, StoreError> {
        let range = query.range();
        let shards = || shards(&self.store, |vertical| query.covers(access, vertical));
        let table = |shard: &Shard, range| Source::new(None, keys::calls(shard), range);
        if let Some(id) = &query.id {
            let mut sources = vec![Source::new(Some(BY_REQUEST), id.clone(), range)];
            if let Some((first, last)) = CallKey::range_of(id) {
                let range = (range.0.max(first), range.1.min(last));
                sources.extend(shards().await?.iter().map(|shard| table(shard, range)));
            }
            return Ok(sources);
        }
        if let Some(conversation) = &query.conversation {
            return Ok(vec![Source::new(Some(BY_CONVERSATION), conversation.clone(), range)]);
        }
        Ok(shards().await?.iter().map(|shard| query.source(shard)).collect())
    }

    pub async fn shards(&self, access: &Access) -> Result<Vec<Shard>, StoreError> {
        shards(&self.store, |vertical| access.covers(vertical)).await
    }

    /// The rollups of the periods that start at or after `since`, in epoch seconds.
    pub async fn rollups(
        &self,
        shards: &[Shard],
        period: Period,
        since: i64,
    ) -> Result<Vec<Rollup>, StoreError> {
        let reads = shards.iter().map(|shard| rollups::read(&self.store, shard, period, since));
        Ok(try_join_all(reads).await?.concat())
    }
}

/// DynamoDB keeps expired items readable for days.
fn is_live(item: &Item, now: Timestamp) -> Result<bool, StoreError> {
    item::check_format(item)?;
    Ok(item::number_at(item, EXPIRES)? > now.as_second().unsigned_abs())
}
