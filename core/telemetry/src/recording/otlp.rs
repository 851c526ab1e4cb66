//! One OpenTelemetry span a call, sent as OTLP/HTTP in its JSON encoding.
//!
//! A span is built from the masked record, so a collector learns no more than the store does.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use crate::table::CallRecord;
use portico_protocol::CallStatus;
use portico_proxy::AnsweredCall;
use reqwest::{
    Client, Url,
    header::{CONTENT_TYPE, HeaderMap},
};
use serde_json::{Value, json};

use super::lock;

/// Spans are a convenience: past this many, or when the collector fails, they are dropped.
const MOST_QUEUED: usize = 10_000;
const SPANS_A_REQUEST: usize = 1000;
const TIMEOUT: Duration = Duration::from_secs(5);
const KIND_SERVER: u8 = 2;
const STATUS_ERROR: u8 = 2;

#[derive(Clone, Debug)]
pub struct Otlp {
    /// `/v1/traces` is added unless the path ends so.
    pub url: Url,
    pub headers: HeaderMap,
    pub client: Client,
}

pub(super) struct Exporter {
    otlp: Otlp,
    /// Serialised.
    spans: Mutex<Vec<String>>,
    is_failing: AtomicBool,
}

impl Exporter {
    pub(super) fn new(mut otlp: Otlp) -> Self {
        let base = otlp.url.path().trim_end_matches('/').trim_end_matches("/v1/traces");
        let path = format!("{base}/v1/traces");
        otlp.url.set_path(&path);
        Self { otlp, spans: Mutex::default(), is_failing: AtomicBool::new(false) }
    }

    pub(super) fn add(&self, record: &CallRecord, call: &AnsweredCall<'_>) {
        if call.trace.sampled && lock(&self.spans).len() < MOST_QUEUED {
            let span = span(record, call).to_string();
            lock(&self.spans).push(span);
        }
    }

    pub(super) async fn export(&self) {
        let spans = std::mem::take(&mut *lock(&self.spans));
        for spans in spans.chunks(SPANS_A_REQUEST) {
            let Otlp { url, headers, client } = &self.otlp;
            let request = client.post(url.clone()).headers(headers.clone()).timeout(TIMEOUT);
            let reply = request.header(CONTENT_TYPE, "application/json").body(body(spans)).send();
            let problem = match reply.await {
                Ok(reply) if reply.status().is_success() => None,
                Ok(reply) => Some(format!("it answered {}", reply.status())),
                Err(error) => Some(error.without_url().to_string()),
            };
            let was_failing = self.is_failing.swap(problem.is_some(), Ordering::Relaxed);
            if let Some(problem) = problem.filter(|_| !was_failing) {
                tracing::warn!(problem, "the OTLP collector is not taking spans");
            }
        }
    }
}

fn body(spans: &[String]) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let service = [attribute("service.name", "portico"), attribute("service.version", version)];
    format!(
        r#"{{"resourceSpans":[{{"resource":{},"scopeSpans":[{{"scope":{},"spans":[{}]}}]}}]}}"#,
        json!({"attributes": service}),
        json!({"name": "portico", "version": version}),
        spans.join(","),
    )
}

fn span(record: &CallRecord, call: &AnsweredCall<'_>) -> Value {
    let (status, code) = (json!(record.status), json!(record.code));
    let attributes = [
        ("mcp.method.name", Some("tools/call")),
        ("gen_ai.operation.name", Some("execute_tool")),
        ("gen_ai.tool.name", Some(&record.tool)),
        ("gen_ai.conversation.id", record.conversation.as_deref()),
        ("mcp.session.id", record.session.as_deref()),
        ("error.type", code.as_str()),
        ("portico.request.id", Some(&record.id)),
        ("portico.vertical", record.vertical.as_deref()),
        ("portico.release", record.release.as_ref().map(|release| release.0.as_str())),
        ("portico.status", status.as_str()),
    ];
    let attributes = attributes.into_iter().filter_map(|(key, value)| Some(attribute(key, value?)));
    let start = call.started_at.as_nanosecond().unsigned_abs();
    let mut span = json!({
        "traceId": format!("{:032x}", call.trace.trace_id),
        "spanId": format!("{:016x}", call.trace.span_id),
        // A made-up name in a span's name would give the collector one operation for each.
        "name": match record.vertical {
            Some(_) => format!("tools/call {}", record.tool),
            None => "tools/call".into(),
        },
        "kind": KIND_SERVER,
        "startTimeUnixNano": start.to_string(),
        "endTimeUnixNano": (start + call.latency.as_nanos()).to_string(),
        "attributes": attributes.collect::<Vec<_>>(),
    });
    if let Some(parent) = call.trace.parent_id {
        span["parentSpanId"] = format!("{parent:016x}").into();
    }
    if record.status == CallStatus::Error {
        span["status"] = json!({"code": STATUS_ERROR, "message": record.error});
    }
    span
}

fn attribute(key: &str, value: &str) -> Value {
    json!({"key": key, "value": {"stringValue": value}})
}
