//! ToolChecker against a Core API on loopback.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use portico_protocol::VerticalError;
use serde_json::{Value, json};

use crate::Demo;

struct Seen {
    at: Instant,
    path: String,
    headers: HeaderMap,
    body: Value,
}

/// Starts an API that gives `reply(n)` to request number `n`, and a vertical that uses it.
async fn start(
    variables: &[(&str, &str)],
    reply: fn(usize) -> Option<Response>,
) -> (Demo, Arc<Mutex<Vec<Seen>>>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let api = Router::new().fallback(async move |uri: Uri, headers, Json(body): Json<Value>| {
        let number = {
            let mut log = log.lock().unwrap();
            log.push(Seen { at: Instant::now(), path: uri.path().into(), headers, body });
            log.len()
        };
        match reply(number) {
            Some(response) => response,
            None => std::future::pending().await,
        }
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, api).into_future());
    let base = [("MOCK_MODE", "False"), ("CORE_API_BASE_URL", &url)];
    (Demo::start("tc", &[&base, variables].concat()).unwrap(), seen)
}

fn spec() -> Value {
    json!({"comparison_spec": {
        "tools": ["From the API"], "decision_criteria": [], "followup_questions": [], "assumptions": [],
    }})
}

fn question() -> Value {
    json!({"query": "A vs B", "context": {}})
}

#[tokio::test]
async fn the_input_is_posted_with_the_key_and_its_defaults() {
    let variables = [("CORE_API_KEY", "k-123"), ("CORE_API_EXTRACT_PATH", "tc/parse")];
    let (tc, seen) = start(&variables, |_| Some(Json(spec()).into_response())).await;
    assert_eq!(tc.call("extract", question()).await, spec());
    let seen = &seen.lock().unwrap()[0];
    assert_eq!(seen.path, "/v1/tc/parse");
    assert_eq!(seen.headers["authorization"], "Bearer k-123");
    let context = json!({"use_case": "tool_comparison", "output_format": "notion_1page"});
    assert_eq!(seen.body, json!({"query": "A vs B", "context": context}));
}

#[tokio::test]
async fn transient_failures_are_retried_with_growing_pauses() {
    let (tc, seen) = start(&[], |_| Some(StatusCode::BAD_GATEWAY.into_response())).await;
    assert_eq!(tc.try_call("extract", question()).await, Err(VerticalError::Status(502)));
    let [first, second, third] = &seen.lock().unwrap()[..] else { panic!("not three attempts") };
    assert!(second.at - first.at >= Duration::from_millis(500));
    assert!(third.at - second.at >= Duration::from_secs(1));
}

#[tokio::test]
async fn retry_after_is_honoured() {
    let (tc, seen) = start(&[], |number| match number {
        1 => Some((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response()),
        _ => Some(Json(spec()).into_response()),
    })
    .await;
    assert_eq!(tc.call("extract", question()).await, spec());
    let seen = seen.lock().unwrap();
    assert!(seen[1].at - seen[0].at >= Duration::from_secs(1));
}

#[tokio::test]
async fn what_a_retry_cannot_mend_is_tried_once() {
    let replies: [fn(usize) -> Option<Response>; 4] = [
        |_| Some(StatusCode::UNAUTHORIZED.into_response()),
        |_| Some(StatusCode::UNPROCESSABLE_ENTITY.into_response()),
        |_| Some("<html>".into_response()),
        |_| {
            let after_the_deadline = [("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")];
            Some((StatusCode::SERVICE_UNAVAILABLE, after_the_deadline).into_response())
        },
    ];
    for reply in replies {
        let (tc, seen) = start(&[], reply).await;
        let outcome = tc.try_call("extract", question()).await;
        assert!(outcome.ok().is_none_or(|result| result["isError"] == true));
        assert_eq!(seen.lock().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn a_silent_api_times_out() {
    let (tc, _) = start(&[("REQUEST_TIMEOUT", "0.2")], |_| None).await;
    assert_eq!(tc.try_call("extract", question()).await, Err(VerticalError::Timeout));
}

#[test]
fn a_wrong_setting_is_named() {
    let refusal = |variables: &[_]| Demo::start("tc", variables).err().unwrap();
    assert!(refusal(&[("MOCK_MODE", "false")]).contains("CORE_API_BASE_URL is not set"));
    for wrong in [
        ("MOCK_MODE", "maybe"),
        ("CORE_API_BASE_URL", "localhost:8000"),
        ("CORE_API_KEY", "two\nlines"),
        ("REQUEST_TIMEOUT", "NaN"),
        ("MAX_RETRIES", "-1"),
        ("RETRY_BACKOFF_FACTOR", "inf"),
    ] {
        let variables = [wrong, ("MOCK_MODE", "0"), ("CORE_API_BASE_URL", "http://127.0.0.1:1")];
        assert!(refusal(&variables).starts_with(wrong.0));
    }
}

#[test]
fn the_url_is_shown_without_credentials() {
    let shown = |variables: &[_]| Demo::start("tc", variables).unwrap().0.health.remove(1).value;
    assert_eq!(shown(&[]), "N/A (mock mode)");
    let url = "https://user:secret@api.example/v1/?key=secret";
    let live = [("MOCK_MODE", "false"), ("CORE_API_BASE_URL", url)];
    assert_eq!(shown(&live), "https://api.example/v1");
}
