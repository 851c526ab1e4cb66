use std::{
    io::{self, Write},
    sync::{Arc, Mutex},
    time::Duration,
};

use jiff::Timestamp;
use portico_embedded::Embedded;
use portico_protocol::{Access, FailureKind, Schema, VerticalId};
use portico_proxy::{AnsweredCall, Caller, Failure, Recorder, Trace};
use portico_releases::ReleaseId;
use portico_store::{Store, TableNames};
use portico_telemetry::{
    CallQuery, CallRecord, Figures, Reader, Settings, Telemetry, Thresholds, Window,
};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::relay::Relay;

pub const ALL: &Access = &Access::Reviewer;

/// What insights read when no period is chosen.
pub fn period() -> CallQuery {
    CallQuery { limit: portico_telemetry::Insights::MOST_CALLS, ..CallQuery::default() }
}

/// Empty tables, reached directly as `store` and through a relay as `relayed`.
pub struct Rig {
    pub url: String,
    pub store: Store,
    pub relay: Relay,
    pub relayed: Store,
    pub reader: Reader,
    pub log: SharedLog,
    _embedded: Embedded,
}

impl Rig {
    pub async fn new() -> Self {
        let embedded = Embedded::in_memory().unwrap();
        let url = std::env::var("PORTICO_TEST_DYNAMODB").unwrap_or_else(|_| embedded.url());
        let id = Uuid::now_v7();
        let tables = TableNames { control: format!("c-{id}"), telemetry: format!("t-{id}") };
        let store = Store::local_with_tables(&url, tables.clone());
        store.create_missing_tables().await.unwrap();
        store.id_key().await.unwrap();
        let relay = Relay::to(&url).await;
        Self {
            reader: Reader::new(Some(&store), Thresholds::default()),
            relayed: Store::local_with_tables(&relay.url, tables),
            url,
            store,
            relay,
            log: SharedLog::default(),
            _embedded: embedded,
        }
    }

    /// An instance behind the relay that writes only when it is flushed.
    pub async fn lambda(&self, settings: Settings) -> Arc<Telemetry> {
        let log = Box::new(self.log.clone());
        let telemetry = Telemetry::for_lambda(settings, Some(self.relayed.clone()), log, "Test");
        telemetry.prepare().await;
        telemetry
    }

    /// An instance behind the relay that writes in the background.
    pub async fn server(&self, settings: Settings) -> Arc<Telemetry> {
        let log = Box::new(self.log.clone());
        let telemetry = Telemetry::for_server(settings, Some(self.relayed.clone()), Some(log));
        telemetry.prepare().await;
        telemetry
    }

    /// Records the calls and waits until they are stored.
    pub async fn record(&self, settings: Settings, calls: impl IntoIterator<Item = Call>) {
        let telemetry = self.server(settings).await;
        calls.into_iter().for_each(|call| call.record(&telemetry));
        // On a busy machine a flush can meet its deadline. With nothing left, one costs nothing.
        for _ in 0..12 {
            telemetry.flush().await;
        }
    }

    /// Every page of a query.
    pub async fn calls(&self, access: &Access, mut query: CallQuery) -> Vec<CallRecord> {
        let mut calls = Vec::new();
        loop {
            let page = self.reader.calls(access, &query).await.unwrap();
            calls.extend(page.calls);
            query.cursor = page.next;
            if query.cursor.is_none() {
                return calls;
            }
        }
    }

    pub async fn all_calls(&self) -> Vec<CallRecord> {
        self.calls(ALL, CallQuery { limit: 1000, ..CallQuery::default() }).await
    }

    pub async fn totals(&self) -> Figures {
        self.reader.health(ALL, Window::Hour, &[]).await.unwrap().totals
    }
}

#[derive(Clone, Default)]
pub struct SharedLog(Arc<Mutex<Vec<u8>>>);

impl SharedLog {
    pub fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }

    pub fn lines(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Write for SharedLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A call as the proxy would report it. Its vertical is what precedes the `_` in its tool's name.
#[derive(Clone)]
pub struct Call {
    pub id: String,
    pub time: Timestamp,
    pub tool: String,
    pub arguments: Value,
    pub failure: Option<Failure>,
    pub latency: Duration,
    pub caller: Caller,
    pub previous: Option<ReleaseId>,
    pub trace: Trace,
    pub bypass: bool,
}

fn schema() -> Value {
    json!({
        "properties": {"city": {"type": "string"}, "board": {"enum": ["half", "full"]}},
        "required": ["city"],
        "additionalProperties": false,
    })
}

impl Call {
    pub fn to(tool: &str) -> Self {
        Self {
            id: Uuid::now_v7().to_string(),
            time: Timestamp::now(),
            tool: tool.into(),
            arguments: json!({"city": "Rome", "board": "half"}),
            failure: None,
            latency: Duration::from_millis(40),
            caller: Caller::default(),
            previous: None,
            bypass: false,
            trace: Trace { trace_id: 7, span_id: 8, parent_id: None, sampled: true },
        }
    }

    pub fn ago(self, age: Duration) -> Self {
        Self { time: self.time - age, ..self }
    }

    pub fn within(mut self, conversation: &str) -> Self {
        self.caller.conversation = Some(conversation.into());
        self
    }

    pub fn failing(self, kind: FailureKind, message: &str) -> Self {
        Self {
            failure: Some(Failure {
                upstream_code: None,
                kind,
                message: message.into(),
                violations: Vec::new(),
            }),
            ..self
        }
    }

    pub fn refused_for(self, arguments: Value) -> Self {
        let violations = Schema::new(schema()).violations(&arguments);
        let message = violations.iter().map(ToString::to_string).collect();
        let failure = Some(Failure {
            upstream_code: None,
            kind: FailureKind::InvalidArguments,
            message,
            violations,
        });
        Self { arguments, failure, ..self }
    }

    pub fn record(&self, telemetry: &Telemetry) {
        let vertical = self.tool.split_once('_').map(|(vertical, _)| VerticalId::from(vertical));
        let is_refused = self.failure.as_ref().is_some_and(|failure| {
            matches!(
                failure.kind,
                FailureKind::InvalidArguments | FailureKind::UnknownTool | FailureKind::CircuitOpen
            )
        });
        telemetry.record(&AnsweredCall {
            request_id: &self.id,
            started_at: self.time,
            vertical: vertical.as_ref(),
            tool: &self.tool,
            alias: None,
            release: None,
            previous_release: self.previous.as_ref(),
            arguments: &self.arguments,
            input_schema: vertical.as_ref().map(|_| schema()).as_ref(),
            output_schema: None,
            failure: self.failure.as_ref(),
            guarded: &[],
            repairs: &[],
            projected: false,
            latency: self.latency,
            upstream: (!is_refused).then_some(self.latency),
            caller: &self.caller,
            session: None,
            bypass: self.bypass,
            trace: self.trace,
        });
    }
}
