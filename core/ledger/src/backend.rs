//! Where a ledger's documents are kept.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::Timestamp;
use portico_store::{Chunk, LEDGER_FORMAT, Pointer, Store, StoreError, Swap};

/// Both kinds keep the same documents, so that everything above them is one code path.
pub(crate) enum Backend {
    Store(Store),
    /// With a store, it began as a copy of that, and reads there the blobs that it lacks.
    Memory(Mutex<Memory>, Option<Store>),
}

#[derive(Default)]
pub(crate) struct Memory {
    pointer: Option<Pointer>,
    blobs: HashMap<String, Vec<u8>>,
    versions: BTreeMap<u64, String>,
    audit: BTreeMap<u64, String>,
}

/// Every lock in this crate guards plain maps, which a panic cannot leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Backend {
    pub(crate) async fn copy_of(store: &Store) -> Result<Self, StoreError> {
        let memory = Memory { pointer: store.pointer().await?, ..Memory::default() };
        Ok(Self::Memory(memory.into(), Some(store.clone())))
    }

    pub(crate) async fn pointer(&self) -> Result<Option<Pointer>, StoreError> {
        match self {
            Self::Store(store) => store.pointer().await,
            Self::Memory(memory, _) => Ok(lock(memory).pointer.clone()),
        }
    }

    pub(crate) async fn blobs(&self, ids: &[&str]) -> Result<HashMap<String, Vec<u8>>, StoreError> {
        match self {
            Self::Store(store) => store.blobs(ids).await,
            Self::Memory(memory, original) => {
                let own = |id: &&str| Some((id.to_string(), lock(memory).blobs.get(*id)?.clone()));
                let mut found: HashMap<_, _> = ids.iter().filter_map(own).collect();
                if let Some(store) = original {
                    let missing = ids.iter().filter(|id| !found.contains_key(**id));
                    found.extend(store.blobs(&missing.copied().collect::<Vec<_>>()).await?);
                }
                Ok(found)
            }
        }
    }

    pub(crate) async fn catalog_version(&self, version: u64) -> Result<Option<String>, StoreError> {
        match self {
            Self::Store(store) => store.catalog_version(version).await,
            Self::Memory(memory, _) => Ok(lock(memory).versions.get(&version).cloned()),
        }
    }

    /// A page of them from `first` on. Empty at their end.
    pub(crate) async fn catalog_versions(&self, first: u64) -> Result<Vec<String>, StoreError> {
        match self {
            Self::Store(store) => store.catalog_versions(first).await,
            Self::Memory(memory, _) => {
                Ok(lock(memory).versions.range(first..).map(|(_, it)| it.clone()).collect())
            }
        }
    }

    pub(crate) async fn chunks(&self) -> Result<Vec<Chunk>, StoreError> {
        match self {
            Self::Store(store) => store.chunks().await,
            Self::Memory(memory, _) => {
                let whole = |blob: &String| Chunk { blob: blob.clone(), number: 0 };
                Ok(lock(memory).blobs.keys().map(whole).collect())
            }
        }
    }

    pub(crate) async fn audit(
        &self,
        before: u64,
        limit: u16,
    ) -> Result<Vec<(u64, String)>, StoreError> {
        match self {
            Self::Store(store) => store.audit(before, limit).await,
            Self::Memory(memory, _) => {
                let audit = &lock(memory).audit;
                let page = audit.range(..before).rev().take(limit.into());
                Ok(page.map(|(revision, document)| (*revision, document.clone())).collect())
            }
        }
    }

    /// The blobs go first, so that the pointer never names one that is missing.
    pub(crate) async fn commit(
        &self,
        blobs: HashMap<String, Vec<u8>>,
        swap: Swap,
    ) -> Result<(), StoreError> {
        match self {
            Self::Store(store) => {
                store.put_blobs(&blobs).await?;
                store.swap(swap).await
            }
            Self::Memory(memory, _) => lock(memory).commit(blobs, swap),
        }
    }

    pub(crate) async fn mark_refreshed(&self, at: Timestamp) -> Result<(), StoreError> {
        match self {
            Self::Store(store) => store.mark_refreshed(at).await,
            Self::Memory(memory, _) => {
                let mut memory = lock(memory);
                memory.pointer.as_mut().ok_or(StoreError::Conflict)?.refreshed_at = Some(at);
                Ok(())
            }
        }
    }
}

impl Memory {
    fn commit(&mut self, blobs: HashMap<String, Vec<u8>>, swap: Swap) -> Result<(), StoreError> {
        let current = self.pointer.as_ref();
        if current.map_or(0, |pointer| pointer.revision) != swap.from {
            return Err(StoreError::Conflict);
        }
        let (revision, refreshed_at) = (swap.from + 1, current.and_then(|it| it.refreshed_at));
        self.pointer = Some(Pointer {
            revision,
            format: LEDGER_FORMAT,
            document: swap.document,
            refreshed_at,
        });
        swap.delete.iter().for_each(|chunk| _ = self.blobs.remove(&chunk.blob));
        self.blobs.extend(blobs);
        self.versions.extend(swap.version);
        self.audit.extend(swap.audit.map(|document| (revision, document)));
        Ok(())
    }
}
