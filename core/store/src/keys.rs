//! Every key of both tables.

use portico_protocol::CallStatus;

use crate::{
    item::{Item, text},
    telemetry::{CallKey, Period, Shard},
};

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

/// Lists each vertical's shard counts, so that readers need no config to find its calls.
pub(crate) const SHARD_COUNTS: &str = "SHARDS";

pub(crate) fn shard_count(vertical: &str, count: u16) -> Key {
    Key::new(SHARD_COUNTS, format!("{vertical}#{count}"))
}

pub(crate) fn read_shard_count(sk: &str) -> Option<(&str, u16)> {
    let (vertical, count) = sk.rsplit_once('#')?;
    Some((vertical, count.parse().ok()?))
}

pub(crate) fn calls(shard: &Shard) -> String {
    format!("C#{shard}")
}

pub(crate) fn call(shard: &Shard, call: CallKey) -> Key {
    Key::new(calls(shard), call.to_string())
}

/// Sharded like the calls themselves, because in an outage every call fails.
pub(crate) fn failures(shard: &Shard, status: CallStatus) -> String {
    let status = if status == CallStatus::Blocked { "blocked" } else { "error" };
    format!("{shard}#{status}")
}

pub(crate) fn rollup(shard: &Shard, period: Period, start: i64) -> Key {
    let period = match period {
        Period::Minute => "M",
        Period::Hour => "H",
    };
    Key::new(format!("{period}#{shard}"), format!("{start:012}"))
}

pub(crate) fn rate_counter(caller: &str, window_start: i64) -> Key {
    Key::new(format!("RL#{caller}#{window_start}"), "-")
}

// The control table.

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

pub(crate) fn blob_chunk(blob: &str, chunk: u64) -> Key {
    Key::new(format!("BLOB#{blob}"), format!("{chunk:06}"))
}
