//! ToolChecker compares software tools in three steps: extract, sources, report.
//!
//! In mock mode the modules of those names answer; otherwise [`CoreApi`] does.

mod core_api;
mod definitions;
mod extract;
mod report;
mod settings;
mod sources;

pub(crate) use core_api::CoreApi;
use serde::{Deserialize, Serialize};
pub use settings::{SettingError, ToolCheckerSettings};

use crate::{TOOLCHECKER, arguments::Arguments, arguments::ToolError, server::DemoServer};

/// The time in every mock result, which has to be the same for the same input.
const MOCK_TIME: &str = "2026-01-15T09:00:00Z";

pub(crate) fn server(settings: &ToolCheckerSettings) -> DemoServer {
    let core_api = settings.core_api.clone().map(|api| CoreApi::new(api, settings.timeout()));
    DemoServer::new(TOOLCHECKER, definitions::tools).with_core_api(core_api)
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct ComparisonSpec {
    tools: Vec<String>,
    decision_criteria: Vec<String>,
    followup_questions: Vec<String>,
    assumptions: Vec<String>,
}

impl ComparisonSpec {
    fn from_argument(args: Arguments) -> Result<Self, ToolError> {
        let spec = Self::deserialize(&args.0["comparison_spec"]).unwrap_or_default();
        if spec.tools.is_empty() {
            return Err(ToolError::Other(
                "comparison_spec.tools is empty. Ask the user which tools to compare, and add them.",
            ));
        }
        Ok(spec)
    }
}

/// Whether `text` has `phrase` in it as whole words, in any case.
fn mentions(text: &str, phrase: &str) -> bool {
    let (text, phrase) = (text.to_lowercase(), phrase.to_lowercase());
    !phrase.is_empty()
        && text.match_indices(&phrase).any(|(at, _)| {
            !text[..at].ends_with(char::is_alphanumeric)
                && !text[at + phrase.len()..].starts_with(char::is_alphanumeric)
        })
}
