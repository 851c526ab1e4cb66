//! The routes, and the forms of request that they take.

use portico_testkit::{Answer, Client, Project, Running, eventually, http};
use serde_json::{Value, json};

use super::{WITHHELD, berlin, closed_demo, demo_config};

const LIST: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;

fn at(portico: &Running, path: &str) -> Client {
    Client::new(&portico.url(path))
}

async fn get(portico: &Running, path: &str, accept: &str) -> Answer {
    Answer::to(http().get(portico.url(path)).header("accept", accept)).await
}

#[tokio::test]
async fn every_spelling_of_the_endpoint_serves_the_merged_catalog() {
    let portico = Project::demo().dev();
    let tools = portico.client().tools().await;
    for path in ["/api/mcp", "/mcp/messages", "/mcp/", "/mcp/v/1"] {
        assert_eq!(at(&portico, path).tools().await, tools, "{path}");
    }
    assert_eq!(at(&portico, "/mcp/v/2").post(LIST).await.status, 404);
}

#[tokio::test]
async fn a_scope_is_one_vertical_behind_the_same_gate() {
    let portico = Project::demo().dev();
    for client in [
        at(&portico, "/mcp/scope/versicherung"),
        at(&portico, "/mcp?vertical=versicherung"),
        portico.client().with_header("x-mcp-vertical", "versicherung"),
    ] {
        assert_eq!(
            client.tool_names().await,
            ["versicherung_getInsuranceQuote", "versicherung_compareInsurance"]
        );
        let foreign = client
            .request("tools/call", json!({"name": "hotel_searchHotels", "arguments": berlin()}));
        assert_eq!(foreign.await.error()["code"], -32602);
        let widget = client
            .request("resources/read", json!({"uri": "ui://hotel/widget/hotel-results.html"}));
        assert_eq!(widget.await.error()["code"], -32002);
    }
    for (alias, prefix) in [
        ("flight", "flug_"),
        ("hotel", "hotel_"),
        ("holiday_package", "pauschalreise_"),
        ("vacation_renting", "ferienwohnung_"),
    ] {
        let names = at(&portico, &format!("/mcp/scope/{alias}")).tool_names().await;
        assert!(!names.is_empty() && names.iter().all(|name| name.starts_with(prefix)), "{alias}");
    }
    let unknown = at(&portico, "/mcp/scope/boats").post(LIST).await;
    assert!(unknown.status == 404 && unknown.text.contains("mietwagen"), "{unknown:?}");
    assert_eq!(at(&portico, "/mcp/scope/hotel?vertical=bahn").post(LIST).await.status, 400);
    assert_eq!(get(&portico, "/mcp/scope/hotel", "text/event-stream").await.status, 405);
}

#[tokio::test]
async fn what_is_withheld_is_shown_only_with_dashboard_access() {
    let portico = closed_demo().dev();
    let token = format!("Bearer {}", portico.project.run(&["token"]).exits(0).stdout.trim());
    let withheld = WITHHELD[0];
    for (authorization, may_see) in [(None, false), (Some(&token), true)] {
        let sign = |request: reqwest::RequestBuilder| match authorization {
            Some(token) => request.header("authorization", token),
            None => request,
        };
        let read_scope = json!({
            "jsonrpc": "2.0",
            "id": 1,
            "method": "resources/read",
            "params": {"uri": "proxy://meta/scope"},
        });
        for request in [
            http().get(portico.url("/mcp/scope/versicherung")),
            http().post(portico.url("/mcp")).json(&read_scope),
            http().post(portico.url("/mcp")).body(LIST),
        ] {
            let answer = Answer::to(sign(request)).await;
            assert!(
                answer.text.contains("versicherung_compareInsurance")
                    && answer.text.contains("withheld")
            );
            assert_eq!(answer.text.contains(withheld), may_see, "{}", answer.text);
        }
        for request in [
            http().post(portico.url("/mcp?bypass-conformance=true")).body(LIST),
            http().get(portico.url("/feedback")),
            http().get(portico.url("/conformance")),
        ] {
            assert_eq!(
                Answer::to(sign(request)).await.text.contains("estimateInsuranceRisk"),
                may_see
            );
        }
        let logs = http().get(portico.url("/logs")).header("accept", "application/json");
        assert_eq!(Answer::to(sign(logs)).await.status, if may_see { 200 } else { 401 });
    }
}

#[tokio::test]
async fn bypass_calls_a_withheld_tool_and_is_marked_in_the_logs() {
    let portico = Project::demo().dev();
    let unknown = portico.client().request("tools/call", json!({"name": WITHHELD[0]})).await;
    assert_eq!(unknown.error()["code"], -32602);
    let bypass = at(&portico, "/mcp?bypass-conformance=true").with_header("x-request-id", "b1");
    assert_eq!(bypass.call(WITHHELD[0], json!({})).await["structuredContent"]["riskClass"], 3);
    let record = record(&portico, "b1").await;
    assert_eq!(record["bypass"], true);
}

pub async fn record(portico: &Running, id: &str) -> Value {
    let path = format!("/logs?id={id}");
    eventually("the call's record", async || portico.get(&path).await.json["calls"].get(0).cloned())
        .await
}

#[tokio::test]
async fn an_old_client_gets_an_event_stream() {
    let portico = Project::demo().dev();
    let open = || http().get(portico.url("/mcp")).header("accept", "text/event-stream");
    assert_eq!(Answer::to(open().header("mcp-protocol-version", "2025-06-18")).await.status, 405);
    assert_eq!(portico.get("/mcp").await.status, 405);

    let mut stream = open().send().await.unwrap();
    let mut read_until = async |wanted: &str| {
        let mut text = String::new();
        while !(text.contains(wanted) && text.ends_with("\n\n")) {
            text += std::str::from_utf8(&stream.chunk().await.unwrap().unwrap()).unwrap();
        }
        text
    };
    let opening = read_until("event: endpoint").await;
    let endpoint = opening.lines().find_map(|line| line.strip_prefix("data: ")).unwrap();
    assert!(endpoint.starts_with("/mcp/messages?"), "{opening}");
    assert_eq!(at(&portico, endpoint).post(LIST).await.status, 202);
    read_until("hotel_searchHotels").await;

    portico.project.run(&["retire", "bahn"]).exits(0);
    read_until("notifications/tools/list_changed").await;

    portico.project.write("portico.toml", format!("{}\n# edited", demo_config()));
    let is_reloaded = async || portico.stderr().contains("edited config is in use").then_some(());
    portico_testkit::eventually("the config is reloaded", is_reloaded).await;
    assert_eq!(at(&portico, endpoint).post(LIST).await.status, 202);
    read_until("hotel_searchHotels").await;
}

#[tokio::test]
async fn health_the_challenge_and_a_misplaced_request() {
    let portico =
        Project::new(&format!("openai_apps_challenge = \"tok-1\"\n{}", demo_config())).dev();
    let mut health = portico.get("/health").await.json;
    health["last_refresh"].take().as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let expected = json!({
        "status": "healthy", "mock_mode": true, "core_api_url": "N/A (mock mode)",
        "catalog_version": 1, "last_refresh": null,
    });
    assert_eq!(health, expected);
    assert_eq!(portico.get("/.well-known/openai-apps-challenge").await.text, "tok-1");

    for path in [format!("/{LIST}"), format!("/mcp/{LIST}"), format!("/mcp{LIST}")] {
        let refused = at(&portico, &path).post("").await;
        assert_eq!(refused.status, 400, "{path}");
        assert!(refused.json["error"].is_string() && refused.json["hint"].is_string(), "{path}");
    }
}

#[tokio::test]
async fn every_page_shows_what_it_is_for() {
    let portico = Project::demo().dev();
    let client = portico
        .client()
        .with_header("x-request-id", "p1")
        .with_header("openai-conversation-id", "c");
    client.call("bahn_getTrainDetails", json!({})).await;
    record(&portico, "p1").await;
    // The rollups follow the record by a moment.
    let is_counted = async || {
        get(&portico, "/logs/health", "text/html").await.text.contains("bahn").then_some(())
    };
    eventually("the call is counted", is_counted).await;
    for (path, shown) in [
        (
            "/dashboard",
            &[
                "/mcp",
                "hotel_bookHotel",
                "estimateInsuranceRisk",
                "searchFlight",
                "hotel-results",
                "funnel",
            ][..],
        ),
        ("/conformance", &["inputSchema_missing", "bestRentalDeals"]),
        ("/versioning", &["pauschalreise", "git", "portico publish"]),
        ("/widgets/preview/hotel-results", &["Berlin"]),
        ("/logs", &["bahn_getTrainDetails"]),
        ("/logs/conversations", &["bahn"]),
        ("/logs/health", &["bahn"]),
        ("/logs/insights", &["connectionId"]),
        ("/sandbox", &["sandbox"]),
    ] {
        let page = get(&portico, path, "text/html").await;
        assert_eq!(page.status, 200, "{path}");
        for words in shown {
            assert!(
                page.text.to_lowercase().contains(&words.to_lowercase()),
                "{path} lacks {words}"
            );
        }
    }
    let root = get(&portico, "/", "text/html").await;
    assert!(root.header("location") == Some("/dashboard") || root.text.contains("hotel_bookHotel"));
    assert_eq!(
        get(&portico, "/feedback/versicherung", "*/*").await.json["withheldTools"],
        json!([WITHHELD[0]])
    );
}

#[tokio::test]
async fn hand_typed_requests_work() {
    let portico = Project::demo().dev();
    let curl = async |body: &str| {
        let request = http().post(portico.url("/mcp/")).body(body.to_owned());
        Answer::to(request.header("content-type", "application/x-www-form-urlencoded"))
            .await
            .result()
    };
    assert!(
        curl(r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}"#).await["tools"]
            .is_array()
    );
    assert!(
        curl(r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}"#).await["serverInfo"]
            .is_object()
    );
    let bare =
        curl(r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"tc_extract"}}"#)
            .await;
    assert!(
        bare["isError"] == true && bare["content"][0]["text"].as_str().unwrap().contains("query")
    );
}

#[tokio::test]
async fn the_plain_envelope_works_for_every_tool() {
    let portico = Project::demo().dev();
    let post = async |body: Value| {
        let answer = portico.client().post(body.to_string()).await;
        assert_eq!(answer.status, 200, "{body}");
        answer.json
    };
    let data =
        portico.client().call("hotel_searchHotels", berlin()).await["structuredContent"].take();
    assert_eq!(
        post(json!({"tool": "hotel_searchHotels", "arguments": berlin(), "request_id": "e1"}))
            .await,
        json!({
            "success": true, "data": data, "request_id": "e1", "error": null, "debug_code": null,
        })
    );
    for (tool, debug_code) in [("tc_extract", "INVALID_ARGUMENTS"), ("tc_nothing", "UNKNOWN_TOOL")]
    {
        let failed = post(json!({"tool": tool, "arguments": {}})).await;
        assert_eq!(
            [&failed["success"], &failed["debug_code"]],
            [&json!(false), &json!(debug_code)]
        );
        assert!(
            failed["data"].is_null()
                && failed["error"].is_string()
                && failed["request_id"].is_string()
        );
    }
}

#[tokio::test]
async fn the_request_id_is_in_every_reply_but_only_in_a_scoped_result() {
    let portico = Project::demo().dev();
    for path in ["/health", "/dashboard", "/nowhere"] {
        assert!(portico.get(path).await.header("x-request-id").is_some(), "{path}");
    }
    for (path, id, is_inside) in
        [("/mcp", "req-public", false), ("/mcp/scope/hotel", "req-scoped", true)]
    {
        let client = at(&portico, path).with_header("x-request-id", id);
        let answer = client
            .request("tools/call", json!({"name": "hotel_searchHotels", "arguments": berlin()}))
            .await;
        assert_eq!(answer.header("x-request-id"), Some(id));
        assert_eq!(answer.text.contains(id), is_inside);
        assert_eq!(answer.result()["_meta"].to_string().contains(id), is_inside);
        assert_eq!(record(&portico, id).await["tool"], "hotel_searchHotels");
    }
}

#[tokio::test]
async fn cors_is_closed_until_configured() {
    let portico = Project::demo().dev();
    let answer =
        portico.client().with_header("origin", "https://elsewhere.example").post(LIST).await;
    assert_eq!((answer.status, answer.header("access-control-allow-origin")), (403, None));
}
