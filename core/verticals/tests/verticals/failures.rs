use portico_testkit::Reply;
use portico_verticals::ReplyLimits;

use crate::*;

#[tokio::test]
async fn garbage_fails_one_call_and_no_more() {
    let stub = legacy();
    let vertical = connect(&stub);
    let json = |body: &'static str| Reply::raw(200, "application/json", body);
    for (reply, problem) in [
        (Reply::raw(200, "text/html", "<h1>Welcome</h1>"), "it is HTML"),
        (Reply::status(202), "it is empty"),
        (json("{"), "it is not valid JSON"),
        (json("[]"), "it is not a JSON-RPC message"),
        (json(r#"{"status":"ok"}"#), "it is not a JSON-RPC message"),
        (json(r#"{"id":999,"result":{}}"#), "it does not carry the request's id"),
        (Reply::Result(json!("done")), "its result is not an object"),
        (Reply::Error(json!("boom")), "its error has no code"),
        (Reply::events(&b"data: \xff\n\n"[..]), "its event stream is not UTF-8"),
    ] {
        stub.once("tools/call", reply);
        assert_eq!(echo(&vertical).await, Err(VerticalError::Garbled(problem.into())));
        assert!(echo(&vertical).await.is_ok());
    }
}

#[tokio::test]
async fn size_and_depth_are_capped() {
    let stub = legacy();
    let limits = ReplyLimits { max_bytes: 2000, max_depth: 3 };
    let vertical = HttpVertical::new(HttpSettings { limits, ..settings(&stub.url()) }).unwrap();
    let endless =
        |content_type, chunk: &'static str| Reply::Endless { content_type, chunk: chunk.into() };
    for reply in [
        Reply::text(&"x".repeat(2000)),
        endless("application/json", "        "),
        endless("text/event-stream", "data: no line end"),
        endless("text/event-stream", "data: {\"method\":\"notifications/message\"}\n\n"),
    ] {
        stub.once("tools/call", reply);
        assert_eq!(echo(&vertical).await, Err(VerticalError::TooLarge { limit: 2000 }));
    }
    assert!(send(&vertical, call_of("echo", json!({"a": [1]}))).await.is_ok());
    let too_deep = send(&vertical, call_of("echo", json!({"a": [[1]]}))).await;
    assert_eq!(too_deep, Err(VerticalError::Garbled("it is nested too deeply".into())));
}

#[tokio::test]
async fn the_deadline_covers_the_handshake_and_the_body() {
    for (method, reply) in
        [("initialize", Reply::Hang), ("tools/call", Reply::Hang), ("tools/call", Reply::Trickle)]
    {
        let stub = legacy();
        stub.always(method, reply);
        let request = VerticalRequest { deadline: in_ms(200), ..call_of("echo", json!({})) };
        assert_eq!(send(&connect(&stub), request).await, Err(VerticalError::Timeout));
    }
}

#[tokio::test]
async fn only_what_is_safe_is_repeated() {
    let call = |repeatable| VerticalRequest { repeatable, ..call_of("echo", json!({})) };
    let list = || VerticalRequest::new(Method::ListTools, Default::default(), later());
    for (request, reply, attempts) in [
        (call(false), Reply::Reset, 1),
        (call(true), Reply::Reset, 3),
        (call(true), Reply::status(503), 1),
        (list(), Reply::status(503), 3),
        (list(), Reply::status(429), 1),
        (list(), Reply::error(-32603, "boom"), 1),
    ] {
        let stub = legacy();
        let method = request.method.as_str();
        stub.always(method, reply.clone());
        assert!(send(&connect(&stub), request).await.is_err());
        assert_eq!(stub.seen(method).len(), attempts, "{method} {reply:?}");
    }
}

#[tokio::test]
async fn a_server_that_is_down_is_unreachable_until_it_is_back() {
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    stub.stop();
    let refused = VerticalError::Unreachable("the connection was refused".into());
    assert_eq!(echo(&vertical).await, Err(refused));
    stub.restart();
    assert!(echo(&vertical).await.is_ok());
}
