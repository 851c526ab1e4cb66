//! What models really send.

use portico_testkit::{Answer, eventually, http};
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_repaired_call_goes_through_and_shows_in_its_record_and_in_insights() {
    let properties = json!({
        "nights": {"type": "integer"},
        "filter": {"type": "object"},
        "sort": {"type": "string", "enum": ["price", "rating"]},
    });
    let schema = json!({"type": "object", "properties": properties});
    let hotel = Stub::legacy().with_tools([room_tool("inputSchema", schema)]);
    let portico = in_front_of(&hotel);
    let sent = json!({"nights": "4812", "filter": r#"{"view": "sea"}"#, "sort": ""});
    let result = portico.client().call("hotel_get_room", sent).await;
    assert_eq!(result["structuredContent"], json!({"nights": 4812, "filter": {"view": "sea"}}));
    let refused = portico.client().call("hotel_get_room", json!({"nights": "a few"})).await;
    assert_mentions(&refused, &["`nights` must be of type integer"]);

    let insights = eventually("both calls are stored", async || {
        Some(portico.get("/logs/insights?format=json").await.json).filter(|it| it["calls"] == 2)
    });
    let row = |field, kind| json!({"tool": "hotel_get_room", "field": field, "kind": kind, "repaired": 1, "toolCalls": 2});
    let rows =
        [row("filter", "parsed_text"), row("nights", "parsed_text"), row("sort", "dropped_empty")];
    assert_eq!(insights.await["repairedArguments"], json!(rows));
    let records = portico.get("/logs?status=ok&format=json").await.json;
    assert_eq!(
        records["calls"][0]["repairs"][2],
        json!({"field": "sort", "kind": "dropped_empty"})
    );
    let page = Answer::to(http().get(portico.url("/logs/insights")).header("accept", "text/html"));
    assert!(page.await.text.contains("was empty, and was left out"));
}

#[tokio::test]
async fn a_mirrored_number_is_compared_by_its_value() {
    let nights = json!({"type": "integer", "x-mcp-header": "N"});
    let schema = json!({"type": "object", "properties": {"nights": nights}});
    let hotel = Stub::modern().with_tools([room_tool("inputSchema", schema)]);
    let portico = in_front_of(&hotel);
    let call = async |header| {
        let client = portico.client().modern().with_header("mcp-param-n", header);
        let params = json!({"name": "hotel_get_room", "arguments": {"nights": 42.0}});
        client.request("tools/call", params).await
    };
    call("42").await.result();
    assert_eq!(hotel.seen("tools/call")[0].header("mcp-param-n"), Some("42"));
    assert_eq!(call("43").await.error()["code"], -32020);
}
