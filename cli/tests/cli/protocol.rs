//! Both eras on one URL, in every pairing of host and vertical.

use portico_testkit::{Answer, Client, Project, Reply, Stub, http, tool};
use serde_json::{Value, json};

const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

fn modern_meta(version: &str) -> Value {
    json!({"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}})
}

fn request(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
}

#[tokio::test]
async fn each_host_gets_results_of_its_own_era() {
    let old = Stub::legacy().with_tools([tool("get_item")]);
    let new = Stub::modern().with_tools([tool("get_item")]);
    let portico = Project::new(&(old.config("old") + &new.config("new"))).dev();
    for name in ["old_get_item", "new_get_item"] {
        let legacy = portico.client().call(name, json!({"id": 7})).await;
        let keys: Vec<_> = legacy.as_object().unwrap().keys().collect();
        assert_eq!(keys, ["content", "structuredContent"], "{name}");

        let modern = portico.client().modern().call(name, json!({"id": 7})).await;
        assert_eq!(modern["resultType"], "complete");
        assert_eq!(modern["_meta"][SERVER_INFO]["name"], "portico");
        assert_eq!(modern["structuredContent"], json!({"id": 7}));
    }
    assert!(old.seen("tools/call").iter().all(|seen| seen.params().get("_meta").is_none()));
}

#[tokio::test]
async fn bad_requests_get_the_status_and_code_that_the_spec_names() {
    let portico = Project::demo().dev();
    let modern =
        |method| request(method, json!({"_meta": modern_meta("2026-07-28"), "uri": "x://y"}));
    let headers = |method| {
        vec![("mcp-protocol-version", "2026-07-28"), ("mcp-method", method), ("mcp-name", "x://y")]
    };
    let future = request("tools/list", json!({"_meta": modern_meta("2030-01-01")}));
    for (body, headers, status, code) in [
        ("{".into(), vec![], 400, -32700),
        ("[]".into(), vec![], 400, -32600),
        ("[".repeat(100), vec![], 400, -32600),
        (format!("\"{}\"", "x".repeat(2 << 20)), vec![], 413, -32600),
        (request("tools/list", json!({})), headers("tools/list"), 400, -32602),
        (modern("tools/list"), headers("prompts/list"), 400, -32020),
        (future.clone(), headers("tools/list"), 400, -32020),
        (
            future,
            vec![("mcp-protocol-version", "2030-01-01"), ("mcp-method", "tools/list")],
            400,
            -32022,
        ),
        (modern("ping"), headers("ping"), 404, -32601),
        (modern("subscriptions/listen"), headers("subscriptions/listen"), 404, -32601),
        (request("logging/setLevel", json!({})), vec![], 200, -32601),
        (request("tools/call", json!({"name": "nope"})), vec![], 200, -32602),
        (
            request("tools/call", json!({"name": "hotel_searchHotels", "arguments": []})),
            vec![],
            200,
            -32602,
        ),
        (request("tools/list", json!({"cursor": "nope"})), vec![], 200, -32602),
        (request("prompts/get", json!({"name": "nope"})), vec![], 200, -32602),
        (request("resources/read", json!({"uri": "x://y"})), vec![], 200, -32002),
        (modern("resources/read"), headers("resources/read"), 200, -32602),
    ] {
        let shown: String = body.chars().take(120).collect();
        let post = http().post(portico.url("/mcp")).body(body);
        let answer = Answer::to(
            headers.into_iter().fold(post, |post, (name, value)| post.header(name, value)),
        )
        .await;
        assert_eq!(
            (answer.status, &answer.json["error"]["code"]),
            (status, &json!(code)),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn batches_work_in_the_revision_that_has_them() {
    let portico = Project::demo().dev();
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let batch = json!([{"jsonrpc": "2.0", "id": "a", "method": "ping"}, notice, 7]).to_string();
    let replies = portico.client().post(batch.clone()).await.json;
    assert_eq!(replies[0], json!({"jsonrpc": "2.0", "id": "a", "result": {}}));
    assert_eq!((replies[1]["error"]["code"].as_i64(), replies.get(2)), (Some(-32600), None));
    assert_eq!(portico.client().post(json!([notice]).to_string()).await.status, 202);
    assert_eq!(
        portico.client().with_header("mcp-protocol-version", "2025-06-18").post(batch).await.status,
        400
    );
}

#[tokio::test]
async fn input_required_reaches_a_modern_host_and_is_a_tool_error_for_a_legacy_one() {
    let shop = Stub::modern().with_tools([tool("get_size")]);
    let asking = json!({"resultType": "input_required", "requestState": "s1 _internal_", "inputRequests": {}});
    shop.always("tools/call", Reply::Result(asking.clone()));
    let portico = Project::new(&shop.config("shop")).dev();

    let retry = json!({"name": "shop_get_size", "requestState": "s0", "inputResponses": {"size": {"action": "accept"}}});
    let result = portico.client().modern().request("tools/call", retry.clone()).await.result();
    assert_eq!(
        [&result["resultType"], &result["requestState"]],
        [&asking["resultType"], &asking["requestState"]]
    );
    assert_eq!(shop.seen("tools/call")[0].params()["inputResponses"], retry["inputResponses"]);
    assert_eq!(portico.client().call("shop_get_size", json!({})).await["isError"], true);
}

#[tokio::test]
async fn mirrored_headers_are_checked_and_made_anew() {
    let mut find = tool("find_item");
    find["inputSchema"]["properties"]["store"] = json!({"type": "string", "x-mcp-header": "Store"});
    let shop = Stub::modern().with_tools([find]);
    let portico = Project::new(&shop.config("shop")).dev();
    let params = json!({"name": "shop_find_item", "arguments": {"store": "Tromsø"}});

    let wrong = portico.client().modern().with_header("mcp-param-store", "Oslo");
    assert_eq!(wrong.request("tools/call", params.clone()).await.error()["code"], -32020);
    portico.client().request("tools/call", params).await.result();
    assert_eq!(
        shop.seen("tools/call")[0].header("mcp-param-store"),
        Some("=?base64?VHJvbXPDuA==?=")
    );
}

#[tokio::test]
async fn prompts_resources_and_completion_are_namespaced_both_ways() {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    shop.set_prompts([
        json!({"name": "plan_room", "description": "Plans the furniture of a room."}),
    ]);
    shop.set_resource(
        json!({"uri": "doc://terms", "mimeType": "text/plain", "text": "No refunds."}),
    );
    shop.set_resource_templates([json!({"uriTemplate": "doc://items/{id}", "name": "item"})]);
    shop.always("completion/complete", Reply::Result(json!({"completion": {"values": ["7"]}})));
    let other = Stub::legacy().with_tools([tool("get_item")]);
    let portico = Project::new(&(shop.config("shop") + &other.config("other"))).dev();
    let client = portico.client();
    let ask = async |method, params| client.request(method, params).await.result();

    assert_eq!(ask("prompts/list", json!({})).await["prompts"][0]["name"], "shop_plan_room");
    assert_eq!(
        ask("prompts/get", json!({"name": "shop_plan_room"})).await["messages"][0]["content"]["text"],
        "plan_room"
    );
    let read = ask("resources/read", json!({"uri": "doc://shop/terms"})).await;
    assert_eq!(
        read["contents"],
        json!([{"uri": "doc://shop/terms", "mimeType": "text/plain", "text": "No refunds."}])
    );

    let template =
        ask("resources/templates/list", json!({})).await["resourceTemplates"][0]["uriTemplate"]
            .take();
    assert_eq!(template, "doc://shop/items/{id}");
    let completing = json!({"ref": {"type": "ref/resource", "uri": template}, "argument": {"name": "id", "value": ""}});
    assert_eq!(ask("completion/complete", completing).await["completion"]["values"], json!(["7"]));
    assert_eq!(shop.seen("completion/complete")[0].params()["ref"]["uri"], "doc://items/{id}");

    let elsewhere = Client::new(&portico.url("/mcp/scope/other"));
    assert_eq!(
        elsewhere.request("resources/read", json!({"uri": "doc://shop/terms"})).await.error()["code"],
        -32002
    );
    assert_eq!(
        elsewhere.request("prompts/get", json!({"name": "shop_plan_room"})).await.error()["code"],
        -32602
    );
}
