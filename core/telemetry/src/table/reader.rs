//! Reads calls and rollups. No read scans, and none grows with the number of stored calls.

use futures_util::future::try_join_all;
use jiff::Timestamp;
use portico_protocol::{Access, CallStatus, VerticalId};
use serde::{Deserialize, Serialize};

use super::{
    CallKey, CallRecord, Period, Shard, Tally, keys,
    merge::{Merge, Source},
    shard::shards,
    writer::RECORD,
};
use portico_store::{
    BY_CONVERSATION, BY_FAILURE, BY_REQUEST, EXPIRES, Store, StoreError,
    item::{self, Item, text},
};

/// A page ends after looking at this many calls, even if few of them passed its filters.
const MOST_EXAMINED: usize = 5000;

/// Which calls to list. Every field that is set must match.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CallQuery {
    pub limit: usize,
    /// The `next` of the page before.
    pub cursor: Option<CallKey>,
    pub id: Option<String>,
    /// Inclusive, like `until`.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub vertical: Option<VerticalId>,
    pub tool: Option<String>,
    pub status: Option<CallStatus>,
    pub conversation: Option<String>,
}

impl Default for CallQuery {
    fn default() -> Self {
        Self {
            limit: 50,
            cursor: None,
            id: None,
            since: None,
            until: None,
            vertical: None,
            tool: None,
            status: None,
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
        (self.since.map_or(CallKey::MIN, CallKey::first_at), until.min(cursor))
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
}

/// One shard's counts for one period.
#[derive(Clone, Debug)]
pub struct Rollup {
    /// `None` for the calls of unknown tools.
    pub vertical: Option<VerticalId>,
    /// In epoch seconds.
    pub start: i64,
    pub tally: Tally,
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
        let mut merge =
            Merge::start(&self.store, self.sources(access, query).await?, limit).await?;
        let now = Timestamp::now();
        let mut page = CallPage::default();
        for _ in 0..MOST_EXAMINED {
            let Some((key, item)) = merge.next().await? else { break };
            page.next = Some(key);
            if is_live(&item, now)? {
                let call: CallRecord = serde_json::from_str(item::text_at(&item, RECORD)?)
                    .map_err(|_| item::damaged(&item, RECORD))?;
                if access.covers(call.vertical.as_deref().unwrap_or_default())
                    && query.admits(&call)
                {
                    page.calls.push(call);
                }
            }
            if page.calls.len() == limit {
                break;
            }
        }
        page.next = page.next.filter(|_| !merge.is_done());
        Ok(page)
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
        let source = |shard| match query.status {
            None | Some(CallStatus::Ok) => table(shard, range),
            Some(status) => Source::new(Some(BY_FAILURE), keys::failures(shard, status), range),
        };
        Ok(shards().await?.iter().map(source).collect())
    }

    /// The rollups of the periods that start at or after `since`, in epoch seconds.
    pub async fn rollups(
        &self,
        access: &Access,
        period: Period,
        since: i64,
    ) -> Result<Vec<Rollup>, StoreError> {
        let shards = shards(&self.store, |vertical| access.covers(vertical)).await?;
        let reads = shards.iter().map(|shard| self.rollups_of(shard, period, since));
        Ok(try_join_all(reads).await?.concat())
    }

    async fn rollups_of(
        &self,
        shard: &Shard,
        period: Period,
        since: i64,
    ) -> Result<Vec<Rollup>, StoreError> {
        let first = keys::rollup(shard, period, since);
        let items = self.store.query_all(|client| {
            client
                .query()
                .table_name(&self.store.table_names().telemetry)
                .key_condition_expression("pk = :pk AND sk >= :since")
                .expression_attribute_values(":pk", text(&first.pk))
                .expression_attribute_values(":since", text(&first.sk))
        });
        let now = Timestamp::now();
        let mut rollups = Vec::new();
        for item in items.await? {
            if is_live(&item, now)? {
                let start = item::text_at(&item, keys::SK)?.parse();
                rollups.push(Rollup {
                    vertical: Some(shard.vertical.clone()).filter(|name| !name.is_empty()),
                    start: start.map_err(|_| item::damaged(&item, keys::SK))?,
                    tally: Tally::from_attributes(&item),
                });
            }
        }
        Ok(rollups)
    }
}

/// DynamoDB keeps expired items readable for days.
fn is_live(item: &Item, now: Timestamp) -> Result<bool, StoreError> {
    item::check_format(item)?;
    Ok(item::number_at(item, EXPIRES)? > now.as_second().unsigned_abs())
}
