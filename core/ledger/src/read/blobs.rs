//! Blobs that have been fetched, and the documents in them.

use std::{
    any::Any,
    collections::HashMap,
    sync::{Arc, Mutex},
};

use portico_releases::{ReleaseId, ServedVertical};
use portico_store::StoreError;
use serde::de::DeserializeOwned;

use crate::{
    backend::lock,
    model::{Document, Entry, Stored, VerticalState, decode, format_1},
};

pub(crate) struct Blobs<'a> {
    /// Where each is kept once it is parsed.
    pub(super) cache: &'a Mutex<HashMap<String, Document>>,
    pub(super) parsed: HashMap<String, Document>,
    pub(super) raw: HashMap<String, Vec<u8>>,
}

impl Blobs<'_> {
    pub(crate) fn get<T>(&mut self, id: &str) -> Result<Stored<T>, StoreError>
    where
        T: Any + DeserializeOwned + Send + Sync,
    {
        if let Some(value) = self.parsed.get(id).and_then(|known| known.clone().downcast().ok()) {
            return Ok(Stored { id: id.into(), value });
        }
        let value = Arc::new(decode::<T>(&format!("blob {id}"), self.bytes(id)?)?);
        self.parsed.insert(id.into(), value.clone());
        lock(self.cache).insert(id.into(), value.clone());
        Ok(Stored { id: id.into(), value })
    }

    pub(crate) fn get_some<T>(&mut self, id: Option<&str>) -> Result<Option<Stored<T>>, StoreError>
    where
        T: Any + DeserializeOwned + Send + Sync,
    {
        id.map(|id| self.get(id)).transpose()
    }

    fn bytes(&self, id: &str) -> Result<&[u8], StoreError> {
        let missing = || StoreError::Damaged(format!("blob {id} is missing"));
        self.raw.get(id).map(Vec::as_slice).ok_or_else(missing)
    }

    pub(super) fn served(&mut self, entry: &Entry) -> Result<Option<ServedVertical>, StoreError> {
        let Some(contract) = self.get_some(entry.contract.as_deref())? else { return Ok(None) };
        Ok(Some(ServedVertical {
            release: ReleaseId(contract.id),
            contract: Arc::clone(&contract.value),
            current: contract.value,
            bindings: self.get(&entry.bindings)?.value,
            policy: self.get(&entry.policy)?.value,
            resources: self.get(&entry.resources)?.value,
        }))
    }

    pub(super) fn vertical(&mut self, entry: &Entry) -> Result<VerticalState, StoreError> {
        Ok(VerticalState {
            id: entry.id.clone(),
            contract: self.get_some(entry.contract.as_deref())?,
            bindings: self.get(&entry.bindings)?,
            policy: self.get(&entry.policy)?,
            resources: self.get(&entry.resources)?,
            report: self.get(&entry.report)?,
            observed: self.get_some(entry.observed.as_deref())?,
            staging: self.get_some(entry.staging.as_deref())?,
            notes: self.get(&entry.notes)?,
        })
    }

    pub(super) fn migrated(
        &mut self,
        entry: &format_1::Entry,
    ) -> Result<VerticalState, StoreError> {
        let mut vertical = VerticalState {
            contract: self.get_some(entry.release.as_deref())?,
            report: self.get(&entry.report)?,
            observed: self.get_some(entry.candidate.as_deref())?,
            staging: self.get_some(entry.staging.as_deref())?,
            notes: self.get(&entry.notes)?,
            ..VerticalState::new(entry.id.clone())
        };
        format_1::migrate(&mut vertical, self.bytes(&entry.controls)?)?;
        Ok(vertical)
    }
}
