//! Every key of both tables.

use crate::item::{Item, text};

pub(crate) const PK: &str = "pk";
pub(crate) const SK: &str = "sk";

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Key {
    pub(crate) pk: String,
    pub(crate) sk: String,
}

impl Key {
    fn new(pk: impl Into<String>, sk: impl Into<String>) -> Self {
        Self { pk: pk.into(), sk: sk.into() }
    }
}

impl From<Key> for Item {
    fn from(key: Key) -> Self {
        Self::from([(PK.into(), text(key.pk)), (SK.into(), text(key.sk))])
    }
}

// The telemetry table.

/// Lists the partitions that hold calls, so that readers need no config to find them.
pub(crate) const PARTITIONS: &str = "PARTITIONS";

// The control table.

/// The key of the hashes that stand for user and conversation ids.
pub(crate) fn id_key() -> Key {
    Key::new("KEY", "ids")
}
