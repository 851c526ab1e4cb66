//! Probes verticals, decides what to publish and commits it; the release controls.
//!
//! A [`Ledger`] keeps what is published, in DynamoDB or in memory. A [`Refresher`] and an
//! operator's [`Command`]s change it, a [`Reader`] shows it, and [`Catalogs`] serves it to the proxy.

mod audit;
mod backend;
mod catalogs;
mod command;
mod concerns;
mod error;
mod findings;
mod ledger;
mod notify;
mod plan;
mod reader;
mod refresher;
mod state;
mod status;
mod track;
mod views;

pub use audit::{Action, Actor, AuditEntry};
pub use catalogs::Catalogs;
pub use command::{Command, Subject};
pub use error::{Error, Refusal};
pub use findings::FindingRecord;
pub use ledger::{Ledger, Outcome};
pub use plan::{Plan, Publish, VerticalPlan};
pub use reader::Reader;
pub use refresher::{RefreshOptions, Refresher};
pub use status::{HeldChange, HistoryEntry, Outage, Staging, Status, ToolState, VerticalStatus};
