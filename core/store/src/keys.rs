//! What a key is, and every key of the control table.

use crate::item::{Item, text};

pub const PK: &str = "pk";
pub const SK: &str = "sk";

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Key {
    pub pk: String,
    pub sk: String,
}

impl Key {
    pub fn new(pk: impl Into<String>, sk: impl Into<String>) -> Self {
        Self { pk: pk.into(), sk: sk.into() }
    }
}

impl From<Key> for Item {
    fn from(key: Key) -> Self {
        Self::from([(PK.into(), text(key.pk)), (SK.into(), text(key.sk))])
    }
}

/// The key of the hashes that stand for user and conversation ids.
pub(crate) fn id_key() -> Key {
    Key::new("KEY", "ids")
}

/// Names the current catalog version, and the controls.
pub(crate) fn pointer() -> Key {
    Key::new("PTR", "current")
}

pub(crate) fn catalog_version(version: u64) -> Key {
    Key::new("VERSION", format!("{version:020}"))
}

pub(crate) fn audit(revision: u64) -> Key {
    Key::new("AUDIT", format!("{revision:020}"))
}

pub(crate) const BLOB: &str = "BLOB#";

pub(crate) fn blob_chunk(blob: &str, chunk: u64) -> Key {
    Key::new(format!("{BLOB}{blob}"), format!("{chunk:06}"))
}
