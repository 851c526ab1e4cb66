//! Counters that every instance adds to: rollups and rate counters.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::{ReturnValue, Update};
use futures_util::{StreamExt, stream::FuturesUnordered};
use uuid::Uuid;

use super::{CallWriter, EncodedCall, Period, Shard, Tally, keys};
use portico_store::{
    StoreError,
    item::{self, FORMAT, number, text},
};

/// Minutes are only shown for the last hour.
const MINUTES_KEPT_FOR: i64 = 3 * 3600;
const COUNTERS_KEPT_FOR: i64 = 3600;
const PARALLEL_UPDATES: usize = 16;
/// Keeps an update well within the 4 KB that an expression may have.
const COUNTS_IN_AN_UPDATE: usize = 200;

/// What an instance has counted and not yet added to the store.
#[derive(Debug, Default)]
pub struct Rollups {
    open: HashMap<Slot, Tally>,
    /// Sent at least once, so they must be sent again exactly as they are.
    sealed: Vec<Addition>,
}

impl Rollups {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.sealed.is_empty()
    }

    /// Takes over what `other` counted since it was last written.
    pub fn absorb(&mut self, other: &mut Self) {
        for (slot, tally) in other.open.drain() {
            *self.open.entry(slot).or_default() += &tally;
        }
    }

    fn update(&mut self, shard: Shard, call: &EncodedCall, update: impl Fn(&mut Tally)) {
        for period in [Period::Minute, Period::Hour] {
            let slot = Slot { shard: shard.clone(), period, start: period.start(call.key.time()) };
            update(self.open.entry(slot).or_default());
        }
    }

    fn seal(&mut self) {
        for (slot, tally) in self.open.drain() {
            self.sealed.extend(tally.attributes().chunks(COUNTS_IN_AN_UPDATE).map(|counts| {
                Addition { slot: slot.clone(), counts: counts.to_vec(), token: Uuid::now_v7() }
            }));
        }
    }
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Slot {
    shard: Shard,
    period: Period,
    start: i64,
}

#[derive(Clone, Debug)]
struct Addition {
    slot: Slot,
    counts: Vec<(String, u64)>,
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
        let Slot { shard, period, start } = &addition.slot;
        let expires = match period {
            Period::Minute => start + MINUTES_KEPT_FOR,
            Period::Hour => self.expiry(start + period.seconds()),
        };
        let terms: Vec<_> = (0..addition.counts.len()).map(|n| format!("#c{n} :c{n}")).collect();
        let expression = format!("SET fmt = :fmt, exp = :exp, tok = :tok ADD {}", terms.join(", "));
        let mut update = Update::builder()
            .table_name(&self.store.table_names().telemetry)
            .set_key(Some(keys::rollup(shard, *period, *start).into()))
            .update_expression(expression)
            .expression_attribute_values(":fmt", number(FORMAT))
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
