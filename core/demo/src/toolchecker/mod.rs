//! ToolChecker compares software tools in three steps: extract, sources, report.

mod settings;

pub use settings::{SettingError, ToolCheckerSettings};
