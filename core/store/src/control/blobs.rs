//! Documents of any size, named by their content: gzipped, and cut to fit DynamoDB's items.

use std::{
    collections::{HashMap, HashSet},
    io::{Read, Write},
    time::Duration,
};

use aws_sdk_dynamodb::{
    primitives::Blob,
    types::{AttributeValue, KeysAndAttributes, PutRequest, WriteRequest},
};
use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::{
    Store, StoreError,
    item::{self, Item, number},
    keys::{self, Key},
};

const DATA: &str = "data";
const CHUNKS: &str = "chunks";

/// An item holds at most 400 KB.
const CHUNK_BYTES: usize = 300_000;
/// DynamoDB's limits for one batch.
const KEYS_PER_READ: usize = 100;
const ITEMS_PER_WRITE: usize = 25;
const BATCHES_AT_ONCE: usize = 4;
/// How often in a row a throttled batch may make no headway.
const MAX_STALLS: u32 = 6;

impl Store {
    /// Writing a blob again is harmless, and completes one that a dead writer left half done.
    pub async fn put_blobs(&self, blobs: &HashMap<String, Vec<u8>>) -> Result<(), StoreError> {
        let mut writes = Vec::new();
        for (id, content) in blobs {
            let packed = gzip(content);
            let chunks = packed.chunks(CHUNK_BYTES);
            for (index, chunk) in (0..).zip(chunks.clone()) {
                let put = PutRequest::builder()
                    .set_item(Some(item::new(keys::blob_chunk(id, index))))
                    .item(CHUNKS, number(chunks.len()))
                    .item(DATA, AttributeValue::B(Blob::new(chunk)));
                writes.push(WriteRequest::builder().put_request(put.build()?).build());
            }
        }
        let batches: Vec<_> =
            writes.chunks(ITEMS_PER_WRITE).map(|batch| self.write_batch(batch.to_vec())).collect();
        stream::iter(batches).buffer_unordered(BATCHES_AT_ONCE).try_collect().await
    }

    /// Those of the blobs that exist. One round trip, and a second if any has several chunks.
    pub async fn blobs(&self, ids: &[&str]) -> Result<HashMap<String, Vec<u8>>, StoreError> {
        let mut items = self.read(ids.iter().map(|id| keys::blob_chunk(id, 0))).await?;
        let mut counts = HashMap::new();
        for id in ids {
            if let Some(first) = items.get(&keys::blob_chunk(id, 0)) {
                counts.insert(*id, item::number_at(first, CHUNKS)?);
            }
        }
        let mut rest = Vec::new();
        for (id, count) in &counts {
            rest.extend((1..*count).map(|index| keys::blob_chunk(id, index)));
        }
        items.extend(self.read(rest).await?);
        counts.into_iter().map(|(id, count)| Ok((id.into(), unpack(id, count, &items)?))).collect()
    }

    async fn read(
        &self,
        keys: impl IntoIterator<Item = Key>,
    ) -> Result<HashMap<Key, Item>, StoreError> {
        // A batch may not name a key twice.
        let keys: HashSet<_> = keys.into_iter().collect();
        let keys: Vec<_> = keys.into_iter().map(Item::from).collect();
        let batches: Vec<_> =
            keys.chunks(KEYS_PER_READ).map(|batch| self.read_batch(batch.to_vec())).collect();
        let items = stream::iter(batches).buffer_unordered(BATCHES_AT_ONCE).try_concat().await?;
        let keyed = |item: Item| {
            item::check_format(&item)?;
            let (pk, sk) = (item::text_at(&item, keys::PK)?, item::text_at(&item, keys::SK)?);
            Ok((Key { pk: pk.into(), sk: sk.into() }, item))
        };
        items.into_iter().map(keyed).collect()
    }

    async fn read_batch(&self, mut keys: Vec<Item>) -> Result<Vec<Item>, StoreError> {
        let table = &self.tables.control;
        let (mut items, mut pace) = (Vec::new(), Pace::default());
        while pace.next_try(keys.len()).await? {
            let wanted =
                KeysAndAttributes::builder().set_keys(Some(keys)).consistent_read(true).build()?;
            let reply = self
                .send(|client| client.batch_get_item().request_items(table, wanted.clone()).send())
                .await?;
            items.extend(reply.responses.into_iter().flatten().flat_map(|(_, found)| found));
            keys =
                reply.unprocessed_keys.into_iter().flatten().flat_map(|(_, it)| it.keys).collect();
        }
        Ok(items)
    }

    async fn write_batch(&self, mut writes: Vec<WriteRequest>) -> Result<(), StoreError> {
        let table = &self.tables.control;
        let mut pace = Pace::default();
        while pace.next_try(writes.len()).await? {
            let reply = self
                .send(|client| {
                    client.batch_write_item().request_items(table, writes.clone()).send()
                })
                .await?;
            writes = reply.unprocessed_items.into_iter().flatten().flat_map(|(_, it)| it).collect();
        }
        Ok(())
    }
}

/// Paces the tries at a batch, of which a throttled table takes only a part.
#[derive(Default)]
struct Pace {
    left_before: Option<usize>,
    stalls: u32,
}

impl Pace {
    /// Waits if it must. False when nothing is left to try.
    async fn next_try(&mut self, left: usize) -> Result<bool, StoreError> {
        if left == 0 {
            return Ok(false);
        }
        if let Some(before) = self.left_before.replace(left) {
            self.stalls = if left < before { 0 } else { self.stalls + 1 };
            if self.stalls > MAX_STALLS {
                return Err(StoreError::Unavailable("it keeps throttling a batch".into()));
            }
            tokio::time::sleep(Duration::from_millis(20 << self.stalls)).await;
        }
        Ok(true)
    }
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).and_then(|()| encoder.finish()).expect("writing to memory succeeds")
}

/// gzip's checksum finds a chunk that is damaged or belongs elsewhere.
fn unpack(id: &str, chunks: u64, items: &HashMap<Key, Item>) -> Result<Vec<u8>, StoreError> {
    let mut packed = Vec::new();
    for index in 0..chunks {
        let chunk = items.get(&keys::blob_chunk(id, index));
        let data = chunk.and_then(|chunk| chunk.get(DATA)?.as_b().ok());
        let missing = || StoreError::Damaged(format!("blob {id} lacks chunk {index}"));
        packed.extend_from_slice(data.ok_or_else(missing)?.as_ref());
    }
    let mut content = Vec::with_capacity(packed.len() * 4);
    match GzDecoder::new(packed.as_slice()).read_to_end(&mut content) {
        Ok(_) => Ok(content),
        Err(error) => Err(StoreError::Damaged(format!("blob {id} cannot be unpacked: {error}"))),
    }
}
