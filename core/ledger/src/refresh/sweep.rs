//! Removing the blobs that nothing refers to.
//!
//! They are deleted in the transaction that moves the pointer. So a writer that has just stored one
//! of them again loses its own swap and starts over, and no lock or clock is needed.

use std::{collections::HashSet, time::Duration};

use portico_releases::Widget;
use portico_store::{Chunk, StoreError, Swap};
use serde::Deserialize;

use crate::{
    Reader,
    model::{Head, State, decode, encode, format_1},
};

/// A sweep reads the whole table, so the commits between two grow with it.
const FEWEST_COMMITS_BETWEEN: u64 = 10;
const KEPT_BLOBS_PER_COMMIT: u64 = 10;
const TIME_LIMIT: Duration = Duration::from_secs(15);
/// Every swap costs another writer its race, so they are given room.
const SWAPS_IN_A_ROW: u32 = 10;
const PAUSE: Duration = Duration::from_millis(500);
const READ_AT_ONCE: u16 = 100;

/// The part of a contract that refers to other blobs.
#[derive(Deserialize)]
struct Widgets {
    widgets: Vec<Widget>,
}

/// What `recent` names is kept too: instances serve it until they next read the pointer.
pub(super) async fn if_due(reader: &Reader, recent: &State) {
    if recent.head.revision < recent.head.sweep_at.max(FEWEST_COMMITS_BETWEEN) {
        return;
    }
    match tokio::time::timeout(TIME_LIMIT, sweep(reader, recent)).await {
        // Another writer came first, and the next refresh tries again.
        Ok(Ok(()) | Err(StoreError::Conflict)) => {}
        Ok(Err(error)) => tracing::warn!(%error, "unused blobs could not be removed"),
        Err(_) => tracing::warn!("there was no time to remove all unused blobs"),
    }
}

async fn sweep(reader: &Reader, recent: &State) -> Result<(), StoreError> {
    let state = reader.state().await?;
    if state.head.is_migrated {
        return Ok(());
    }
    let mut kept = kept_for_ever(reader).await?;
    kept.extend(state.blobs().chain(recent.blobs()).map(String::from));
    let mut unused = reader.backend().chunks().await?;
    unused.retain(|chunk| !kept.contains(&chunk.blob));

    let batches: Vec<_> = unused.chunks(Chunk::PER_SWAP).collect();
    let (last, others) = batches.split_last().map_or((&[][..], &[][..]), |(it, rest)| (*it, rest));
    let mut from = state.head.revision;
    for (index, batch) in (1..).zip(others) {
        delete(reader, from, &state.head, batch).await?;
        from += 1;
        if index % SWAPS_IN_A_ROW == 0 {
            tokio::time::sleep(PAUSE).await;
        }
    }
    let commits = FEWEST_COMMITS_BETWEEN.max(kept.len() as u64 / KEPT_BLOBS_PER_COMMIT);
    delete(reader, from, &Head { sweep_at: from + 1 + commits, ..state.head }, last).await
}

async fn delete(
    reader: &Reader,
    from: u64,
    head: &Head,
    chunks: &[Chunk],
) -> Result<(), StoreError> {
    let swap = Swap { from, document: encode(head), delete: chunks.to_vec(), ..Swap::default() };
    reader.backend().commit(Default::default(), swap).await
}

/// The audit trail, and every release that was ever published, with its widgets.
async fn kept_for_ever(reader: &Reader) -> Result<HashSet<String>, StoreError> {
    let (backend, mut kept) = (reader.backend(), HashSet::new());
    let mut next = 1;
    loop {
        let page = backend.catalog_versions(next).await?;
        if page.is_empty() {
            break;
        }
        next += page.len() as u64;
        for document in page {
            kept.extend(format_1::edition(&document)?.verticals.into_iter().map(|it| it.release.0));
        }
    }
    let releases: Vec<_> = kept.iter().cloned().collect();
    for ids in releases.chunks(READ_AT_ONCE.into()) {
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        for (id, bytes) in backend.blobs(&ids).await? {
            let Widgets { widgets } = decode(&format!("release {id}"), &bytes)?;
            kept.extend(widgets.into_iter().map(|widget| widget.body.0));
        }
    }
    let mut before = u64::MAX;
    loop {
        let page = backend.audit(before, READ_AT_ONCE).await?;
        let Some((oldest, _)) = page.last() else { return Ok(kept) };
        before = *oldest;
        kept.extend(page.into_iter().map(|(_, blob)| blob));
    }
}
