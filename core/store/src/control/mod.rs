//! The control table: immutable blobs, and one pointer that is moved by compare-and-swap.
//!
//! A writer stores its blobs first and swaps the pointer last, so one that dies midway leaves
//! nothing but unused blobs, for a later swap to delete. What the documents mean is the business of `portico-ledger`.

mod blobs;
mod id_key;
mod sweep;

use aws_sdk_dynamodb::types::{Delete, Put, TransactWriteItem, Update};
use jiff::Timestamp;
pub use sweep::Chunk;

use crate::{
    Store, StoreError,
    item::{self, FORMAT_ATTRIBUTE, Item, number, text},
    keys::{self, Key},
};

/// The format of the pointer, the catalog versions and the audit steps.
pub const LEDGER_FORMAT: u64 = 2;

const DOCUMENT: &str = "doc";
const REVISION: &str = "rev";
const REFRESHED_AT: &str = "refreshed";

#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    /// Counts the swaps, from 1.
    pub revision: u64,
    pub format: u64,
    pub document: String,
    pub refreshed_at: Option<Timestamp>,
}

/// One step from a revision of the pointer to the next, taken whole or not at all.
#[derive(Clone, Debug, Default)]
pub struct Swap {
    /// The revision that the writer read; 0 where it found no pointer.
    pub from: u64,
    pub document: String,
    /// The number and document of the catalog version that this step begins.
    pub version: Option<(u64, String)>,
    /// What the audit trail keeps for this step.
    pub audit: Option<String>,
    /// At most [`Chunk::PER_SWAP`]. A writer that counts on one of them has read an earlier
    /// revision, so it loses its own swap and stores its blobs again.
    pub delete: Vec<Chunk>,
}

impl Store {
    pub async fn pointer(&self) -> Result<Option<Pointer>, StoreError> {
        let Some(item) = self.control_item(keys::pointer()).await? else { return Ok(None) };
        Ok(Some(Pointer {
            revision: item::number_at(&item, REVISION)?,
            format: item::number_at(&item, FORMAT_ATTRIBUTE)?,
            document: item::text_at(&item, DOCUMENT)?.into(),
            refreshed_at: item::text_at(&item, REFRESHED_AT).ok().and_then(|at| at.parse().ok()),
        }))
    }

    /// Fails with [`StoreError::Conflict`] if the pointer has moved since it was read.
    pub async fn swap(&self, swap: Swap) -> Result<(), StoreError> {
        let revision = swap.from + 1;
        let update = Update::builder()
            .table_name(&self.tables.control)
            .set_key(Some(keys::pointer().into()))
            .update_expression(format!(
                "SET {REVISION} = :next, {DOCUMENT} = :document, {FORMAT_ATTRIBUTE} = :format"
            ))
            .expression_attribute_values(":next", number(revision))
            .expression_attribute_values(":document", text(swap.document))
            .expression_attribute_values(":format", number(LEDGER_FORMAT));
        let update = match swap.from {
            0 => update.condition_expression(format!("attribute_not_exists({REVISION})")),
            from => update
                .condition_expression(format!("{REVISION} = :from"))
                .expression_attribute_values(":from", number(from)),
        };
        let mut actions = vec![TransactWriteItem::builder().update(update.build()?).build()];

        let version = swap.version.map(|(number, text)| (keys::catalog_version(number), text));
        let audit = swap.audit.map(|text| (keys::audit(revision), text));
        for (key, document) in version.into_iter().chain(audit) {
            let put = Put::builder()
                .table_name(&self.tables.control)
                .set_item(Some(item::new(key)))
                .item(FORMAT_ATTRIBUTE, number(LEDGER_FORMAT))
                .item(DOCUMENT, text(document))
                .item(REVISION, number(revision));
            actions.push(TransactWriteItem::builder().put(put.build()?).build());
        }
        for chunk in swap.delete {
            let key = keys::blob_chunk(&chunk.blob, chunk.number);
            let delete =
                Delete::builder().table_name(&self.tables.control).set_key(Some(key.into()));
            actions.push(TransactWriteItem::builder().delete(delete.build()?).build());
        }
        self.send(|client| {
            client.transact_write_items().set_transact_items(Some(actions.clone())).send()
        })
        .await?;
        Ok(())
    }

    /// The only write of a refresh that finds nothing new.
    pub async fn mark_refreshed(&self, at: Timestamp) -> Result<(), StoreError> {
        self.send(|client| {
            client
                .update_item()
                .table_name(&self.tables.control)
                .set_key(Some(keys::pointer().into()))
                .update_expression(format!("SET {REFRESHED_AT} = :at"))
                .condition_expression(format!("attribute_exists({REVISION})"))
                .expression_attribute_values(":at", text(at.to_string()))
                .send()
        })
        .await?;
        Ok(())
    }

    pub async fn catalog_version(&self, version: u64) -> Result<Option<String>, StoreError> {
        let item = self.control_item(keys::catalog_version(version)).await?;
        item.map(|item| Ok(item::text_at(&item, DOCUMENT)?.into())).transpose()
    }

    /// A page of the audit trail below revision `before`, newest first. Empty at its end.
    pub async fn audit(&self, before: u64, limit: u16) -> Result<Vec<(u64, String)>, StoreError> {
        let end = keys::audit(before);
        let page = self
            .send(|client| {
                client
                    .query()
                    .table_name(&self.tables.control)
                    .key_condition_expression(format!("{} = :pk AND {} < :sk", keys::PK, keys::SK))
                    .expression_attribute_values(":pk", text(&end.pk))
                    .expression_attribute_values(":sk", text(&end.sk))
                    .scan_index_forward(false)
                    .consistent_read(true)
                    .limit(limit.into())
                    .send()
            })
            .await?;
        let read = |item: &Item| {
            item::format_up_to(item, LEDGER_FORMAT)?;
            Ok((item::number_at(item, REVISION)?, item::text_at(item, DOCUMENT)?.into()))
        };
        page.items().iter().map(read).collect()
    }

    async fn control_item(&self, key: Key) -> Result<Option<Item>, StoreError> {
        let found = self
            .send(|client| {
                client
                    .get_item()
                    .table_name(&self.tables.control)
                    .set_key(Some(key.clone().into()))
                    .consistent_read(true)
                    .send()
            })
            .await?;
        found.item.map(|item| item::format_up_to(&item, LEDGER_FORMAT).map(|_| item)).transpose()
    }
}
