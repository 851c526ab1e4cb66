//! The embedded DynamoDB behind a relay that counts requests and can spoil them.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    body::Bytes,
    extract::DefaultBodyLimit,
    http::{HeaderMap, StatusCode},
};
use portico_embedded::Embedded;
use portico_store::Store;
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub enum Fate {
    Pass,
    Refuse,
    Hang,
    /// As a throttled table does: it takes the request and leaves the whole batch undone.
    Unprocessed,
}

type Judge = Box<dyn FnMut(&str) -> Fate + Send>;

pub struct Tap {
    pub embedded: Embedded,
    url: String,
    shared: Arc<Mutex<(Vec<String>, Judge)>>,
}

impl Tap {
    pub async fn start() -> Self {
        let embedded = Embedded::in_memory().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let tap = Self {
            embedded,
            url,
            shared: Arc::new(Mutex::new((Vec::new(), Box::new(|_: &str| Fate::Pass) as Judge))),
        };
        let (shared, behind, http) =
            (tap.shared.clone(), tap.embedded.url(), portico_testkit::http());
        let relay = async move |headers: HeaderMap, body: Bytes| {
            let target = headers["x-amz-target"].to_str().unwrap();
            let operation = target.rsplit('.').next().unwrap();
            let fate = {
                let (seen, judge) = &mut *shared.lock().unwrap();
                seen.push(operation.into());
                judge(operation)
            };
            match fate {
                Fate::Pass => {
                    let reply =
                        http.post(&behind).headers(headers).body(body).send().await.unwrap();
                    (reply.status(), reply.text().await.unwrap())
                }
                Fate::Refuse => (
                    StatusCode::BAD_REQUEST,
                    json!({"__type": "AccessDeniedException"}).to_string(),
                ),
                Fate::Hang => std::future::pending().await,
                Fate::Unprocessed => {
                    let items = &serde_json::from_slice::<Value>(&body).unwrap()["RequestItems"];
                    let key = if operation == "BatchGetItem" {
                        "UnprocessedKeys"
                    } else {
                        "UnprocessedItems"
                    };
                    (StatusCode::OK, json!({key: items}).to_string())
                }
            }
        };
        let router = Router::new().fallback(relay).layer(DefaultBodyLimit::disable());
        tokio::spawn(async { axum::serve(listener, router).await });
        tap
    }

    pub fn store(&self) -> Store {
        Store::local(&self.url)
    }

    pub fn judge(&self, judge: impl FnMut(&str) -> Fate + Send + 'static) {
        self.shared.lock().unwrap().1 = Box::new(judge);
    }

    /// The operations since this was last asked.
    pub fn seen(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.lock().unwrap().0)
    }
}

/// One DynamoDB request, past Portico.
pub async fn dynamo(embedded: &Embedded, operation: &str, request: Value) -> Value {
    let post = portico_testkit::http().post(embedded.url());
    let credential = "Credential=local/20260101/eu-central-1/dynamodb/aws4_request";
    let post = post
        .header("x-amz-target", format!("DynamoDB_20120810.{operation}"))
        .header("x-amz-date", "20260101T000000Z")
        .header(
            "authorization",
            format!("AWS4-HMAC-SHA256 {credential}, SignedHeaders=host, Signature=0"),
        )
        .header("content-type", "application/x-amz-json-1.0");
    let reply = post.body(request.to_string()).send().await.unwrap();
    reply.error_for_status().unwrap().json().await.unwrap()
}
