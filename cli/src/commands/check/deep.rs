//! `check --deep`: a model's second opinion. It adds warnings, and can neither withhold nor fail.

use std::{ops::Range, time::Duration};

use anyhow::Context;
use futures_util::{StreamExt, stream};
use portico_conformance::Incident;
use portico_models::{Conversation, Message, Model};
use serde::Deserialize;
use serde_json::{Value, json};

use super::server::Server;
use crate::{globals::Globals, output};

const INSTRUCTIONS: &str = include_str!("../../../assets/review-prompt.md");
const BATCH_BYTES: usize = 40_000;
const PARALLEL_BATCHES: usize = 4;
const TIMEOUT: Duration = Duration::from_mins(2);
const MOST_FOR_A_TOOL: usize = 5;

#[derive(Deserialize)]
struct Answer {
    findings: Vec<Opinion>,
}

#[derive(Deserialize)]
struct Opinion {
    tool: String,
    path: Option<String>,
    quote: Option<String>,
    concern: String,
    fix: String,
}

pub(super) fn choose(name: Option<&str>, globals: &Globals) -> anyhow::Result<Model> {
    Ok(globals.app_in_memory()?.models().choose(name)?)
}

pub(super) async fn review(model: &Model, servers: &mut [Server]) {
    let count: usize = servers.iter().map(|server| server.offer.tools.len()).sum();
    output::note(format!("Sending {count} tool definitions to {}.", model.id()));
    let batches = servers.iter().enumerate().flat_map(|(at, server)| {
        batches(server).into_iter().map(move |(tools, question)| (at, tools, question))
    });
    let answers = stream::iter(batches.collect::<Vec<_>>())
        .map(|(at, tools, question)| async move { (at, tools, ask(model, question).await) })
        .buffered(PARALLEL_BATCHES);
    for (at, tools, answer) in answers.collect::<Vec<_>>().await {
        match answer {
            Ok(opinions) => record(&mut servers[at], tools, &opinions),
            Err(error) => output::note(format!(
                "warning: no second opinion on {} of the tools of {}: {error}",
                tools.len(),
                servers[at].profile.id,
            )),
        }
    }
}

/// Runs of tools that fit one request, each with its text.
fn batches(server: &Server) -> Vec<(Range<usize>, String)> {
    let mut batches: Vec<(Range<usize>, String)> = Vec::new();
    for (at, (tool, outcome)) in server.offer.tools.iter().zip(&server.verdict.tools).enumerate() {
        let known: Vec<_> = outcome.findings.iter().map(|finding| &finding.rule).collect();
        let line = format!("{}\n", json!({"definition": tool, "alreadyReported": known}));
        match batches.last_mut() {
            Some((tools, text)) if text.len() + line.len() <= BATCH_BYTES => {
                tools.end += 1;
                text.push_str(&line);
            }
            _ => batches.push((at..at + 1, line)),
        }
    }
    batches
}

async fn ask(model: &Model, question: String) -> anyhow::Result<Vec<Opinion>> {
    let messages = &[Message::User(question)];
    let reply =
        model.reply(&Conversation { system: INSTRUCTIONS, tools: &[], messages }, TIMEOUT).await?;
    // Models wrap their JSON in code fences and courtesies.
    let mut starts = reply.text.match_indices('{').map(|(at, _)| &reply.text[at..]);
    let answer = starts.find_map(|text| {
        serde_json::Deserializer::from_str(text).into_iter::<Answer>().next()?.ok()
    });
    Ok(answer.context("the model's answer is not the JSON that it was asked for")?.findings)
}

/// Keeps only what can be checked: a tool that was sent, a path that exists, words that are there.
fn record(server: &mut Server, tools: Range<usize>, opinions: &[Opinion]) {
    let Server { profile, offer, verdict, .. } = server;
    for (tool, outcome) in offer.tools[tools.clone()].iter().zip(&mut verdict.tools[tools]) {
        for opinion in opinions.iter().filter(|it| it.tool == tool.name()).take(MOST_FOR_A_TOOL) {
            let path = opinion.path.as_deref().filter(|path| tool.0.pointer(path).is_some());
            let quote = opinion.quote.as_deref().filter(|quote| !quote.is_empty());
            if quote.is_some_and(|quote| !says(&tool.0, quote)) {
                continue;
            }
            let (concern, fix) = (&opinion.concern, &opinion.fix);
            let incident =
                Incident::Opinion { path: path.unwrap_or_default(), quote, concern, fix };
            let finding = incident.on_tool(&profile.id, tool.name(), &outcome.public_name);
            if outcome.findings.iter().all(|known| known.id != finding.id) {
                outcome.findings.push(finding);
            }
        }
    }
}

fn says(definition: &Value, quote: &str) -> bool {
    match definition {
        Value::String(text) => output::one_line(text).contains(&output::one_line(quote)),
        Value::Array(items) => items.iter().any(|item| says(item, quote)),
        Value::Object(fields) => {
            fields.iter().any(|(key, value)| key == quote || says(value, quote))
        }
        _ => false,
    }
}
