//! Every key of the telemetry table.

use portico_protocol::CallStatus;
pub(super) use portico_store::{Key, PK, SK};
use uuid::Uuid;

use super::{CallKey, Period, Shard};

/// Lists each vertical's shard counts, so that readers need no config to find its calls.
pub(super) const SHARD_COUNTS: &str = "SHARDS";

pub(super) fn shard_count(vertical: &str, count: u16) -> Key {
    Key::new(SHARD_COUNTS, format!("{vertical}#{count}"))
}

pub(super) fn read_shard_count(sk: &str) -> Option<(&str, u16)> {
    let (vertical, count) = sk.rsplit_once('#')?;
    Some((vertical, count.parse().ok()?))
}

pub(super) fn calls(shard: &Shard) -> String {
    format!("C#{shard}")
}

pub(super) fn call(shard: &Shard, call: CallKey) -> Key {
    Key::new(calls(shard), call.to_string())
}

/// Sharded like the calls themselves, because in an outage every call fails.
pub(super) fn failures(shard: &Shard, status: CallStatus) -> String {
    let status = if status == CallStatus::Blocked { "blocked" } else { "error" };
    format!("{shard}#{status}")
}

pub(super) fn rollups(shard: &Shard, period: Period) -> String {
    format!("{}#{shard}", if period == Period::Minute { "M" } else { "H" })
}

/// After any start of a rollup, and as wide as one.
pub(super) const END_OF_TIME: i64 = 999_999_999_999;

/// What the sort key of a rollup begins with.
pub(super) fn rollup_start(start: i64) -> String {
    format!("{start:012}")
}

pub(super) fn read_rollup_start(sk: &str) -> Option<i64> {
    sk.split('#').next()?.parse().ok()
}

/// It ends in the format, since format 1 has an item of its own for the same minute.
pub(super) fn minute(shard: &Shard, start: i64) -> Key {
    Key::new(rollups(shard, Period::Minute), format!("{}#2", rollup_start(start)))
}

pub(super) fn hour(shard: &Shard, start: i64, id: Uuid) -> Key {
    Key::new(rollups(shard, Period::Hour), format!("{}#{}", rollup_start(start), id.simple()))
}

pub(super) fn rate_counter(caller: &str, window_start: i64) -> Key {
    Key::new(format!("RL#{caller}#{window_start}"), "-")
}
