//! What needs a Lambda event, such as a stage in the path, is in `checks/lambda`.

use portico_testkit::{Answer, http};
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_streamable_client_that_asks_for_a_stream_gets_405() {
    let portico = Project::new("").dev();
    for verb in ["GET", "DELETE"] {
        let request = http().request(verb.parse().unwrap(), portico.url("/mcp"));
        let request = request.header("accept", "text/event-stream");
        let answer = Answer::to(request.header("mcp-protocol-version", "2025-11-25")).await;
        assert_eq!(answer.status, 405);
        assert!(answer.header("allow").unwrap().contains("POST"));
    }
}

#[tokio::test]
async fn a_client_on_a_newer_revision_learns_what_is_supported() {
    let portico = Project::new("").dev();
    for version in ["2026-07-28", "2031-01-01"] {
        let opened =
            portico.client().request("initialize", json!({"protocolVersion": version})).await;
        assert_eq!(opened.result()["protocolVersion"], "2025-11-25");

        let client = portico.client().with_header("mcp-protocol-version", version);
        let listed = client.request("tools/list", json!({})).await;
        assert_eq!(listed.status, 400);
        assert_mentions(&listed.error()["data"]["supported"], &["2026-07-28", "2025-11-25"]);
    }
    assert!(portico.client().modern().tools().await.is_empty());
}

#[tokio::test]
async fn ids_come_back_with_their_type_and_notifications_get_no_body() {
    let portico = Project::new("").dev();
    for id in [json!(0), json!("0"), json!(""), json!(-1), json!(9007199254740995_u64)] {
        for method in ["tools/list", "no/such"] {
            let message = json!({"jsonrpc": "2.0", "id": id, "method": method});
            assert_eq!(portico.client().post(message.to_string()).await.json["id"], id);
        }
    }
    let answer = portico.client().post(r#"{"jsonrpc":"2.0","method":"notifications/x"}"#).await;
    assert_eq!((answer.status, answer.text.as_str()), (202, ""));
}

#[tokio::test]
async fn the_domain_challenge_is_exactly_the_token() {
    let path = "/.well-known/openai-apps-challenge";
    let closed = "openai_apps_challenge = \"t0ken-42\"\n[access]\ndashboards = \"token\"\n";
    let answer = Project::new(closed).dev().get(path).await;
    assert_eq!((answer.status, answer.text.as_str()), (200, "t0ken-42"));
    assert!(answer.header("content-type").unwrap().starts_with("text/plain"));
    assert_eq!(Project::new("").dev().get(path).await.status, 404);
}

#[tokio::test]
async fn without_oauth_no_page_passes_for_its_metadata() {
    let portico = Project::new("").dev();
    for name in ["oauth-protected-resource", "oauth-protected-resource/mcp", "openid-configuration"]
    {
        assert_eq!(portico.get(&format!("/.well-known/{name}")).await.status, 404, "{name}");
    }
}
