//! Portico's DynamoDB tables: `control` for what is published, `telemetry` for what was called.
//!
//! Start at [`Store`]. `docs/storage.md` describes every item.

mod connection;
mod control;
mod error;
mod item;
mod keys;
mod tables;
mod telemetry;

pub use connection::{Store, https_client};
pub use control::{Pointer, Swap};
pub use error::StoreError;
pub use tables::TableNames;
pub use telemetry::{
    BadCallKey, CallKey, CallPage, CallQuery, CallReader, CallRecord, CallWriter, EncodedCall,
    Period, Refusal, Rollup, Rollups, Tally,
};
