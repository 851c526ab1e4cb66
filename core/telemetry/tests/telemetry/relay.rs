//! Stands between the SDK and a real store, to count what is read and to inject the faults that
//! no local DynamoDB has.

use std::{
    collections::VecDeque,
    mem,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode, header::HOST},
    routing::post,
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Throttle,
    Refuse,
    Hang,
    /// The store does the work, and the reply says that it did not.
    LoseReply,
    /// Only the first half of a batch is written.
    LeaveHalfUnprocessed,
    /// A query reads one item, and says that there may be more.
    ShortPage,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub operations: Vec<String>,
    pub items_read: u64,
}

#[derive(Default)]
struct Script {
    faults: Vec<(&'static str, VecDeque<Fault>)>,
    usage: Usage,
}

#[derive(Clone)]
pub struct Relay {
    pub url: String,
    store: String,
    http: reqwest::Client,
    script: Arc<Mutex<Script>>,
}

impl Relay {
    pub async fn to(store: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let http = portico_testkit::http();
        let relay = Self { url, store: store.into(), http, script: Arc::default() };
        let router = Router::new().route("/", post(answer)).with_state(relay.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        relay
    }

    /// The next `times` requests of this operation meet the fault.
    pub fn inject(&self, operation: &'static str, fault: Fault, times: usize) {
        self.script.lock().unwrap().faults.push((operation, vec![fault; times].into()));
    }

    /// Ends all faults, and says how many were left.
    pub fn heal(&self) -> usize {
        self.script.lock().unwrap().faults.drain(..).map(|(_, faults)| faults.len()).sum()
    }

    pub fn take_usage(&self) -> Usage {
        mem::take(&mut self.script.lock().unwrap().usage)
    }
}

async fn answer(
    State(relay): State<Relay>,
    mut headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, String) {
    let operation =
        headers["x-amz-target"].to_str().unwrap().rsplit('.').next().unwrap().to_owned();
    let fault = {
        let mut script = relay.script.lock().unwrap();
        script.usage.operations.push(operation.clone());
        let mut faults = script.faults.iter_mut().filter(|(name, _)| *name == operation);
        faults.find_map(|(_, faults)| faults.pop_front())
    };
    let mut request: Value = serde_json::from_slice(&body).unwrap();
    let mut unprocessed = json!({});
    match fault {
        Some(Fault::Throttle) => return error(400, "ProvisionedThroughputExceededException"),
        Some(Fault::Refuse) => return error(400, "AccessDeniedException"),
        Some(Fault::Hang) => std::future::pending().await,
        Some(Fault::LeaveHalfUnprocessed) => {
            for (table, writes) in request["RequestItems"].as_object_mut().unwrap() {
                let writes = writes.as_array_mut().unwrap();
                unprocessed[table] = writes.split_off(writes.len().div_ceil(2)).into();
            }
        }
        Some(Fault::ShortPage) => request["Limit"] = 1.into(),
        Some(Fault::LoseReply) | None => {}
    }

    headers.remove(HOST);
    headers.remove("content-length");
    let forward = relay.http.post(&relay.store).headers(headers).body(request.to_string());
    let reply = forward.send().await.unwrap();
    let status = reply.status();
    let mut reply: Value = reply.json().await.unwrap();
    relay.script.lock().unwrap().usage.items_read += reply["ScannedCount"].as_u64().unwrap_or(0);
    match fault {
        Some(Fault::LoseReply) => return error(500, "InternalServerError"),
        Some(Fault::LeaveHalfUnprocessed) => reply["UnprocessedItems"] = unprocessed,
        _ => {}
    }
    (status, reply.to_string())
}

fn error(status: u16, code: &str) -> (StatusCode, String) {
    let body = json!({"__type": format!("com.amazonaws.dynamodb.v20120810#{code}"), "message": "injected"});
    (StatusCode::from_u16(status).unwrap(), body.to_string())
}
