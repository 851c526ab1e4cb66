use portico_testkit::Reply;

use crate::*;

#[tokio::test]
async fn lines_may_end_in_any_way() {
    let stub = legacy();
    let vertical = connect(&stub);
    for end in ["\n", "\r\n", "\r"] {
        stub.on("tools/call", move |seen| {
            let response = seen.response(json!({"ok": true})).replacen(',', ",\ndata: ", 1);
            let stream = format!("\u{feff}: hello\n\nevent: message\ndata:{response}\n\n");
            Reply::events(stream.replace('\n', end))
        });
        assert_eq!(echo(&vertical).await, Ok(json!({"ok": true})), "{end:?}");
    }
}

#[tokio::test]
async fn other_events_are_skipped_and_requests_answered() {
    let stub = legacy().with_sessions();
    stub.on("tools/call", |seen| {
        let id = &seen.body["id"];
        let events = [
            String::new(),
            "keep-alive".to_owned(),
            json!({"jsonrpc": "2.0", "method": "notifications/message"}).to_string(),
            json!({"jsonrpc": "2.0", "id": id, "method": "ping"}).to_string(),
            json!({"jsonrpc": "2.0", "id": "s", "method": "sampling/createMessage"}).to_string(),
            json!({"jsonrpc": "2.0", "id": 999, "result": {"ok": false}}).to_string(),
            seen.response(json!({"ok": true})),
        ];
        Reply::events(events.map(|data| format!("data: {data}\n\n")).concat())
    });
    assert_eq!(echo(&connect(&stub)).await, Ok(json!({"ok": true})));
    let answers = stub.seen("POST");
    assert_eq!(answers[0].body["result"], json!({}));
    assert_eq!(answers[0].header("mcp-session-id"), Some("s1"));
    assert_eq!(answers[1].body["error"]["code"], -32601);
}

#[tokio::test]
async fn a_legacy_stream_that_closes_early_is_resumed() {
    let stub = legacy();
    let vertical = connect(&stub);
    echo(&vertical).await.unwrap();
    let next_id = stub.seen("tools/call")[0].body["id"].as_u64().unwrap() + 1;
    let response = json!({"jsonrpc": "2.0", "id": next_id, "result": {"ok": true}});
    stub.once("tools/call", Reply::events("id: 4\nretry: 10\ndata:\n\n"));
    stub.once("GET", Reply::events("id: 5\ndata:\n\n"));
    stub.once("GET", Reply::events(format!("id: 6\ndata: {response}\n\n")));

    assert_eq!(echo(&vertical).await, Ok(json!({"ok": true})));
    let resumed = stub.seen("GET");
    let from: Vec<_> = resumed.iter().filter_map(|seen| seen.header("last-event-id")).collect();
    assert_eq!(from, ["4", "5"]);
}

#[tokio::test]
async fn a_stream_that_cannot_be_resumed_is_an_interruption() {
    for (stub, attempts) in [(legacy(), 1), (modern(), 0)] {
        stub.once("tools/call", Reply::events("id: 4\ndata:\n\n"));
        assert!(matches!(echo(&connect(&stub)).await, Err(VerticalError::Interrupted(_))));
        assert_eq!(stub.seen("GET").len(), attempts);
    }
}

#[tokio::test]
async fn a_response_is_found_in_a_batch_under_a_respelt_id_or_at_an_abrupt_end() {
    let stub = legacy();
    let vertical = connect(&stub);
    for form in [
        "data: [{\"method\":\"notifications/message\"},{\"id\":ID,RESULT}]\n\n",
        "data: {\"id\":\"ID\",RESULT}\n\n",
        "data: {\"id\":ID.0,RESULT}\n\n",
        "data: {\"id\":ID,RESULT}\n",
    ] {
        stub.on("tools/call", move |seen| {
            let stream = form.replace("ID", &seen.body["id"].to_string());
            Reply::events(stream.replace("RESULT", r#""jsonrpc":"2.0","result":{"ok":true}"#))
        });
        assert_eq!(echo(&vertical).await, Ok(json!({"ok": true})), "{form}");
    }
    assert_eq!(stub.seen("tools/call")[0].header("accept-encoding"), Some("identity"));
}
