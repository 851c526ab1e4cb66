#![allow(clippy::unwrap_used, unreachable_pub)]

#[cfg(unix)]
mod child;
mod eras;
mod failures;
mod instances;
mod once;
mod private;
mod probing;
mod sessions;
mod sse;
mod streams;

use std::time::Duration;

use portico_protocol::{
    Method, SessionOwner, Vertical, VerticalError, VerticalRequest, json::into_object,
};
use portico_testkit::{Stub, tool};
use portico_verticals::{HttpSettings, HttpVertical};
use serde_json::{Value, json};
use tokio::time::Instant;

fn legacy() -> Stub {
    Stub::legacy().with_tools([tool("echo")])
}

fn modern() -> Stub {
    Stub::modern().with_tools([tool("echo")])
}

fn settings(url: &str) -> HttpSettings {
    HttpSettings::new(url.parse().unwrap())
}

fn connect(stub: &Stub) -> HttpVertical {
    HttpVertical::new(settings(&stub.url())).unwrap()
}

fn in_ms(milliseconds: u64) -> Instant {
    Instant::now() + Duration::from_millis(milliseconds)
}

fn later() -> Instant {
    in_ms(60_000)
}

fn call_of(name: &str, arguments: Value) -> VerticalRequest {
    let params = into_object(json!({"name": name, "arguments": arguments}));
    VerticalRequest::new(Method::CallTool, params, later())
}

fn user(name: &str) -> Option<SessionOwner> {
    Some(SessionOwner::User(name.into()))
}

fn write_by(name: &str) -> VerticalRequest {
    VerticalRequest { owner: user(name), ..call_of("echo", json!({})) }
}

fn read_by(name: &str) -> VerticalRequest {
    VerticalRequest { repeatable: true, ..write_by(name) }
}

async fn send(vertical: &dyn Vertical, request: VerticalRequest) -> Result<Value, VerticalError> {
    vertical
        .request(request)
        .await
        .map(|it| it.into_object().into())
        .map_err(|failure| failure.error)
}

async fn echo(vertical: &dyn Vertical) -> Result<Value, VerticalError> {
    send(vertical, call_of("echo", json!({"n": 1}))).await
}

fn methods(stub: &Stub) -> Vec<String> {
    stub.seen("*").iter().map(|seen| seen.method().to_owned()).collect()
}

fn sessions_of(stub: &Stub, method: &str) -> Vec<String> {
    let seen = stub.seen(method);
    seen.iter().map(|seen| seen.header("mcp-session-id").unwrap_or("-").to_owned()).collect()
}
