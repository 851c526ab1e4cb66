//! What is within the limits fits a function's memory.

use portico_testkit::Reply;
use serde_json::json;

use super::*;

pub(super) fn answer_with(stub: &Stub, result: String) {
    stub.on("tools/call", move |seen| {
        let response = format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, seen.body["id"]);
        Reply::raw(200, "application/json", response)
    });
}

/// By how many MiB the peak grows when 4 MB of nested arrays pass, with `more` fields beside them.
#[cfg(target_os = "linux")]
async fn memory_for_the_densest_result(more: &str) -> u64 {
    let schema = json!({"type": "object", "properties": {"a": {}}, "additionalProperties": false});
    let hotel = Stub::legacy().with_tools([room_tool("outputSchema", schema)]);
    let items = vec!["[[[[[[[[0]]]]]]]]"; 222_000].join(",");
    answer_with(&hotel, format!(r#"{{"content":[],"structuredContent":{{"a":[{items}]{more}}}}}"#));
    let portico = Project::new(&(hotel.config("hotel") + "timeout = \"2m\"\n")).dev();
    let peak = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", portico.pid())).unwrap();
        let kib = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
        kib.parse::<u64>().unwrap() >> 10
    };
    portico.client().request("tools/list", json!({})).await.result();
    let before = peak();
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "hotel_get_room"}});
    let reply = portico_testkit::http().post(portico.url("/mcp")).json(&call).send().await.unwrap();
    assert!(reply.text().await.unwrap().contains(&items));
    peak() - before
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_densest_result_is_not_built_unless_it_changes_and_even_then_fits_a_function() {
    let (unchanged, projected) =
        tokio::join!(memory_for_the_densest_result(""), memory_for_the_densest_result(r#","b":1"#));
    assert!(unchanged < 48 && projected < 224, "{unchanged} and {projected} MiB");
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
