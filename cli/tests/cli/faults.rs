//! Faults that users of other MCP gateways and ChatGPT apps have reported, and their relatives.

mod arguments;
mod callers;
mod cost;
mod extensions;
mod hosting;
mod listing;
mod names;
mod partial;
mod passing;
mod replies;
mod review;
mod unbuilt;
mod widgets;

use portico_testkit::{Project, Running, Stub, tool};
use serde_json::Value;

fn stub_with(names: &[&str]) -> Stub {
    Stub::legacy().with_tools(names.iter().map(|name| tool(name)))
}

/// The tool `get_room`, with `field` replaced.
fn room_tool(field: &str, value: Value) -> Value {
    tool_with("get_room", field, value)
}

fn tool_with(name: &str, field: &str, value: Value) -> Value {
    let mut tool = tool(name);
    tool[field] = value;
    tool
}

/// A proxy with `stub` as its vertical `hotel`.
fn in_front_of(stub: &Stub) -> Running {
    Project::new(&stub.config("hotel")).dev()
}

async fn findings(portico: &Running, rule: &str) -> Vec<Value> {
    let all = portico.get("/feedback").await.json["findings"].as_array().unwrap().clone();
    all.into_iter().filter(|finding| finding["rule"] == rule).collect()
}

/// The one finding of `rule`.
async fn finding(portico: &Running, rule: &str) -> Value {
    let mut found = findings(portico, rule).await;
    assert_eq!(found.len(), 1, "{rule}: {}", portico.get("/feedback").await.text);
    found.remove(0)
}

#[track_caller]
fn assert_mentions(value: &Value, words: &[&str]) {
    let text = value.to_string();
    assert!(words.iter().all(|word| text.contains(word)), "not all of {words:?} in {text}");
}
