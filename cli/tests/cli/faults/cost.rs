//! What is within the limits fits a function's memory.

use portico_testkit::Reply;
use serde_json::json;

use super::*;

fn answer_with(stub: &Stub, result: String) {
    stub.on("tools/call", move |seen| {
        let response = format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, seen.body["id"]);
        Reply::raw(200, "application/json", response)
    });
}

/// It has a field that is not published, so it is validated and projected too.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_densest_result_takes_less_than_half_of_a_functions_memory() {
    let schema = json!({"type": "object", "properties": {"a": {}}, "additionalProperties": false});
    let hotel = Stub::legacy().with_tools([room_tool("outputSchema", schema)]);
    let items = vec!["[[[[[[[[0]]]]]]]]"; 222_000].join(",");
    answer_with(&hotel, format!(r#"{{"content":[],"structuredContent":{{"a":[{items}],"b":1}}}}"#));
    let portico = Project::new(&(hotel.config("hotel") + "timeout = \"2m\"\n")).dev();
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "hotel_get_room"}});
    let reply = portico_testkit::http().post(portico.url("/mcp")).json(&call).send().await.unwrap();
    assert!(reply.text().await.unwrap().contains(&items));

    let status = std::fs::read_to_string(format!("/proc/{}/status", portico.pid())).unwrap();
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
    assert!(peak.parse::<u64>().unwrap() < 256 << 10, "{peak} KiB");
}

#[tokio::test]
async fn a_batch_stops_once_its_reply_is_full_and_says_what_ran() {
    let hotel = stub_with(&["get_room"]);
    answer_with(
        &hotel,
        json!({"content": [{"type": "text", "text": "x".repeat(40_000)}]}).to_string(),
    );
    let config = "limits.result_size = 100000\n".to_owned() + &hotel.config("hotel");
    let portico = Project::new(&config).dev();
    let call = |id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "hotel_get_room"}});
    let replies = portico.client().post(Value::from_iter((0..32).map(call)).to_string()).await.json;
    assert!(replies[1]["result"].is_object());
    assert_mentions(&replies[2]["error"], &["ran, but"]);
    assert_mentions(&replies[31], &["\"id\":31", "was not run"]);
    assert_eq!(hotel.seen("tools/call").len(), 3);
}
