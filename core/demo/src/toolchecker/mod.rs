//! ToolChecker compares software tools in three steps: extract, sources, report.
//!
//! In mock mode the modules of those names answer; otherwise [`CoreApi`] does.

mod core_api;
mod extract;
mod report;
mod settings;
mod sources;
mod types;

use core_api::CoreApi;
use portico::{Call, HealthFact, Setup, SetupFailure, ToolError, ToolServer, tool};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use settings::Settings;
use types::{Collected, Extracted, Question, ReportOrder, SourceSearch, Written};

use crate::demo_server;

/// The time in every mock result, which has to be the same for the same input.
const MOCK_TIME: &str = "2026-01-15T09:00:00Z";

/// `None` in mock mode.
type Backend = Option<CoreApi>;

pub(crate) fn server(setup: &Setup) -> Result<ToolServer<Backend>, SetupFailure> {
    let Settings { timeout, core_api } = Settings::from_env(|name| setup.variable(name))?;
    let is_mock = core_api.is_none();
    let url = core_api.as_ref().map_or("N/A (mock mode)".into(), |api| api.shown_url());
    Ok(demo_server("tc", core_api.map(|api| CoreApi::new(api, timeout)))
        .timeout(timeout)
        .health(HealthFact { key: "mock_mode", value: is_mock.into(), is_public: true })
        .health(HealthFact { key: "core_api_url", value: url.into(), is_public: is_mock })
        .tool(extract)
        .tool(sources)
        .tool(report))
}

/// Extracts from a question about software tools which ones to compare and by which criteria. The
/// first of three steps: its comparison_spec goes to the sources step.
#[tool(title = "Extract a comparison", read_only = true, destructive = false, open_world = false)]
async fn extract(call: Call<Backend>, question: Question) -> Step<Extracted> {
    step(&call, "extract", question, extract::answer).await
}

/// Collects web pages with evidence on each software tool in a comparison_spec, and says which
/// criteria they cover. The second of three steps, before the report.
#[tool(title = "Collect sources", read_only = true, destructive = false, open_world = true)]
async fn sources(call: Call<Backend>, search: SourceSearch) -> Step<Collected> {
    step(&call, "sources", search, sources::answer).await
}

/// Writes a one-page Markdown comparison of software tools, in which every claim cites one of the
/// given sources. The last of three steps.
#[tool(
    title = "Write a comparison report",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn report(call: Call<Backend>, order: ReportOrder) -> Step<Written> {
    step(&call, "report", order, report::answer).await
}

type Step<T> = Result<StepResult<T>, ToolError>;

// The Core API's reply passes as it came; the proxy holds it against the schema of `T`.
#[derive(JsonSchema, Serialize)]
#[serde(untagged)]
#[schemars(with = "T", bound = "T: JsonSchema")]
enum StepResult<T> {
    Mock(T),
    CoreApi(Value),
}

async fn step<I: Serialize, T>(
    call: &Call<Backend>,
    name: &str,
    input: I,
    mock: fn(I) -> Result<T, ToolError>,
) -> Step<T> {
    let Some(api) = call.state() else { return mock(input).map(StepResult::Mock) };
    api.post(name, &serde_json::to_value(input)?, call).await.map(StepResult::CoreApi)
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
