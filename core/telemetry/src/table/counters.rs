//! Counters that every instance adds to: rollups and rate counters.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::{ReturnValue, Update};
use futures_util::{StreamExt, stream::FuturesUnordered};
use uuid::Uuid;

use super::{
    CallWriter, EncodedCall, Period, Shard, Tally, keys, rollups::ROLLUP_FORMAT, tally::Counts,
};
use portico_store::{
    StoreError,
    item::{self, FORMAT, number, text},
};

const COUNTERS_KEPT_FOR: i64 = 3600;
const PARALLEL_UPDATES: usize = 16;
/// Keeps an update well within the 4 KB that an expression may have.
const COUNTS_IN_AN_UPDATE: usize = 200;

/// What an instance has counted and not yet added to the store.
#[derive(Clone, Debug, Default)]
pub struct Rollups {
    open: HashMap<Slot, Tally>,
    taken_back: HashMap<Slot, Tally>,
    /// Sent at least once, so they must be sent again exactly as they are.
    sealed: Vec<Addition>,
}

impl Rollups {
    /// Takes over what `other` counted since it was last written.
    pub fn absorb(&mut self, other: &mut Self) {
        add_all(&mut self.open, other.open.drain());
        add_all(&mut self.taken_back, other.taken_back.drain());
    }

    /// Undoes what `counted` holds, whether or not that has been written.
    pub(crate) fn take_back(&mut self, counted: Self) {
        add_all(&mut self.taken_back, counted.open);
    }

    fn update(&mut self, shard: Shard, call: &EncodedCall, update: impl Fn(&mut Tally)) {
        let slot = Slot { shard, start: Period::Minute.start(call.key.time()) };
        update(self.open.entry(slot).or_default());
    }

    fn seal(&mut self) {
        let mut net: HashMap<Slot, Counts> =
            self.open.drain().map(|(slot, tally)| (slot, tally.counts())).collect();
        for (slot, tally) in self.taken_back.drain() {
            let counts = net.entry(slot).or_default();
            for (name, count) in tally.counts() {
                *counts.entry(name).or_default() -= count;
            }
        }
        for (slot, counts) in net {
            let counts: Vec<_> = counts.into_iter().filter(|(_, count)| *count != 0).collect();
            self.sealed.extend(counts.chunks(COUNTS_IN_AN_UPDATE).map(|counts| Addition {
                slot: slot.clone(),
                counts: counts.to_vec(),
                token: Uuid::now_v7(),
            }));
        }
    }
}

fn add_all(sum: &mut HashMap<Slot, Tally>, more: impl IntoIterator<Item = (Slot, Tally)>) {
    for (slot, tally) in more {
        *sum.entry(slot).or_default() += &tally;
    }
}

/// One shard's minute.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Slot {
    shard: Shard,
    start: i64,
}

#[derive(Clone, Debug)]
struct Addition {
    slot: Slot,
    counts: Vec<(String, i64)>,
    /// The item remembers the last one, so a retry after a lost reply does not count twice.
    token: Uuid,
}

impl CallWriter {
    /// A preview or the bypass is a team's own test, and says nothing of what hosts get.
    pub fn count_stored(&self, rollups: &mut Rollups, call: &EncodedCall) {
        if !call.bypass {
            rollups.update(Shard::of(call, self.shards), call, |tally| tally.count_call(call));
        }
    }

    pub(super) fn count_imported(&self, rollups: &mut Rollups, call: &EncodedCall) {
        self.count_stored(rollups, call);
        rollups.update(Shard::of(call, self.shards), call, |tally| tally.imported += 1);
    }

    pub fn count_lost(&self, rollups: &mut Rollups, call: &EncodedCall) {
        rollups.update(Shard::of(call, self.shards), call, |tally| tally.lost += 1);
    }

    /// Empties `rollups` into the store. After an error or a cancellation it holds what is left.
    pub async fn add_rollups(&self, rollups: &mut Rollups) -> Result<(), StoreError> {
        loop {
            // New counts wait for the old ones, so an outage cannot grow the list without end.
            if rollups.sealed.is_empty() {
                rollups.seal();
            }
            let batch: Vec<_> = rollups.sealed.iter().take(PARALLEL_UPDATES).cloned().collect();
            if batch.is_empty() {
                return Ok(());
            }
            self.announce(batch.iter().map(|addition| &addition.slot.shard.vertical).collect())
                .await?;
            let mut updates: FuturesUnordered<_> = batch.iter().map(|one| self.add(one)).collect();
            let mut outcome = Ok(());
            while let Some(update) = updates.next().await {
                match update {
                    Ok(token) => rollups.sealed.retain(|addition| addition.token != token),
                    Err(error) => outcome = Err(error),
                }
            }
            outcome?;
        }
    }

    /// All of `rollups`, for a transaction.
    pub(super) fn updates(&self, mut rollups: Rollups) -> Result<Vec<Update>, StoreError> {
        rollups.seal();
        rollups.sealed.iter().map(|addition| self.update(addition)).collect()
    }

    fn update(&self, addition: &Addition) -> Result<Update, StoreError> {
        let Slot { shard, start } = &addition.slot;
        // With its hour, for which it stands until that is closed.
        let expires = self.expiry(Period::Hour.round_down(*start) + Period::Hour.seconds());
        let terms: Vec<_> = (0..addition.counts.len()).map(|n| format!("#c{n} :c{n}")).collect();
        let expression = format!("SET fmt = :fmt, exp = :exp, tok = :tok ADD {}", terms.join(", "));
        let mut update = Update::builder()
            .table_name(&self.store.table_names().telemetry)
            .set_key(Some(keys::minute(shard, *start).into()))
            .update_expression(expression)
            .expression_attribute_values(":fmt", number(ROLLUP_FORMAT))
            .expression_attribute_values(":exp", number(expires))
            .expression_attribute_values(":tok", text(addition.token.simple().to_string()));
        for (n, (name, count)) in addition.counts.iter().enumerate() {
            update = update
                .expression_attribute_names(format!("#c{n}"), name)
                .expression_attribute_values(format!(":c{n}"), number(count));
        }
        Ok(update.build()?)
    }

    async fn add(&self, addition: &Addition) -> Result<Uuid, StoreError> {
        let update = self.update(addition)?;
        let update = self.store.send(|client| {
            let update = update.clone();
            client
                .update_item()
                .table_name(update.table_name)
                .set_key(Some(update.key))
                .update_expression(update.update_expression)
                .condition_expression("attribute_not_exists(tok) OR tok <> :tok")
                .set_expression_attribute_names(update.expression_attribute_names)
                .set_expression_attribute_values(update.expression_attribute_values)
                .send()
        });
        match update.await.map_err(StoreError::from) {
            Ok(_) | Err(StoreError::Conflict) => Ok(addition.token),
            Err(error) => Err(error),
        }
    }

    /// Adds to a caller's count for one window, and gives the count of all instances.
    pub async fn add_to_rate_counter(
        &self,
        caller: &str,
        window_start: i64,
        calls: u64,
    ) -> Result<u64, StoreError> {
        let update = self.store.send(|client| {
            client
                .update_item()
                .table_name(&self.store.table_names().telemetry)
                .set_key(Some(keys::rate_counter(caller, window_start).into()))
                .update_expression("SET fmt = :fmt, exp = :exp ADD n :n")
                .expression_attribute_values(":fmt", number(FORMAT))
                .expression_attribute_values(":exp", number(window_start + COUNTERS_KEPT_FOR))
                .expression_attribute_values(":n", number(calls))
                .return_values(ReturnValue::AllNew)
                .send()
        });
        item::number_at(&update.await?.attributes.unwrap_or_default(), "n")
    }
}
