use portico_protocol::{headers::MirroredParam, meta_key};
use portico_testkit::Reply;

use crate::*;

#[tokio::test]
async fn the_era_is_detected_once() {
    let opening = ["server/discover", "initialize", "notifications/initialized"];
    for (stub, opening) in [(modern(), &opening[..1]), (legacy(), &opening[..])] {
        let vertical = connect(&stub);
        for _ in 0..2 {
            assert_eq!(echo(&vertical).await.unwrap()["structuredContent"], json!({"n": 1}));
        }
        assert_eq!(methods(&stub), [opening, &["tools/call"; 2]].concat());
    }
}

#[tokio::test]
async fn every_kind_of_refusal_leads_to_initialize() {
    for refusal in [
        Reply::error(-32601, "Method not found"),
        Reply::Result(json!({})),
        Reply::Result(json!({"supportedVersions": ["2030-01-01"]})),
        Reply::raw(500, "text/plain", "Missing handler"),
        Reply::status(202),
        Reply::status(401),
        Reply::status(403),
        Reply::status(404),
        Reply::status(429),
        Reply::status(503),
        Reply::Reset,
        Reply::Hang,
    ] {
        let stub = legacy();
        let front = refusal.clone();
        stub.on("*", move |seen| match seen.method() {
            "server/discover" => front.clone(),
            _ => Reply::Normal,
        });
        assert!(echo(&connect(&stub)).await.is_ok(), "{refusal:?}");
    }
}

#[tokio::test]
async fn a_closed_door_says_nothing_of_the_era() {
    let stub = modern();
    let vertical = connect(&stub);
    stub.once("*", Reply::status(401));
    assert_eq!(echo(&vertical).await, Err(VerticalError::Status(401)));
    assert!(echo(&vertical).await.is_ok());
}

#[tokio::test]
async fn a_modern_server_may_be_slow_to_answer_the_discovery() {
    let stub = modern();
    stub.once("server/discover", Reply::Normal.after(Duration::from_millis(1500)));
    assert!(echo(&connect(&stub)).await.unwrap().get("resultType").is_some());
}

#[tokio::test]
async fn a_change_of_era_costs_no_read_and_one_write() {
    for stub in [legacy(), legacy().with_sessions()] {
        let vertical = connect(&stub);
        send(&vertical, read_by("a")).await.unwrap();
        stub.set_modern(true);
        assert!(send(&vertical, read_by("a")).await.unwrap().get("resultType").is_some());
        stub.set_modern(false);
        assert_eq!(echo(&vertical).await, Err(VerticalError::Status(400)));
        assert!(echo(&vertical).await.unwrap().get("resultType").is_none());
    }
}

#[tokio::test]
async fn a_failed_handshake_is_not_taken_for_the_tools_error() {
    let stub = legacy();
    stub.always("initialize", Reply::error(-32602, "no, see http://10.0.0.1/"));
    let error = echo(&connect(&stub)).await.unwrap_err();
    assert!(matches!(&error, VerticalError::Unreachable(why) if !why.contains("http")), "{error}");
}

#[tokio::test]
async fn a_modern_request_carries_its_meta_and_headers() {
    let stub = Stub::modern().with_tools([tool("søk")]);
    let mut request = call_of("søk", json!({"store": "oslo"}));
    request.params.insert("_meta".into(), json!({"openai/locale": "de-DE"}));
    request.input_capabilities.insert("elicitation".into(), json!({}));
    request.request_id = Some("r-1".into());
    request.mirrored_params = vec![
        MirroredParam {
            header: "mcp-param-store".into(),
            value: Some("oslo".into()),
            is_number: false,
        },
        MirroredParam { header: "mcp-param-page".into(), value: None, is_number: false },
    ];
    send(&connect(&stub), request).await.unwrap();

    let seen = &stub.seen("tools/call")[0];
    let meta = &seen.params()["_meta"];
    assert_eq!(meta["openai/locale"], "de-DE");
    let widgets =
        json!({"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}});
    assert_eq!(
        meta[meta_key::CLIENT_CAPABILITIES],
        json!({"elicitation": {}, "extensions": widgets})
    );
    assert_eq!(seen.header("mcp-protocol-version"), Some("2026-07-28"));
    assert_eq!(seen.header("mcp-name"), Some("=?base64?c8O4aw==?="));
    assert_eq!(seen.header("mcp-param-store"), Some("oslo"));
    assert_eq!(seen.header("mcp-param-page"), None);
    assert_eq!(seen.header("x-request-id"), Some("r-1"));
}

#[tokio::test]
async fn a_legacy_request_names_the_agreed_revision_and_nothing_modern() {
    let stub = legacy();
    stub.always("initialize", Reply::Result(json!({"protocolVersion": "2025-03-26"})));
    echo(&connect(&stub)).await.unwrap();
    let declared = &stub.seen("initialize")[0].body["params"]["capabilities"]["extensions"];
    assert!(declared["io.modelcontextprotocol/ui"].is_object());
    let seen = &stub.seen("tools/call")[0];
    assert_eq!(seen.header("mcp-protocol-version"), Some("2025-03-26"));
    assert_eq!(seen.params(), &json!({"name": "echo", "arguments": {"n": 1}}));
}

#[tokio::test]
async fn a_modern_error_keeps_its_code_and_data_whatever_the_status() {
    let stub = modern();
    let error = json!({"code": -32021, "message": "m", "data": {"requiredCapabilities": {}}});
    let sent = error.clone();
    stub.on("tools/call", move |seen| {
        let body = json!({"jsonrpc": "2.0", "id": seen.body["id"], "error": sent});
        Reply::raw(400, "application/json", body.to_string())
    });
    let expected = VerticalError::Rpc(serde_json::from_value(error).unwrap());
    assert_eq!(echo(&connect(&stub)).await, Err(expected));
    assert_eq!(methods(&stub), ["server/discover", "tools/call"]);
}
