//! A linter for MCP catalogs: definitions in, findings out.

mod finding;
mod report;

pub use finding::{Finding, Severity};
pub use report::{Report, Summary};
