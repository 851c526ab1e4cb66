//! Reads several partitions of calls as one list, newest first, without reading far ahead.

use std::collections::VecDeque;

use futures_util::future::try_join_all;

use super::{CallKey, keys};
use portico_store::{
    Index, Store, StoreError,
    item::{self, Item, text},
};

const SMALLEST_PAGE: usize = 10;
const LARGEST_PAGE: usize = 1001;

/// A range of one partition, of the table or of an index.
pub(super) struct Source {
    index: Option<Index>,
    partition: String,
    oldest: CallKey,
    /// Where reading goes on; `None` at the end.
    newest: Option<CallKey>,
    page_size: usize,
    buffer: VecDeque<(CallKey, Item)>,
}

impl Source {
    pub(super) fn new(index: Option<Index>, partition: String, range: (CallKey, CallKey)) -> Self {
        let (oldest, newest) = range;
        let newest = Some(newest).filter(|newest| *newest >= oldest);
        Self { index, partition, oldest, newest, page_size: 0, buffer: VecDeque::new() }
    }

    /// Reads until there is an item to look at or none is left: a page may be empty.
    async fn fill(&mut self, store: &Store) -> Result<(), StoreError> {
        while let Some(newest) = self.newest.filter(|_| self.buffer.is_empty()) {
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
                    .expression_attribute_values(":oldest", text(self.oldest.to_string()))
                    .expression_attribute_values(":newest", text(newest.to_string()))
                    .scan_index_forward(false)
                    .limit(self.page_size as i32)
                    .send()
            });
            let reply = reply.await?;
            let last = reply.last_evaluated_key.as_ref().map(key_of).transpose()?;
            self.newest = last.and_then(CallKey::previous).filter(|next| *next >= self.oldest);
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
}

impl<'a> Merge<'a> {
    /// Each source starts with twice its share of what is `wanted`, and busy ones then read more.
    pub(super) async fn start(
        store: &'a Store,
        mut sources: Vec<Source>,
        wanted: usize,
    ) -> Result<Self, StoreError> {
        let share = (2 * wanted / sources.len().max(1)).max(SMALLEST_PAGE);
        // One more than is wanted shows whether there is a next page.
        let page_size = share.min(wanted + 1).min(LARGEST_PAGE);
        sources.iter_mut().for_each(|source| source.page_size = page_size);
        try_join_all(sources.iter_mut().map(|source| source.fill(store))).await?;
        Ok(Self { store, sources })
    }

    pub(super) async fn next(&mut self) -> Result<Option<(CallKey, Item)>, StoreError> {
        for source in &mut self.sources {
            source.fill(self.store).await?;
        }
        let newest =
            self.sources.iter_mut().max_by_key(|source| source.buffer.front().map(|(key, _)| *key));
        Ok(newest.and_then(|source| source.buffer.pop_front()))
    }

    pub(super) fn is_done(&self) -> bool {
        self.sources.iter().all(|source| source.buffer.is_empty() && source.newest.is_none())
    }
}
