//! Every key of the telemetry table.

use portico_protocol::CallStatus;
pub(super) use portico_store::{Key, PK, SK};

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

pub(super) fn rollup(shard: &Shard, period: Period, start: i64) -> Key {
    let period = match period {
        Period::Minute => "M",
        Period::Hour => "H",
    };
    Key::new(format!("{period}#{shard}"), format!("{start:012}"))
}

pub(super) fn rate_counter(caller: &str, window_start: i64) -> Key {
    Key::new(format!("RL#{caller}#{window_start}"), "-")
}
