//! Portico's DynamoDB tables: `control` for what is published, `telemetry` for what was called.
//!
//! Start at [`Store`]. `docs/interfaces.md` describes every item.

mod connection;
mod control;
mod demo_mark;
mod error;
pub mod item;
mod keys;
mod signing_keys;
mod tables;

pub use connection::{Store, https_client};
pub use control::{Chunk, LEDGER_FORMAT, Pointer, Swap};
pub use error::StoreError;
pub use keys::{Key, PK, SK};
pub use tables::{BY_CONVERSATION, BY_FAILURE, BY_REQUEST, EXPIRES, Index, TableNames};
