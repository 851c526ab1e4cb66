//! Rollups as they are stored. A call adds only to its minute, and a refresh later moves the
//! minutes of each past hour into one item. Until then, that hour is the sum of its minutes.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::types::{Delete, Put, TransactWriteItem};
use futures_util::{TryStreamExt, stream};
use jiff::Timestamp;
use portico_protocol::VerticalId;
use portico_store::{
    EXPIRES, Store, StoreError,
    item::{self, FORMAT_ATTRIBUTE, Item, number, text},
};
use uuid::Uuid;

use super::{Period, Shard, Tally, keys, shard::shards, tally::Counts};

/// In format 1 a call was added both to its minute and to its hour.
pub(super) const ROLLUP_FORMAT: u64 = 2;
/// Names an item's last addition.
const TOKEN: &str = "tok";
/// Minutes are shown for an hour.
const SHOWN_FOR: i64 = 3600;
/// How far one machine's clock may be from another's.
const SKEW: i64 = 300;
const PARALLEL_SHARDS: usize = 8;

/// One shard's counts for one period.
#[derive(Clone, Debug)]
pub struct Rollup {
    /// `None` for the calls of unknown tools.
    pub vertical: Option<VerticalId>,
    /// In epoch seconds.
    pub start: i64,
    pub tally: Tally,
}

/// One item. A period may have several, since calls can be added to it at any later time.
struct Stored {
    start: i64,
    format: u64,
    expires: u64,
    item: Item,
}

impl Stored {
    fn hour(&self) -> i64 {
        Period::Hour.round_down(self.start)
    }

    fn add_to(&self, counts: &mut Counts) {
        let others =
            self.item.iter().filter(|(name, _)| *name != FORMAT_ATTRIBUTE && *name != EXPIRES);
        for (name, value) in others {
            if let Some(count) = value.as_n().ok().and_then(|it| it.parse::<i64>().ok()) {
                *counts.entry(name.clone()).or_default() += count;
            }
        }
    }
}

/// The periods that start at or after `since`, in epoch seconds, oldest first.
pub(super) async fn read(
    store: &Store,
    shard: &Shard,
    period: Period,
    since: i64,
) -> Result<Vec<Rollup>, StoreError> {
    let items = match period {
        Period::Minute => query(store, shard, period, (since, keys::END_OF_TIME), false).await?,
        Period::Hour => hours_and_their_minutes(store, shard, since).await?,
    };
    let mut periods = BTreeMap::<i64, Counts>::new();
    for stored in items {
        let start = if period == Period::Hour { stored.hour() } else { stored.start };
        stored.add_to(periods.entry(start).or_default());
    }
    let vertical = Some(&shard.vertical).filter(|name| !name.is_empty());
    let rollups = periods.into_iter().filter(|(_, counts)| counts.values().any(|count| *count > 0));
    let rollup =
        |(start, counts)| Rollup { vertical: vertical.cloned(), start, tally: Tally::of(&counts) };
    Ok(rollups.map(rollup).collect())
}

async fn hours_and_their_minutes(
    store: &Store,
    shard: &Shard,
    since: i64,
) -> Result<Vec<Stored>, StoreError> {
    let movable = first_hour_shown(Timestamp::now().as_second());
    loop {
        let mut items = minutes(store, shard, (since, keys::END_OF_TIME)).await?;
        let old = items.iter().filter(|minute| minute.start < movable).count();
        items.extend(query(store, shard, Period::Hour, (since, keys::END_OF_TIME), true).await?);
        // A minute that was moved between the two reads would count twice.
        if old == 0 || minutes(store, shard, (since, movable)).await?.len() >= old {
            return Ok(items);
        }
    }
}

/// Moves the minutes that are no longer shown into their hours. Any number of callers may, at any
/// time: a minute goes only in the transaction that stores its counts, and only if it is unchanged.
pub async fn close_hours(store: &Store) -> Result<(), StoreError> {
    let until = first_hour_shown(Timestamp::now().as_second() - SKEW);
    let shards = stream::iter(shards(store, |_| true).await?.into_iter().map(Ok));
    let close = |shard: Shard| async move {
        let minutes = minutes(store, &shard, (0, until)).await?;
        for hour in minutes.chunk_by(|one, other| one.hour() == other.hour()) {
            close_hour(store, &shard, hour).await?;
        }
        Ok(())
    };
    shards.try_for_each_concurrent(PARALLEL_SHARDS, close).await
}

async fn close_hour(store: &Store, shard: &Shard, minutes: &[Stored]) -> Result<(), StoreError> {
    let table = &store.table_names().telemetry;
    let (mut counts, mut expires, mut writes) = (Counts::new(), 0, Vec::new());
    for minute in minutes {
        minute.add_to(&mut counts);
        expires = minute.expires.max(expires);
        let delete = Delete::builder()
            .table_name(table)
            .set_key(Some(keys::minute(shard, minute.start).into()))
            .condition_expression("tok = :tok")
            .expression_attribute_values(":tok", text(item::text_at(&minute.item, TOKEN)?));
        writes.push(TransactWriteItem::builder().delete(delete.build()?).build());
    }
    let mut hour = Item::from(keys::hour(shard, minutes[0].hour(), Uuid::now_v7()));
    hour.extend(counts.into_iter().map(|(name, count)| (name, number(count))));
    hour.extend([
        (FORMAT_ATTRIBUTE.into(), number(ROLLUP_FORMAT)),
        (EXPIRES.into(), number(expires)),
    ]);
    let put = Put::builder().table_name(table).set_item(Some(hour));
    writes.push(TransactWriteItem::builder().put(put.build()?).build());
    let written = store.send(|client| {
        client.transact_write_items().set_transact_items(Some(writes.clone())).send()
    });
    match written.await.map_err(StoreError::from) {
        Ok(_) | Err(StoreError::Conflict) => Ok(()),
        Err(error) => Err(error),
    }
}

fn first_hour_shown(now: i64) -> i64 {
    Period::Hour.round_down(now - SHOWN_FOR)
}

/// Those that are in no hour yet.
async fn minutes(
    store: &Store,
    shard: &Shard,
    range: (i64, i64),
) -> Result<Vec<Stored>, StoreError> {
    let mut minutes = query(store, shard, Period::Minute, range, true).await?;
    minutes.retain(|minute| minute.format >= ROLLUP_FORMAT);
    Ok(minutes)
}

/// The items that start from `since` on and before `until`, and have not expired.
async fn query(
    store: &Store,
    shard: &Shard,
    period: Period,
    (since, until): (i64, i64),
    is_consistent: bool,
) -> Result<Vec<Stored>, StoreError> {
    let items = store.query_all(|client| {
        client
            .query()
            .table_name(&store.table_names().telemetry)
            .key_condition_expression("pk = :pk AND sk BETWEEN :first AND :last")
            .expression_attribute_values(":pk", text(keys::rollups(shard, period)))
            .expression_attribute_values(":first", text(keys::rollup_start(since)))
            .expression_attribute_values(":last", text(keys::rollup_start(until - 1)))
            .consistent_read(is_consistent)
    });
    let now = Timestamp::now().as_second().unsigned_abs();
    let stored = |item: Item| {
        let format = item::format_up_to(&item, ROLLUP_FORMAT)?;
        let start = keys::read_rollup_start(item::text_at(&item, keys::SK)?);
        let start = start.ok_or_else(|| item::damaged(&item, keys::SK))?;
        Ok(Stored { start, format, expires: item::number_at(&item, EXPIRES)?, item })
    };
    let mut all = items.await?.into_iter().map(stored).collect::<Result<Vec<_>, StoreError>>()?;
    // DynamoDB keeps expired items readable for days.
    all.retain(|stored| stored.expires > now);
    Ok(all)
}
