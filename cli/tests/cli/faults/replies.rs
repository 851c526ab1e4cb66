use portico_testkit::Reply;
use serde_json::json;

use super::*;

#[tokio::test]
async fn event_streams_are_read_with_any_line_end() {
    let hotel = stub_with(&["get_room"]).with_sse();
    let portico = in_front_of(&hotel);
    // Longer than the line buffers of other gateways, and split inside characters on its way.
    let text = "Tromsø\u{2028}😀".repeat(20_000);
    for end in ["\n", "\r\n", "\r"] {
        let result = json!({"content": [{"type": "text", "text": text}]});
        let sent = result.clone();
        hotel.on("tools/call", move |seen| {
            let response = seen.response(sent.clone());
            Reply::events(format!("event: message{end}data: {response}{end}{end}"))
        });
        assert!(portico.client().call("hotel_get_room", json!({})).await == result, "{end:?}");
    }
}

#[tokio::test]
async fn the_first_event_is_not_taken_for_the_response() {
    let hotel = stub_with(&["get_room"]);
    hotel.on("initialize", |seen| {
        let log = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {}});
        let response = seen.response(json!({"protocolVersion": "2025-11-25", "capabilities": {}}));
        Reply::events(format!("id: 0\ndata:\n\ndata: {log}\n\ndata: {response}\n\n"))
    });
    assert_eq!(in_front_of(&hotel).client().tool_names().await, ["hotel_get_room"]);
}

#[tokio::test]
async fn a_failing_vertical_gives_a_short_tool_error_and_the_next_call_works() {
    let hotel = stub_with(&["get_room"]);
    let portico = in_front_of(&hotel);
    let page = format!("<html>{} is down{}</html>", hotel.url(), " ".repeat(2000));
    for status in [503, 500, 401, 403, 404, 429, 200] {
        hotel.once("tools/call", Reply::raw(status, "text/html", page.clone()));
        let answer =
            portico.client().request("tools/call", json!({"name": "hotel_get_room"})).await;
        assert_eq!((answer.status, &answer.json["id"]), (200, &json!(1)), "{status}");
        assert_eq!(answer.result()["isError"], true, "{status}");
        assert!(answer.text.len() < 400 && !answer.text.contains("127.0.0.1"), "{}", answer.text);
        assert_eq!(portico.client().call("hotel_get_room", json!({})).await.get("isError"), None);
    }
}

#[tokio::test]
async fn a_verticals_own_errors_keep_their_form() {
    let schema = json!({"type": "object", "required": ["room"], "properties": {"room": {}}});
    let hotel = Stub::legacy().with_tools([room_tool("outputSchema", schema)]);
    let portico = in_front_of(&hotel);

    let sold_out = json!({"content": [{"type": "text", "text": "Sold out"}], "isError": true});
    hotel.once("tools/call", Reply::Result(sold_out.clone()));
    assert_eq!(portico.client().call("hotel_get_room", json!({})).await, sold_out);

    let error = json!({"code": 4711, "message": "Closed", "data": {"until": "May"}});
    hotel.once("tools/call", Reply::Error(error.clone()));
    let answer = portico.client().request("tools/call", json!({"name": "hotel_get_room"})).await;
    assert_eq!((answer.status, answer.error()), (200, error));
}

#[tokio::test]
async fn callers_who_use_the_same_id_get_their_own_replies() {
    let hotel = stub_with(&["get_room"]).with_sessions().with_sse();
    let portico = in_front_of(&hotel);
    let client = portico.client();
    let calls = (0..20).map(|n| client.call("hotel_get_room", json!({"n": n})));
    for (n, result) in futures_util::future::join_all(calls).await.iter().enumerate() {
        assert_eq!(result["structuredContent"]["n"], n);
    }
    let ids = hotel.seen("tools/call").into_iter().map(|call| call.body["id"].to_string());
    assert_eq!(ids.collect::<std::collections::HashSet<_>>().len(), 20);
}

#[tokio::test]
async fn a_write_is_never_sent_twice() {
    let hints = json!({"readOnlyHint": false, "destructiveHint": true, "openWorldHint": false});
    let hotel = Stub::legacy().with_tools([tool_with("book_room", "annotations", hints)]);
    let portico = in_front_of(&hotel);
    hotel.once("tools/call", Reply::Reset);
    assert_eq!(portico.client().call("hotel_book_room", json!({})).await["isError"], true);
    assert_eq!(hotel.seen("tools/call").len(), 1);
}
