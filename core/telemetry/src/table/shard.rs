//! Spreads each vertical's writes over partitions, and finds those again.

use std::{collections::BTreeMap, fmt};

use portico_protocol::VerticalId;

use super::{EncodedCall, keys};
use portico_store::{
    Store, StoreError,
    item::{self, text},
};

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Shard {
    /// Empty for the calls of unknown tools.
    pub(crate) vertical: VerticalId,
    pub(super) number: u16,
}

impl Shard {
    pub(super) fn of(call: &EncodedCall, count: u16) -> Self {
        Self { vertical: call.vertical.clone(), number: call.key.shard(count) }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.vertical, self.number)
    }
}

/// Every shard count that each vertical's calls were ever written with.
pub(super) async fn shard_counts(
    store: &Store,
) -> Result<BTreeMap<VerticalId, Vec<u16>>, StoreError> {
    let mut counts = BTreeMap::<_, Vec<_>>::new();
    let items = store
        .query_all(|client| {
            client
                .query()
                .table_name(&store.table_names().telemetry)
                .key_condition_expression("pk = :pk")
                .expression_attribute_values(":pk", text(keys::SHARD_COUNTS))
        })
        .await?;
    for item in items {
        item::check_format(&item)?;
        let (vertical, count) = keys::read_shard_count(item::text_at(&item, keys::SK)?)
            .ok_or_else(|| item::damaged(&item, keys::SK))?;
        counts.entry(vertical.into()).or_default().push(count);
    }
    Ok(counts)
}

pub(super) async fn shards(
    store: &Store,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Shard>, StoreError> {
    let counts = shard_counts(store).await?.into_iter();
    let shards = counts.filter(|(vertical, _)| wanted(vertical)).flat_map(|(vertical, counts)| {
        let most = counts.into_iter().max().unwrap_or(1);
        (0..most).map(move |number| Shard { vertical: vertical.clone(), number })
    });
    Ok(shards.collect())
}
