//! The ledger's documents. The pointer holds a [`Head`], which names all the others by content.

use std::{
    collections::{HashMap, HashSet},
    ops::Deref,
    sync::Arc,
};

use indexmap::IndexMap;
use jiff::Timestamp;
use portico_protocol::{VerticalId, json};
use portico_releases::{CatalogVersion, ReleaseId};
use portico_store::StoreError;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::track::VerticalState;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Head {
    pub(crate) version: CatalogVersion,
    /// In the order in which they are listed.
    pub(crate) verticals: Vec<Entry>,
    #[serde(skip)]
    pub(crate) revision: u64,
    #[serde(skip)]
    pub(crate) refreshed_at: Option<Timestamp>,
}

/// The blobs of one [`VerticalState`]. They are apart so that a change writes only what it touches, and
/// the proxy reads only the first three.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Entry {
    pub(crate) id: VerticalId,
    pub(crate) release: Option<String>,
    pub(crate) controls: String,
    pub(crate) report: String,
    pub(crate) candidate: Option<String>,
    pub(crate) staging: Option<String>,
    pub(crate) notes: String,
}

impl Entry {
    pub(crate) fn served(&self) -> impl Iterator<Item = &str> {
        self.release.iter().chain([&self.controls, &self.report]).map(String::as_str)
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = &str> {
        let others = self.candidate.iter().chain(&self.staging).chain([&self.notes]);
        self.served().chain(others.map(String::as_str))
    }
}

/// A catalog version.
pub(crate) type Lineup = Vec<(VerticalId, ReleaseId)>;

impl Head {
    pub(crate) fn blobs(&self) -> impl Iterator<Item = &str> {
        self.verticals.iter().flat_map(Entry::blobs)
    }

    pub(crate) fn lineup(&self) -> Lineup {
        let release = |entry: &Entry| Some((entry.id.clone(), ReleaseId(entry.release.clone()?)));
        self.verticals.iter().filter_map(release).collect()
    }

    pub(crate) fn serves_the_same_as(&self, other: &Self) -> bool {
        fn served(head: &Head) -> impl Iterator<Item = &str> {
            head.verticals.iter().flat_map(|entry| entry.served().chain([entry.id.as_str()]))
        }
        self.version == other.version && served(self).eq(served(other))
    }
}

/// All that a [`Head`] names.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub(crate) head: Head,
    pub(crate) tracks: IndexMap<VerticalId, VerticalState>,
}

/// A document and the name of its blob.
#[derive(Debug)]
pub(crate) struct Stored<T> {
    pub(crate) id: String,
    pub(crate) value: Arc<T>,
}

impl<T: PartialEq + Serialize> Stored<T> {
    /// Named as [`portico_releases::Release::id`] names a release.
    pub(crate) fn new(value: T) -> Self {
        Self { id: json::content_hash(&value)[..16].into(), value: Arc::new(value) }
    }

    /// An equal value keeps its blob, even if its keys now come in another order.
    pub(crate) fn set(&mut self, value: T) {
        if *self.value != value {
            *self = Self::new(value);
        }
    }

    pub(crate) fn put_into(&self, blobs: &mut NewBlobs<'_>) {
        blobs.add(&self.id, &*self.value);
    }
}

impl<T: Clone + PartialEq + Serialize> Stored<T> {
    pub(crate) fn edit<R>(&mut self, edit: impl FnOnce(&mut T) -> R) -> R {
        let mut value = T::clone(&self.value);
        let result = edit(&mut value);
        self.set(value);
        result
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self { id: self.id.clone(), value: self.value.clone() }
    }
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// The blobs that a commit has to write.
pub(crate) struct NewBlobs<'a> {
    pub(crate) already_stored: HashSet<&'a str>,
    pub(crate) blobs: HashMap<String, Vec<u8>>,
}

impl NewBlobs<'_> {
    pub(crate) fn add(&mut self, id: &str, document: &impl Serialize) {
        if !self.already_stored.contains(id) {
            self.blobs.entry(id.into()).or_insert_with(|| json::to_bytes(document));
        }
    }
}

pub(crate) fn encode(document: &impl Serialize) -> String {
    serde_json::to_string(document).expect("documents have string keys and serialise infallibly")
}

pub(crate) fn decode<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, StoreError> {
    serde_json::from_slice(bytes).map_err(|error| StoreError::Damaged(format!("{name}: {error}")))
}
