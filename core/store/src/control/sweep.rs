//! What it takes to tell which blobs are still needed.

use super::DOCUMENT;
use crate::{
    Store, StoreError,
    item::{self, text},
    keys::{self, PK, SK},
};

/// One item of a blob.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Chunk {
    pub blob: String,
    pub number: u64,
}

impl Chunk {
    /// Well within a transaction's 100 items and 4 MB.
    pub const PER_SWAP: usize = 12;
}

impl Store {
    /// Every chunk in the table, without its data.
    pub async fn chunks(&self) -> Result<Vec<Chunk>, StoreError> {
        let (mut chunks, mut start) = (Vec::new(), None);
        loop {
            let page = self.send(|client| {
                let scan = client.scan().table_name(&self.tables.control);
                let keys = scan.projection_expression(format!("{PK}, {SK}"));
                keys.set_exclusive_start_key(start.clone()).send()
            });
            let page = page.await?;
            chunks.extend(page.items().iter().filter_map(|item| {
                let blob = item::text_at(item, PK).ok()?.strip_prefix(keys::BLOB)?;
                Some(Chunk {
                    blob: blob.into(),
                    number: item::text_at(item, SK).ok()?.parse().ok()?,
                })
            }));
            start = page.last_evaluated_key;
            if start.is_none() {
                return Ok(chunks);
            }
        }
    }

    /// The documents of the catalog versions from `first` on, as many as one page holds.
    pub async fn catalog_versions(&self, first: u64) -> Result<Vec<String>, StoreError> {
        let start = keys::catalog_version(first);
        let page = self.send(|client| {
            client
                .query()
                .table_name(&self.tables.control)
                .key_condition_expression(format!("{PK} = :pk AND {SK} >= :sk"))
                .expression_attribute_values(":pk", text(&start.pk))
                .expression_attribute_values(":sk", text(&start.sk))
                .consistent_read(true)
                .send()
        });
        page.await?.items().iter().map(|item| Ok(item::text_at(item, DOCUMENT)?.into())).collect()
    }
}
