//! What the proxy adds to MCP.

use portico_testkit::{Project, Reply, Stub, tool};
use serde_json::{Value, json};

use super::{berlin, routes::record};

#[tokio::test]
async fn the_model_is_told_which_vertical_is_for_what() {
    let portico = Project::demo().dev();
    let client = portico.client();
    let instructions =
        client.request("initialize", json!({})).await.result()["instructions"].to_string();
    assert!(instructions.contains("exactly one") && instructions.contains("Standalone flights"));
    assert!(
        portico_demo::verticals()
            .names()
            .iter()
            .all(|name| instructions.contains(&format!("{name}_")))
    );

    for tool in client.tools().await {
        let (vertical, source) = tool["name"].as_str().unwrap().split_once('_').unwrap();
        assert!(
            tool["description"].as_str().unwrap().starts_with(&format!("[CHECK24/{vertical} - "))
        );
        let meta = &tool["_meta"];
        assert_eq!(
            [&meta["x-check24-vertical"], &meta["x-check24-source-tool"]],
            [vertical, source]
        );
        assert!(meta["x-check24-domain"].is_string());
    }
    let clash = ["flug_searchFlight", "pauschalreise_searchFlight"];
    for (own, other) in [(clash[0], clash[1]), (clash[1], clash[0])] {
        let tool = client.tool(own).await;
        assert!(tool["description"].as_str().unwrap().contains(other));
        assert!(
            tool["_meta"]["x-check24-disambiguates-from"]
                .as_array()
                .unwrap()
                .contains(&other.into())
        );
    }
    let search = client.tool("hotel_searchHotels").await;
    assert!(search["description"].as_str().unwrap().contains("to hotel_getHotelDetails"));
}

#[tokio::test]
async fn the_proxy_describes_itself() {
    let portico = Project::demo().dev();
    let client = portico.client();
    let conformance =
        client.request("tools/list", json!({})).await.result()["_meta"]["conformance"].take();
    assert_eq!([&conformance["summary"]["exposed"], &conformance["summary"]["withheld"]], [20, 5]);
    assert!(conformance["findings"].is_array());

    let listed = client.request("resources/list", json!({})).await.text;
    let read = async |uri: &str| {
        assert!(listed.contains(uri), "{uri}");
        client.read(uri).await["text"].as_str().unwrap().to_owned()
    };
    let versions: Value = serde_json::from_str(&read("proxy://meta/versions").await).unwrap();
    let hotel = &versions["verticals"]["hotel"];
    assert_eq!(versions["catalogVersion"], 1);
    assert!(
        hotel["serverVersion"] == "1.0.0"
            && hotel["release"].is_string()
            && hotel["acceptedReleases"] == json!([])
    );
    assert!(read("proxy://meta/scope").await.contains("bahn_searchTrains"));
    assert!(read("proxy://catalog/public").await.contains("bahn_searchTrains"));
    assert!(read("proxy://widgets/hotel-results").await.starts_with("<!doctype html>"));
}

/// That the verticals do send such keys is shown by `portico mock`'s test.
#[tokio::test]
async fn internal_keys_reach_no_host() {
    let portico = Project::demo().dev();
    let result = portico.client().call("hotel_searchHotels", berlin()).await;
    assert!(!result.to_string().contains("_internal_"));
    let text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(text, result["structuredContent"]);
    assert!(!json!(portico.client().tools().await).to_string().contains("_internal_"));
}

#[tokio::test]
async fn bad_arguments_bad_results_and_timeouts_are_recorded_tool_errors() {
    let mut counting = tool("get_count");
    counting["inputSchema"] = json!({
        "type": "object",
        "properties": {"unit": {"enum": ["kg", "lb"]}, "limit": {"type": "integer"}},
    });
    counting["outputSchema"] = json!({
        "type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"],
    });
    let shop = Stub::legacy().with_tools([counting]);
    let portico = Project::new(&(shop.config("shop") + "timeout = \"2s\"\n")).dev();
    let fail = async |id, arguments| {
        let result = portico
            .client()
            .with_header("x-request-id", id)
            .call("shop_get_count", arguments)
            .await;
        assert_eq!(result["isError"], true, "{id}");
        (result["content"].to_string(), record(&portico, id).await["status"].take())
    };

    let (text, status) = fail("arguments", json!({"unit": "oz", "limit": "all"})).await;
    assert!(
        ["unit", "kg", "lb", "limit", "integer"].iter().all(|word| text.contains(word)),
        "{text}"
    );
    assert_eq!((status, shop.seen("tools/call").len()), (json!("blocked"), 0));
    assert_eq!(fail("result", json!({"count": "many"})).await.1, "error");
    shop.always("tools/call", Reply::Hang);
    assert_eq!(fail("timeout", json!({})).await.1, "error");
}

#[tokio::test]
async fn a_conversation_and_a_session_are_recognised() {
    let portico = Project::demo().dev();
    let call = json!({"name": "tc_extract", "arguments": {"query": "A vs B"}});
    let by_header = portico
        .client()
        .with_header("openai-conversation-id", "c1")
        .with_header("mcp-session-id", "s1");
    by_header.with_header("x-request-id", "r1").request("tools/call", call.clone()).await;
    let mut by_meta = call;
    by_meta["_meta"] = json!({"openai/session": "c1"});
    portico.client().with_header("x-request-id", "r2").request("tools/call", by_meta).await;

    let (first, second) = (record(&portico, "r1").await, record(&portico, "r2").await);
    assert!(first["conversation"].is_string() && first["conversation"] == second["conversation"]);
    assert!(first["session"].is_string() && second["session"].is_null());
}
