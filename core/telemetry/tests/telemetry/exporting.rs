use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use portico_protocol::FailureKind;
use portico_proxy::Trace;
use portico_telemetry::{Otlp, Settings, Telemetry};
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::{Semaphore, mpsc},
};

use crate::rig::Call;

#[tokio::test]
async fn each_sampled_call_is_a_span_in_its_callers_trace() {
    let (sender, mut requests) = mpsc::unbounded_channel();
    let collect = async move |headers: HeaderMap, Json(body): Json<Value>| {
        sender.send((headers, body)).unwrap();
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/otlp/", listener.local_addr().unwrap()).parse().unwrap();
    let collector = Router::new().route("/otlp/v1/traces", post(collect));
    tokio::spawn(axum::serve(listener, collector).into_future());

    let headers = HeaderMap::from_iter([("x-team".parse().unwrap(), "7".parse().unwrap())]);
    let otlp = Some(Otlp { url, headers, client: portico_testkit::http() });
    let telemetry = Telemetry::for_server(Settings { otlp, ..Settings::default() }, None, None);
    let trace = Trace { trace_id: 0xab, span_id: 0xcd, parent_id: Some(0xef), sampled: true };
    Call { trace, ..Call::to("hotel_search").failing(FailureKind::ToolError, "Jane") }
        .record(&telemetry);
    Call { trace: Trace { sampled: false, ..trace }, ..Call::to("hotel_book") }.record(&telemetry);
    telemetry.flush().await;

    let (headers, body) = requests.recv().await.unwrap();
    assert_eq!(headers["x-team"], "7");
    let [span] = &body["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().unwrap()[..] else {
        panic!("{body}")
    };
    assert_eq!(span["name"], "tools/call hotel_search");
    assert_eq!(span["traceId"], "000000000000000000000000000000ab");
    assert_eq!(
        (&span["spanId"], &span["parentSpanId"]),
        (&json!("00000000000000cd"), &json!("00000000000000ef"))
    );
    assert_eq!(span["status"], json!({"code": 2, "message": "The tool reported an error"}));
    let nanoseconds = |name: &str| span[name].as_str().unwrap().parse::<u64>().unwrap();
    assert_eq!(nanoseconds("endTimeUnixNano") - nanoseconds("startTimeUnixNano"), 40_000_000);
}

#[tokio::test]
async fn a_slow_or_busy_collector_gets_each_span_after_a_flush_has_given_up() {
    let (sender, mut taken) = mpsc::unbounded_channel();
    let (gate, attempts) = (Arc::new(Semaphore::new(0)), Arc::new(AtomicUsize::new(0)));
    let closed = gate.clone();
    let collect = async move |Json(body): Json<Value>| {
        let _open = closed.acquire().await;
        if attempts.fetch_add(1, Ordering::Relaxed) == 0 {
            return StatusCode::SERVICE_UNAVAILABLE;
        }
        sender.send(body).unwrap();
        StatusCode::OK
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(axum::serve(listener, Router::new().fallback(collect)).into_future());

    let otlp = Some(Otlp { url, headers: HeaderMap::new(), client: portico_testkit::http() });
    let settings = Settings { otlp, ..Settings::default() };
    let telemetry = Telemetry::for_lambda(settings, None, Box::new(std::io::sink()), "Test");
    Call::to("hotel_search").record(&telemetry);
    telemetry.flush().await;
    gate.add_permits(1);
    telemetry.flush().await;
    assert!(taken.recv().await.unwrap().to_string().contains("hotel_search"));
    telemetry.flush().await;
    assert!(taken.is_empty());
}
