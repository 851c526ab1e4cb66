//! OpenAI's extensions, behind a prefix.

use portico_testkit::{Reply, widget_tool};
use serde_json::json;

use super::*;

const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

#[tokio::test]
async fn a_server_learns_that_the_host_has_openais_forms_and_of_no_other_extension() {
    let hotel = Stub::modern().with_tools([tool("get_room")]);
    let extensions =
        json!({"openai/elicitation": {"form": {}}, "io.modelcontextprotocol/tasks": {}});
    let meta = json!({CAPABILITIES: {"elicitation": {"form": {}}, "extensions": extensions}});
    let params = json!({"name": "hotel_get_room", "_meta": meta});
    let portico = in_front_of(&hotel);
    portico.client().modern().request("tools/call", params).await.result();
    let told = hotel.seen("tools/call")[0].params()["_meta"][CAPABILITIES].clone();
    assert_eq!(told["elicitation"], json!({"form": {}}));
    let names: Vec<_> = told["extensions"].as_object().unwrap().keys().collect();
    assert_eq!(names, ["openai/elicitation", "io.modelcontextprotocol/ui"]);
}

#[tokio::test]
async fn settings_are_declared_and_laid_out_with_public_names() {
    let hotel = stub_with(&["get_settings", "get_changes", "get_room"]);
    let settings = json!({"readTool": "get_settings", "updateTool": "get_changes"});
    let experimental =
        json!({"openai/settings": settings, "openai/mentions": {"searchTool": "gone"}});
    let greeting =
        json!({"protocolVersion": "2025-11-25", "capabilities": {"experimental": experimental}});
    hotel.always("initialize", Reply::Result(greeting));
    let portico = in_front_of(&hotel);
    let greeting = portico.client().request("initialize", json!({})).await.result();
    let settings = json!({"readTool": "hotel_get_settings", "updateTool": "hotel_get_changes"});
    assert_eq!(greeting["capabilities"]["extensions"], json!({"openai/settings": settings}));

    let layout = |tool| {
        let items =
            json!([{"kind": "property", "property": "get_room"}, {"kind": "tool", "tool": tool}]);
        json!({"layout": [{"kind": "group", "items": items}]})
    };
    let result = portico.client().call("hotel_get_settings", layout("get_room")).await;
    assert_eq!(result["structuredContent"], layout("hotel_get_room"));
}

#[tokio::test]
async fn mentions_and_previews_get_public_names_and_other_data_does_not() {
    let search =
        tool_with("get_mentions", "_meta", json!({"openai/extensions": {"mentions/search": {}}}));
    let hotel = Stub::legacy().with_tools([search, tool("get_room")]);
    let portico = in_front_of(&hotel);
    let link = |uri| json!({"type": "resource_link", "uri": uri, "name": "get_room"});
    let data = |mentioned, previewed, tool| {
        let targets = [link(previewed), json!({"type": "mcp_app_tool", "name": tool})];
        let option =
            |target| json!({"uri": "room://1", "_meta": {"openai/preview": {"target": target}}});
        json!({"items": [link(mentioned)], "options": targets.map(option)})
    };
    for (tool, mentioned) in
        [("hotel_get_mentions", "room://hotel/1"), ("hotel_get_room", "room://1")]
    {
        let result = portico.client().call(tool, data("room://1", "room://1", "get_room")).await;
        assert_eq!(
            result["structuredContent"],
            data(mentioned, "room://hotel/1", "hotel_get_room")
        );
    }
}

#[tokio::test]
async fn chatgpt_gets_a_csp_in_both_spellings() {
    let hotel = Stub::legacy().with_tools([widget_tool("get_room", "ui://card.html")]);
    let csp = json!({"resourceDomains": ["https://cdn.example.com"]});
    let redirects = json!(["https://hotel.example.com"]);
    let meta = json!({"ui": {"csp": csp}, "openai/widgetCSP": {"redirect_domains": redirects}});
    let html = "text/html;profile=mcp-app";
    hotel.set_resource(
        json!({"uri": "ui://card.html", "mimeType": html, "text": "<p>", "_meta": meta}),
    );
    let portico = in_front_of(&hotel);
    let client = portico.client().with_header("user-agent", "openai-mcp/1.0.0");
    let read =
        client.request("resources/read", json!({"uri": "ui://hotel/card.html"})).await.result();
    let meta = &read["contents"][0]["_meta"];
    assert_eq!(meta["ui"]["csp"], csp);
    assert_eq!(
        meta["openai/widgetCSP"],
        json!({"redirect_domains": redirects, "connect_domains": [], "resource_domains": csp["resourceDomains"]})
    );
}
