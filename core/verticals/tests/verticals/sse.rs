//! A server that has only the HTTP+SSE transport.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use futures_util::stream;
use portico_testkit::eventually;
use portico_verticals::{ReplyLimits, probe};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::*;

#[derive(Clone, Default)]
struct Server {
    /// By their number, which a call's result names; `None` once the server has closed one.
    streams: Arc<Mutex<Vec<Option<UnboundedSender<String>>>>>,
    /// Goes before the path of the endpoint.
    origin: &'static str,
}

impl Server {
    async fn start(&self) -> HttpSettings {
        let routes = Router::new().route("/sse", get(open)).route("/messages/{n}", post(answer));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/sse", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, routes.with_state(self.clone())).into_future());
        settings(&url)
    }

    fn open_streams(&self) -> usize {
        self.streams.lock().unwrap().iter().flatten().filter(|it| !it.is_closed()).count()
    }
}

async fn open(State(server): State<Server>) -> ([(&'static str, &'static str); 1], Body) {
    let (events, mut queued) = unbounded_channel();
    let mut streams = server.streams.lock().unwrap();
    let endpoint = format!("{}/messages/{}", server.origin, streams.len());
    events.send(format!(": hello\n\nevent: endpoint\ndata: {endpoint}\n\n")).unwrap();
    streams.push(Some(events));
    let events = stream::poll_fn(move |context| {
        queued.poll_recv(context).map(|event| event.map(Ok::<_, Infallible>))
    });
    ([("content-type", "text/event-stream")], Body::from_stream(events))
}

async fn answer(
    State(server): State<Server>,
    Path(n): Path<usize>,
    Json(message): Json<Value>,
) -> StatusCode {
    let Some(events) = server.streams.lock().unwrap()[n].clone() else {
        return StatusCode::NOT_FOUND;
    };
    let result = match message["method"].as_str() {
        Some("initialize") => json!({"protocolVersion": "2024-11-05"}),
        Some("tools/list") => json!({"tools": [tool("echo")]}),
        _ => json!({"stream": n, "arguments": message["params"]["arguments"]}),
    };
    if message.get("id").is_some() {
        let response = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
        let _ = events.send(format!("data: keep-alive\n\nevent: message\ndata: {response}\n\n"));
    }
    StatusCode::ACCEPTED
}

#[tokio::test]
async fn it_is_probed_and_each_caller_keeps_a_stream_of_their_own() {
    let server = Server::default();
    let vertical = HttpVertical::new(server.start().await).unwrap();
    assert_eq!(probe(&vertical, later()).await.unwrap().tools.len(), 1);
    for (name, stream) in [("a", 1), ("b", 2), ("a", 1)] {
        assert_eq!(send(&vertical, write_by(name)).await.unwrap()["stream"], stream);
    }
    echo(&vertical).await.unwrap();
    vertical.tidy(later()).await;
    eventually("the others close", async || (server.open_streams() == 2).then_some(())).await;
}

#[tokio::test]
async fn a_stream_that_the_server_closed_is_replaced_before_a_write() {
    let server = Server::default();
    let vertical = HttpVertical::new(server.start().await).unwrap();
    for stream in 0..3 {
        assert_eq!(send(&vertical, write_by("a")).await.unwrap()["stream"], stream);
        server.streams.lock().unwrap().fill(None);
    }
}

#[tokio::test]
async fn the_size_limit_is_on_each_result() {
    let limits = ReplyLimits { max_bytes: 2000, ..ReplyLimits::default() };
    let vertical = HttpVertical::new(HttpSettings { limits, ..Server::default().start().await });
    let vertical = vertical.unwrap();
    for (size, fits) in [(1500, true), (2000, false), (1500, true)] {
        let call = call_of("echo", json!({"text": "x".repeat(size)}));
        let outcome = send(&vertical, VerticalRequest { owner: user("a"), ..call }).await;
        assert_eq!(outcome.err(), (!fits).then_some(VerticalError::TooLarge { limit: 2000 }));
    }
}

#[tokio::test]
async fn an_endpoint_on_another_origin_is_sent_nothing() {
    let elsewhere = legacy();
    let origin = elsewhere.url().leak();
    let vertical = HttpVertical::new(Server { origin, ..Server::default() }.start().await).unwrap();
    assert!(
        echo(&vertical).await.unwrap_err().to_string().contains("another scheme, host or port")
    );
    assert!(elsewhere.seen("*").is_empty());
}
