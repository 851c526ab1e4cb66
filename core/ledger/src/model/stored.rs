//! Documents as blobs.

use std::{
    any::Any,
    collections::{HashMap, HashSet},
    ops::Deref,
    sync::Arc,
};

use portico_protocol::json;
use portico_store::StoreError;
use serde::{Serialize, de::DeserializeOwned};

/// A document and the name of its blob.
#[derive(Debug)]
pub(crate) struct Stored<T> {
    pub(crate) id: String,
    pub(crate) value: Arc<T>,
}

impl<T: PartialEq + Serialize> Stored<T> {
    /// Named as [`portico_releases::Contract::id`] names a release.
    pub(crate) fn new(value: T) -> Self {
        Self { id: json::content_hash(&value)[..16].into(), value: Arc::new(value) }
    }

    /// An equal value keeps its blob, even if its keys now come in another order.
    pub(crate) fn set(&mut self, value: T) {
        if *self.value != value {
            *self = Self::new(value);
        }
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

impl<T: Default + PartialEq + Serialize> Default for Stored<T> {
    fn default() -> Self {
        Self::new(T::default())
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

/// A blob that has been parsed, of whatever type.
pub(crate) type Document = Arc<dyn Any + Send + Sync>;

/// The blobs that a commit has to write, and each document that the ledger has afterwards.
#[derive(Default)]
pub(crate) struct NewBlobs<'a> {
    pub(crate) already_stored: HashSet<&'a str>,
    pub(crate) blobs: HashMap<String, Vec<u8>>,
    pub(crate) documents: HashMap<String, Document>,
}

impl NewBlobs<'_> {
    pub(crate) fn add<T: Any + Send + Serialize + Sync>(&mut self, stored: &Stored<T>) {
        self.add_as(&stored.id, &*stored.value);
        self.documents.insert(stored.id.clone(), stored.value.clone());
    }

    pub(crate) fn add_as(&mut self, id: &str, document: &impl Serialize) {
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
