//! What is published, what waits, and how it came to be so.
//!
//! A [`Ledger`] keeps that in DynamoDB or in memory, as the documents of `model/`. A [`Refresher`]
//! and an operator's [`Command`]s change it, a [`Reader`] shows it, and [`Catalogs`] serves it to
//! the proxy.

mod backend;
mod command;
mod error;
mod ledger;
mod model;
mod read;
mod refresh;
mod tokens;

pub use command::{Command, Subject};
pub use error::{Error, Refusal};
pub use ledger::{Ledger, Outcome};
pub use model::{
    Action, Actor, Address, Addresses, AuditEntry, Edit, FindingRecord, Freeze, HistoryEntry,
    ItemChange, Outage, Proof, Publish, Staging,
};
pub use read::{
    Catalogs, Fate, Forecast, Harm, HeldChange, ItemForecast, Mark, Reader, ReleaseListing,
    ReleaseQuery, Remedy, Status, ToolState, TrailPage, TrailQuery, VerticalStatus, shell_word,
};
pub use refresh::{Plan, RefreshOptions, Refresher, VerticalPlan};
pub use tokens::NamedToken;
