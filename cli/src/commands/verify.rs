use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use portico_protocol::Tool;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    Exit,
    cases::{self, Case},
    globals::Globals,
    output::{one_line, table},
    session::Session,
};

/// Call the tool of each case that has `arguments` through the proxy, with no model
///
/// A case fails if hosts are not offered its tool, if the call gives an error, or if a pointer in
/// `expect` leads to nothing or to null in the structured result. Of a list of tools, the first is
/// called. One that is not read-only is skipped unless its case says `writes = true`. Cases run in
/// order, as `call` would run them. Exits with 1 if one fails, or if all are skipped.
///
/// `--format json` gives `{passed, failed, skipped, cases}`.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file of [[cases]], as `eval` reads it
    file: PathBuf,
}

#[derive(Serialize)]
struct Run {
    /// Its place in the file, from 1.
    number: usize,
    prompt: String,
    tool: String,
    #[serde(flatten)]
    end: End,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase", tag = "status", content = "reason")]
enum End {
    Passed,
    Failed(String),
    Skipped(&'static str),
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let mut cases: Vec<_> = cases::read(&args.file)?.into_iter().zip(1..).collect();
    cases.retain(|(case, _)| case.arguments.is_some());
    ensure!(
        !cases.is_empty(),
        "no case of {} has `arguments` to call its tool with",
        args.file.display()
    );
    let session = Session::open(globals).await?;
    let list = session.request(None, "tools/list", json!({})).await?;
    let mut list = list.map_err(|error| anyhow!(error.message))?;
    let tools: Vec<Tool> = serde_json::from_value(list["tools"].take())?;

    let mut runs = Vec::new();
    for (mut case, number) in cases {
        let tool = case.expected.remove(0);
        let end = call(&session, &tools, &tool, &case).await;
        runs.push(Run { number, prompt: case.prompt, tool, end });
    }
    let count = |is: fn(&End) -> bool| runs.iter().filter(|run| is(&run.end)).count();
    let (passed, failed) =
        (count(|it| matches!(it, End::Passed)), count(|it| matches!(it, End::Failed(_))));
    let skipped = runs.len() - passed - failed;
    let report = json!({"passed": passed, "failed": failed, "skipped": skipped, "cases": runs});
    globals.format.print(&report, || {
        format!(
            "{}\n\n{passed} passed, {failed} failed, {skipped} skipped",
            table(runs.iter().map(Run::row))
        )
    })?;
    Ok(Exit::findings_if(failed > 0 || passed == 0))
}

async fn call(session: &Session, tools: &[Tool], name: &str, case: &Case) -> End {
    let Some(tool) = tools.iter().find(|tool| tool.name() == name) else {
        return End::Failed(format!(
            "hosts are not offered this tool; {}",
            cases::advice(name, tools)
        ));
    };
    if tool.0["annotations"]["readOnlyHint"] != true && !case.writes {
        return End::Skipped("it is not read-only; add `writes = true` to run it");
    }
    let params = json!({"name": name, "arguments": case.arguments});
    let fault = match session.request(None, "tools/call", params).await {
        Ok(Ok(result)) => fault_in(&result, &case.pointers),
        Ok(Err(error)) => Some(error.message),
        Err(error) => Some(format!("{error:#}")),
    };
    fault.map_or(End::Passed, End::Failed)
}

fn fault_in(result: &Value, pointers: &[String]) -> Option<String> {
    if result["isError"] == true {
        let blocks = result["content"].as_array().into_iter().flatten();
        let texts: Vec<_> = blocks.filter_map(|block| block["text"].as_str()).collect();
        return Some(if texts.is_empty() {
            "the tool gave an error".into()
        } else {
            texts.join(" ")
        });
    }
    let structured = &result["structuredContent"];
    let is_missing = |pointer: &&str| structured.pointer(pointer).is_none_or(Value::is_null);
    let missing: Vec<_> = pointers.iter().map(String::as_str).filter(is_missing).collect();
    let whole = if structured.is_null() { "there is no structured result, so " } else { "" };
    (!missing.is_empty()).then(|| format!("{whole}nothing is at {}", missing.join(", ")))
}

impl Run {
    fn row(&self) -> [String; 4] {
        const LONGEST_REASON: usize = 300;
        let (status, reason) = match &self.end {
            End::Passed => ("ok", ""),
            End::Failed(reason) => ("FAILED", reason.as_str()),
            End::Skipped(reason) => ("skipped", *reason),
        };
        let reason = one_line(reason).chars().take(LONGEST_REASON).collect();
        [status.into(), format!("case {}", self.number), self.tool.clone(), reason]
    }
}
