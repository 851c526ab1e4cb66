//! Writes calls. A call's key is fixed before its first attempt, so writing it twice is harmless.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use aws_sdk_dynamodb::types::{Put, PutRequest, TransactWriteItem, WriteRequest};
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use portico_protocol::{CallStatus, VerticalId};

use super::{EncodedCall, Rollups, Shard, keys, shard::shard_counts};
use portico_store::{
    BY_CONVERSATION, BY_FAILURE, BY_REQUEST, EXPIRES, Store, StoreError,
    item::{self, Item, number, text},
};

pub(super) const RECORD: &str = "r";
const PARALLEL_IMPORTS: usize = 16;

#[derive(Debug)]
pub struct CallWriter {
    pub(super) store: Store,
    pub(super) shards: u16,
    pub(super) retention: Duration,
    /// When each vertical's shard count was last made known to readers.
    announced: Mutex<HashMap<VerticalId, Instant>>,
}

impl CallWriter {
    /// The most calls that [`Self::put`] takes at once.
    pub const BATCH: usize = 25;

    pub fn new(store: Store, shards: u16, retention: Duration) -> Self {
        Self { store, shards: shards.max(1), retention, announced: Mutex::default() }
    }

    /// Writes one batch, and gives the positions of the calls that DynamoDB left unprocessed.
    pub async fn put(&self, calls: &[EncodedCall]) -> Result<Vec<usize>, StoreError> {
        self.announce(calls.iter().map(|call| &call.vertical).collect()).await?;
        if self.counts_as_it_puts() {
            return self.put_and_count(calls).await.map(|()| Vec::new());
        }
        let table = &self.store.table_names().telemetry;
        let request = |call| {
            let put = PutRequest::builder().set_item(Some(self.item(call))).build();
            WriteRequest::builder().put_request(put.expect("the item is set")).build()
        };
        let reply = self
            .store
            .send(|client| {
                let requests = calls.iter().map(request).collect();
                client.batch_write_item().request_items(table, requests).send()
            })
            .await?;
        let unprocessed: HashSet<&str> = (reply.unprocessed_items.iter())
            .flat_map(|tables| tables.values().flatten())
            .filter_map(|write| item::text_at(write.put_request()?.item(), keys::SK).ok())
            .collect();
        if unprocessed.is_empty() {
            return Ok(Vec::new());
        }
        let is_left = |index: &usize| unprocessed.contains(calls[*index].key.to_string().as_str());
        Ok((0..calls.len()).filter(is_left).collect())
    }

    /// Whether [`Self::put`] adds to the rollups in the same transaction, so that they agree with
    /// the calls wherever the process is killed. On AWS that would double the cost of each call, and
    /// instances would cancel one another's transactions on the rollup that they share.
    pub fn counts_as_it_puts(&self) -> bool {
        self.store.is_embedded()
    }

    async fn put_and_count(&self, calls: &[EncodedCall]) -> Result<(), StoreError> {
        let (mut rollups, mut writes) = (Rollups::default(), Vec::new());
        for call in calls {
            self.count_stored(&mut rollups, call);
            // If one of them is there, all are: this batch was written, and its reply was lost.
            let condition = writes.is_empty().then(|| "attribute_not_exists(pk)".into());
            let put = Put::builder()
                .table_name(&self.store.table_names().telemetry)
                .set_item(Some(self.item(call)))
                .set_condition_expression(condition);
            writes.push(TransactWriteItem::builder().put(put.build()?).build());
        }
        for update in self.updates(rollups)? {
            writes.push(TransactWriteItem::builder().update(update).build());
        }
        let written = self.store.send(|client| {
            // The embedded store takes `-` for no token, and would keep any other for ten minutes.
            let request = client.transact_write_items().client_request_token("-");
            request.set_transact_items(Some(writes.clone())).send()
        });
        match written.await.map_err(StoreError::from) {
            Ok(_) | Err(StoreError::Conflict) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Stores and counts those calls that the store lacks, and says how many that were.
    pub async fn put_missing(&self, calls: &[EncodedCall]) -> Result<usize, StoreError> {
        self.announce(calls.iter().map(|call| &call.vertical).collect()).await?;
        let counts = shard_counts(&self.store).await?;
        let puts = calls.iter().map(|call| {
            self.put_if_missing(call, counts.get(&call.vertical).map_or(&[], Vec::as_slice))
        });
        let outcomes: Vec<_> =
            stream::iter(puts.collect::<Vec<_>>()).buffered(PARALLEL_IMPORTS).collect().await;

        // What was stored is counted even if others failed: a second run would skip it.
        let mut rollups = Rollups::default();
        let added = calls.iter().zip(&outcomes).filter(|(_, outcome)| matches!(outcome, Ok(true)));
        added.for_each(|(call, _)| self.count_imported(&mut rollups, call));
        self.add_rollups(&mut rollups).await?;
        outcomes.into_iter().map(|outcome| outcome.map(usize::from)).sum()
    }

    async fn put_if_missing(&self, call: &EncodedCall, counts: &[u16]) -> Result<bool, StoreError> {
        let table = &self.store.table_names().telemetry;
        // Whoever recorded the call may have had another shard count.
        let own = Shard::of(call, self.shards);
        let others = counts.iter().map(|&count| Shard::of(call, count));
        for shard in others.filter(|shard| *shard != own).collect::<HashSet<_>>() {
            let found = self.store.send(|client| {
                let key = keys::call(&shard, call.key).into();
                client.get_item().table_name(table).set_key(Some(key)).consistent_read(true).send()
            });
            if found.await?.item.is_some() {
                return Ok(false);
            }
        }
        let put = self.store.send(|client| {
            let request = client.put_item().table_name(table).set_item(Some(self.item(call)));
            request.condition_expression("attribute_not_exists(pk)").send()
        });
        match put.await.map_err(StoreError::from) {
            Ok(_) => Ok(true),
            Err(StoreError::Conflict) => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub fn has_expired(&self, call: &EncodedCall) -> bool {
        self.expiry(call.key.time().as_second()) <= Timestamp::now().as_second()
    }

    pub(super) fn expiry(&self, start: i64) -> i64 {
        start.saturating_add_unsigned(self.retention.as_secs())
    }

    pub(super) async fn announce(
        &self,
        verticals: BTreeSet<&VerticalId>,
    ) -> Result<(), StoreError> {
        // A local store may be emptied at any time. On AWS thousands of instances share this key.
        let lasts = Duration::from_secs(if self.store.is_local() { 5 } else { 24 * 3600 });
        let announced = || self.announced.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = |vertical: &&VerticalId| {
            announced().get(*vertical).is_none_or(|when| when.elapsed() > lasts)
        };
        let due: Vec<_> = verticals.into_iter().filter(is_due).cloned().collect();
        stream::iter(due.into_iter().map(Ok))
            .try_for_each_concurrent(None, |vertical| async move {
                let put = self.store.send(|client| {
                    let item = item::new(keys::shard_count(&vertical, self.shards));
                    let request = client.put_item().table_name(&self.store.table_names().telemetry);
                    request.set_item(Some(item)).send()
                });
                put.await?;
                announced().insert(vertical, Instant::now());
                Ok(())
            })
            .await
    }

    fn item(&self, call: &EncodedCall) -> Item {
        let shard = Shard::of(call, self.shards);
        let mut item = item::new(keys::call(&shard, call.key));
        item.insert(EXPIRES.into(), number(self.expiry(call.key.time().as_second())));
        item.insert(RECORD.into(), text(&call.json));
        if let Some(conversation) = &call.conversation {
            item.insert(BY_CONVERSATION.partition_key.into(), text(conversation));
        }
        if let Some(id) = &call.request_id {
            item.insert(BY_REQUEST.partition_key.into(), text(id));
        }
        if call.status != CallStatus::Ok {
            item.insert(BY_FAILURE.partition_key.into(), text(keys::failures(&shard, call.status)));
        }
        item
    }
}
