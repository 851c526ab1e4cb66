//! The ledger's documents. The pointer holds a [`Head`], which names all the others by content.

mod address;
pub(crate) mod audit;
pub(crate) mod concerns;
pub(crate) mod definitions;
mod edition;
pub(crate) mod findings;
pub(crate) mod format_1;
mod freeze;
mod head;
mod notes;
mod settle;
mod stored;
mod vertical;

pub use address::{Address, Addresses};
pub use audit::{Action, Actor, AuditEntry, Proof};
pub use definitions::{Edit, ItemChange};
pub(crate) use edition::Edition;
pub use freeze::Freeze;
pub(crate) use freeze::Frozen;
pub(crate) use head::{Entry, Head, State};
pub(crate) use notes::Notes;
pub use notes::{FindingRecord, HistoryEntry, Outage, Publish, Staging};
pub(crate) use settle::Transaction;
pub(crate) use stored::{Document, NewBlobs, Stored, decode, encode};
pub(crate) use vertical::VerticalState;
