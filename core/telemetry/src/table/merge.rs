//! Reads several partitions of calls as one list, without reading far ahead.

use std::collections::VecDeque;

use futures_util::future::try_join_all;

use super::{CallKey, keys};
use portico_store::{
    Index, Store, StoreError,
    item::{self, Item, text},
};

const SMALLEST_PAGE: usize = 10;
const LARGEST_PAGE: usize = 1001;

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Order {
    NewestFirst,
    OldestFirst,
}

/// A range of one partition, of the table or of an index.
pub(super) struct Source {
    index: Option<Index>,
    partition: String,
    /// The oldest and the newest key that are still to be read.
    unread: Option<(CallKey, CallKey)>,
    page_size: usize,
    buffer: VecDeque<(CallKey, Item)>,
}

impl Source {
    pub(super) fn new(index: Option<Index>, partition: String, range: (CallKey, CallKey)) -> Self {
        let unread = Some(range).filter(|(oldest, newest)| oldest <= newest);
        Self { index, partition, unread, page_size: 0, buffer: VecDeque::new() }
    }

    /// Reads until there is an item to look at or none is left: a page may be empty.
    async fn fill(&mut self, store: &Store, order: Order) -> Result<(), StoreError> {
        while let Some((oldest, newest)) = self.unread.filter(|_| self.buffer.is_empty()) {
            let reply = store.send(|client| {
                client
                    .query()
                    .table_name(&store.table_names().telemetry)
                    .set_index_name(self.index.map(|index| index.name.into()))
                    .key_condition_expression("#pk = :pk AND sk BETWEEN :oldest AND :newest")
                    .expression_attribute_names(
                        "#pk",
                        self.index.map_or(keys::PK, |index| index.partition_key),
                    )
                    .expression_attribute_values(":pk", text(&self.partition))
                    .expression_attribute_values(":oldest", text(oldest.to_string()))
                    .expression_attribute_values(":newest", text(newest.to_string()))
                    .scan_index_forward(order == Order::OldestFirst)
                    .limit(self.page_size as i32)
                    .send()
            });
            let reply = reply.await?;
            let last = reply.last_evaluated_key.as_ref().map(key_of).transpose()?;
            let rest = last.and_then(|last| match order {
                Order::NewestFirst => Some((oldest, last.previous()?)),
                Order::OldestFirst => Some((last.following()?, newest)),
            });
            self.unread = rest.filter(|(oldest, newest)| oldest <= newest);
            self.page_size = (self.page_size * 2).min(LARGEST_PAGE);
            for item in reply.items.unwrap_or_default() {
                self.buffer.push_back((key_of(&item)?, item));
            }
        }
        Ok(())
    }
}

fn key_of(item: &Item) -> Result<CallKey, StoreError> {
    item::text_at(item, keys::SK)?.parse().map_err(|_| item::damaged(item, keys::SK))
}

pub(super) struct Merge<'a> {
    store: &'a Store,
    sources: Vec<Source>,
    order: Order,
}

impl<'a> Merge<'a> {
    /// Each source starts with twice its share of what is `wanted`, and busy ones then read more.
    pub(super) async fn start(
        store: &'a Store,
        mut sources: Vec<Source>,
        order: Order,
        wanted: usize,
    ) -> Result<Self, StoreError> {
        let share = (2 * wanted / sources.len().max(1)).max(SMALLEST_PAGE);
        // One more than is wanted shows whether there is a next page.
        let page_size = share.min(wanted + 1).min(LARGEST_PAGE);
        sources.iter_mut().for_each(|source| source.page_size = page_size);
        try_join_all(sources.iter_mut().map(|source| source.fill(store, order))).await?;
        Ok(Self { store, sources, order })
    }

    pub(super) async fn next(&mut self) -> Result<Option<(CallKey, Item)>, StoreError> {
        for source in self.sources.iter_mut().filter(|source| source.buffer.is_empty()) {
            source.fill(self.store, self.order).await?;
        }
        let heads = self.sources.iter_mut().filter_map(|it| Some((it.buffer.front()?.0, it)));
        let first = match self.order {
            Order::NewestFirst => heads.max_by_key(|(key, _)| *key),
            Order::OldestFirst => heads.min_by_key(|(key, _)| *key),
        };
        Ok(first.and_then(|(_, source)| source.buffer.pop_front()))
    }

    pub(super) fn is_done(&self) -> bool {
        self.sources.iter().all(|source| source.buffer.is_empty() && source.unread.is_none())
    }
}
