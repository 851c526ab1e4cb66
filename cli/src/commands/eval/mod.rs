mod report;

use std::{num::NonZero, path::PathBuf, time::Duration};

use anyhow::{Context, anyhow, bail};
use futures_util::{StreamExt, TryStreamExt, stream};
use portico_models::{Conversation, Message, Model, Models, host_prompt};
use portico_protocol::{LEGACY_VERSIONS, Schema, Tool};
use report::{CaseResult, Report};
use serde_json::json;

use crate::{
    Exit,
    cases::{self, Case, NO_TOOL},
    globals::Globals,
    output,
    session::Session,
};

const REPLY_LIMIT: Duration = Duration::from_mins(2);

/// Ask a model which tool it would call for each prompt in a file; no tool is called
///
/// The model gets each prompt alone, with the public catalog, and its first call counts. A case's
/// `tool` may be a list, of which any is right. Arguments that the proxy would refuse are shown,
/// and do not lower the score. An expected tool that the catalog lacks, or a provider's error,
/// exits with 2 and gives no score.
///
/// `--format json` gives `{model, total, correct, accuracy, threshold, passed, confusions, cases}`.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file of [[cases]], each with a `prompt` and the expected `tool`, or "none"
    file: PathBuf,

    /// A model of the config, or PROVIDER:MODEL [default: the first that has a key]
    #[arg(long)]
    model: Option<String>,

    /// Exit with 1 when the accuracy is lower; as 0.9 or 90%
    #[arg(long, default_value = "90%", value_parser = share)]
    threshold: f64,

    /// Show the model only this vertical's tools
    #[arg(long, value_name = "V")]
    vertical: Option<String>,

    /// How many prompts are asked at once
    #[arg(long, default_value = "4", value_name = "N")]
    jobs: NonZero<usize>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let cases = cases::read(&args.file)?;
    let variable = |name: &str| globals.variable(name);
    let models =
        Models::new(&globals.config()?.models, variable, &portico_verticals::http_client());
    let model = models.choose(args.model.as_deref())?;
    let (system, tools) = catalog(globals, args.vertical.as_deref()).await?;
    check_names(&cases, &tools)?;

    output::note(format!("Asking {} about {} tools…", model.id(), tools.len()));
    let conversation = Conversation { system: &system, tools: &tools, messages: &[] };
    let asked = stream::iter(cases).map(|case| ask(&model, conversation, case));
    let outcomes = asked.buffered(args.jobs.get()).try_collect().await?;
    let report = Report::new(model.id(), args.threshold, outcomes);
    globals.format.print(&report, || report.to_text())?;
    Ok(Exit::findings_if(!report.passed))
}

/// The system prompt and the tools that a host would give its model.
async fn catalog(globals: &Globals, scope: Option<&str>) -> anyhow::Result<(String, Vec<Tool>)> {
    let session = Session::open(globals).await?;
    let request = async |method, params| {
        session.request(scope, method, params).await?.map_err(|error| anyhow!(error.message))
    };
    let client = json!({"name": "portico-eval", "version": env!("CARGO_PKG_VERSION")});
    let hello =
        json!({"protocolVersion": LEGACY_VERSIONS[0], "capabilities": {}, "clientInfo": client});
    let welcome = request("initialize", hello).await?;
    let list = request("tools/list", json!({})).await?;
    let tools = list["tools"].as_array().into_iter().flatten().cloned().map(Tool);
    let system = host_prompt(welcome["instructions"].as_str().unwrap_or_default());
    Ok((system, tools.filter(Tool::is_for_model).collect()))
}

/// A case that expects a tool which the model is not shown would only lower the score.
fn check_names(cases: &[Case], tools: &[Tool]) -> anyhow::Result<()> {
    let is_known = |name: &String| name == NO_TOOL || tools.iter().any(|tool| tool.name() == name);
    for (case, number) in cases.iter().zip(1..) {
        if let Some(unknown) = case.expected.iter().find(|name| !is_known(name)) {
            let advice = cases::advice(unknown, tools);
            bail!("case {number} expects {unknown:?}, which the catalog does not offer; {advice}");
        }
    }
    Ok(())
}

async fn ask(model: &Model, start: Conversation<'_>, case: Case) -> anyhow::Result<CaseResult> {
    let messages = [Message::User(case.prompt.clone())];
    let reply = model.reply(&Conversation { messages: &messages, ..start }, REPLY_LIMIT).await;
    let reply = reply.with_context(|| format!("no reply to {:?}", case.prompt))?;
    let call = reply.calls.into_iter().next();
    let problems = call.as_ref().and_then(|call| {
        let tool = start.tools.iter().find(|tool| tool.name() == call.name)?;
        let violations = Schema::new(tool.input_schema()?.clone()).violations(&call.arguments);
        Some(violations.iter().map(ToString::to_string).collect())
    });
    Ok(CaseResult::new(case, call, problems.unwrap_or_default()))
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    share.ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("write it as 0.9 or 90%")
}
