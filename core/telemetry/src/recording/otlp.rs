//! One OpenTelemetry span a call, sent as OTLP/HTTP in its JSON encoding.
//!
//! A span is built from the masked record, so a collector learns no more than the store does.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex,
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

/// Spans are a convenience: past this many, or after so many attempts, they are dropped.
const MOST_QUEUED: usize = 10_000;
const MOST_ATTEMPTS: u8 = 3;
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

#[derive(Default)]
pub(super) struct Exporter {
    /// Serialised.
    spans: Mutex<VecDeque<String>>,
    sending: Arc<tokio::sync::Mutex<Batch>>,
    is_failing: AtomicBool,
}

#[derive(Default)]
struct Batch {
    spans: Vec<String>,
    attempts: u8,
}

struct ExportError {
    problem: String,
    may_pass: bool,
}

impl Exporter {
    pub(super) fn add(&self, record: &CallRecord, call: &AnsweredCall<'_>) {
        if !call.trace.sampled {
            return;
        }
        if lock(&self.spans).len() >= MOST_QUEUED {
            return self.warn("too many are waiting");
        }
        let span = span(record, call).to_string();
        lock(&self.spans).push_back(span);
    }

    /// Sends the spans that wait. That goes on when the caller gives up, since on Lambda a flush
    /// has less time than a collector may take.
    pub(super) async fn export(self: &Arc<Self>, otlp: &Otlp) {
        let mut batch = self.sending.clone().lock_owned().await;
        let (exporter, otlp) = (self.clone(), otlp.clone());
        let _ = tokio::spawn(async move { exporter.send_all(&mut batch, &otlp).await }).await;
    }

    async fn send_all(&self, batch: &mut Batch, otlp: &Otlp) {
        loop {
            if batch.spans.is_empty() {
                let mut waiting = lock(&self.spans);
                let count = waiting.len().min(SPANS_A_REQUEST);
                *batch = Batch { spans: waiting.drain(..count).collect(), attempts: 0 };
            }
            if batch.spans.is_empty() {
                return;
            }
            batch.attempts += 1;
            match otlp.post(&batch.spans).await {
                Ok(()) => self.is_failing.store(false, Ordering::Relaxed),
                Err(ExportError { problem, may_pass }) => {
                    self.warn(&problem);
                    if may_pass && batch.attempts < MOST_ATTEMPTS {
                        return;
                    }
                }
            }
            batch.spans.clear();
        }
    }

    /// Says so when exports start failing, not for each one.
    pub(super) fn warn(&self, problem: &str) {
        if !self.is_failing.swap(true, Ordering::Relaxed) {
            tracing::warn!(problem, "the OTLP collector is not taking spans");
        }
    }
}

impl Otlp {
    async fn post(&self, spans: &[String]) -> Result<(), ExportError> {
        let mut url = self.url.clone();
        let base = self.url.path().trim_end_matches('/').trim_end_matches("/v1/traces");
        url.set_path(&format!("{base}/v1/traces"));
        let request = self.client.post(url).headers(self.headers.clone()).timeout(TIMEOUT);
        let reply = request.header(CONTENT_TYPE, "application/json").body(body(spans)).send();
        match reply.await.map(|reply| reply.status()) {
            Ok(status) if status.is_success() => Ok(()),
            Ok(status) => Err(ExportError {
                problem: format!("it answered {status}"),
                // https://opentelemetry.io/docs/specs/otlp/#retryable-response-codes
                may_pass: matches!(status.as_u16(), 429 | 502..=504),
            }),
            Err(error) => {
                Err(ExportError { problem: error.without_url().to_string(), may_pass: true })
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
