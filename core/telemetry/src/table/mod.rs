//! The telemetry table: calls, their rollups and rate counters.

mod call_key;
mod counters;
mod keys;
mod merge;
mod reader;
mod record;
mod rollups;
mod shard;
mod tally;
mod user_records;
mod writer;

pub use call_key::{BadCallKey, CallKey};
pub use counters::Rollups;
pub use reader::{CallPage, CallQuery, CallReader};
pub use record::{CallRecord, EncodedCall, RefusedField, RepairedField};
pub use rollups::{Rollup, close_hours};
pub use shard::Shard;
pub use tally::{Period, Tally};
pub use user_records::{Progress, UserRecords};
pub use writer::CallWriter;
