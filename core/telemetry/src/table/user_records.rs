//! One person's calls. No index leads to them, so every call is looked at: an index would cost a
//! write on each call, for a question that an operator asks now and then.

use std::cell::{Cell, RefCell};

use futures_util::{StreamExt, TryStreamExt, stream};
use portico_privacy::IdHasher;
use portico_store::{
    Store, StoreError,
    item::{self, Item, text},
};

use super::{CallRecord, Shard, keys, shard::shards, writer::RECORD};

const CALLS_A_PAGE: i32 = 2000;
const PARALLEL_SHARDS: usize = 8;
const PARALLEL_DELETES: usize = 8;

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Progress {
    pub examined: u64,
    pub found: u64,
    pub shards: usize,
    pub shards_done: usize,
}

/// The records of one user, with those that have expired and that DynamoDB still holds.
pub struct UserRecords {
    store: Store,
    /// `None` if nothing was ever recorded.
    hash: Option<String>,
}

impl UserRecords {
    /// By the host's id of the user, or by the hash that a record shows.
    pub async fn of(store: &Store, id: &str) -> Result<Self, StoreError> {
        let hash = if IdHasher::is_hash(id) {
            Some(id.to_ascii_lowercase())
        } else {
            store.existing_id_key().await?.map(|key| IdHasher::new(&key).hash(id))
        };
        Ok(Self { store: store.clone(), hash })
    }

    pub fn hash(&self) -> Option<&str> {
        self.hash.as_deref()
    }

    /// Newest first.
    pub async fn read(&self, report: impl Fn(Progress)) -> Result<Vec<CallRecord>, StoreError> {
        let calls = RefCell::new(Vec::new());
        let keep = async |_: &Shard, call| {
            calls.borrow_mut().push(call);
            Ok(())
        };
        self.search(keep, report).await?;
        let mut calls = calls.into_inner();
        calls.sort_by_key(|call| std::cmp::Reverse(call.key));
        Ok(calls)
    }

    /// Deletes each as it is found, so a run that is cut short keeps what it has done.
    pub async fn erase(&self, report: impl Fn(Progress)) -> Result<Progress, StoreError> {
        let delete = async |shard: &Shard, call: CallRecord| {
            let deleted = self.store.send(|client| {
                let request = client.delete_item().table_name(&self.store.table_names().telemetry);
                request.set_key(Some(keys::call(shard, call.key).into())).send()
            });
            Ok(deleted.await.map(drop)?)
        };
        self.search(delete, report).await
    }

    async fn search(
        &self,
        visit: impl AsyncFn(&Shard, CallRecord) -> Result<(), StoreError>,
        report: impl Fn(Progress),
    ) -> Result<Progress, StoreError> {
        let Some(hash) = &self.hash else { return Ok(Progress::default()) };
        let shards = shards(&self.store, |_| true).await?;
        let progress = Cell::new(Progress { shards: shards.len(), ..Progress::default() });
        let search_shard = async |shard| {
            let mut start = None;
            loop {
                let Page { calls, examined, next } = self.page(shard, hash, start).await?;
                let found = calls.len() as u64;
                let visits = stream::iter(calls).map(|call| visit(shard, call));
                visits.buffer_unordered(PARALLEL_DELETES).try_collect::<()>().await?;
                progress.update(|so_far| Progress {
                    examined: so_far.examined + examined,
                    found: so_far.found + found,
                    shards_done: so_far.shards_done + usize::from(next.is_none()),
                    ..so_far
                });
                report(progress.get());
                start = next;
                if start.is_none() {
                    return Ok::<_, StoreError>(());
                }
            }
        };
        stream::iter(&shards)
            .map(Ok)
            .try_for_each_concurrent(PARALLEL_SHARDS, search_shard)
            .await?;
        Ok(progress.get())
    }

    async fn page(
        &self,
        shard: &Shard,
        hash: &str,
        start: Option<Item>,
    ) -> Result<Page, StoreError> {
        let reply = self.store.send(|client| {
            client
                .query()
                .table_name(&self.store.table_names().telemetry)
                .key_condition_expression("pk = :pk")
                .filter_expression(format!("contains({RECORD}, :hash)"))
                .expression_attribute_values(":pk", text(keys::calls(shard)))
                .expression_attribute_values(":hash", text(hash))
                .consistent_read(true)
                .limit(CALLS_A_PAGE)
                .set_exclusive_start_key(start.clone())
                .send()
        });
        let reply = reply.await?;
        let mut calls = Vec::new();
        for item in reply.items() {
            item::check_format(item)?;
            let call: CallRecord = serde_json::from_str(item::text_at(item, RECORD)?)
                .map_err(|_| item::damaged(item, RECORD))?;
            // The hash may also stand in another's arguments, or be a conversation's.
            calls.extend(Some(call).filter(|call| call.user.as_deref() == Some(hash)));
        }
        let examined = reply.scanned_count.unsigned_abs().into();
        Ok(Page { calls, examined, next: reply.last_evaluated_key })
    }
}

struct Page {
    calls: Vec<CallRecord>,
    examined: u64,
    next: Option<Item>,
}
