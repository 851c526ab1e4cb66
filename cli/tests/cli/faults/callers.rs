//! What a vertical learns of who calls: the session, and the trace.

use portico_testkit::{Client, Reply};
use serde_json::json;

use super::*;

async fn session_of(stub: &Stub, client: &Client, meta: Value) -> String {
    client.request("tools/call", json!({"name": "hotel_get_room", "_meta": meta})).await.result();
    stub.seen("tools/call").pop().unwrap().header("mcp-session-id").unwrap().to_owned()
}

#[tokio::test]
async fn a_caller_is_the_user_else_the_conversation_else_the_hosts_session() {
    let hotel = stub_with(&["get_room"]).with_sessions();
    let portico = in_front_of(&hotel);
    let greeting = portico.client().request("initialize", json!({})).await;
    let id = greeting.header("mcp-session-id").unwrap();
    let (nobody, host) = (portico.client(), portico.client().with_header("mcp-session-id", id));
    let mut sessions = Vec::new();
    for (client, meta) in [
        (&host, json!({"openai/subject": id, "openai/session": "one"})),
        (&nobody, json!({"openai/subject": id, "openai/session": "two"})),
        (&host, json!({"openai/session": id})),
        (&nobody, json!({"openai/session": id})),
        (&host, json!({})),
        (&host, json!({})),
        (&nobody, json!({})),
        (&nobody, json!({})),
    ] {
        sessions.push(session_of(&hotel, client, meta).await);
    }
    let firsts = sessions.iter().map(|one| sessions.iter().position(|other| other == one).unwrap());
    assert_eq!(Vec::from_iter(firsts), [0, 0, 2, 2, 4, 4, 6, 7]);
}

#[tokio::test]
async fn another_process_on_the_same_store_continues_a_session_unless_it_is_shared() {
    for (setting, is_shared) in [("", false), ("sessions = \"shared\"\n", true)] {
        let hotel = stub_with(&["get_room"]).with_sessions();
        let project = Project::new(&(hotel.config("hotel") + setting));
        let (one, two) = (project.dev(), project.dev());
        let user = |name| json!({"openai/subject": name});
        let ann = session_of(&hotel, &one.client(), user("ann")).await;
        assert_eq!(session_of(&hotel, &one.client(), user("bob")).await == ann, is_shared);
        assert_eq!(session_of(&hotel, &two.client(), user("ann")).await == ann, !is_shared);
    }
}

#[tokio::test]
async fn the_model_is_warned_of_a_write_that_may_have_run_and_of_no_other() {
    let mut book = tool("book_room");
    book["annotations"]["readOnlyHint"] = false.into();
    let hotel = Stub::legacy().with_tools([book]).with_sessions();
    let portico = in_front_of(&hotel);
    portico.client().tools().await;
    for (method, is_warned) in [("tools/call", true), ("initialize", false)] {
        hotel.always(method, Reply::status(404));
        let result = portico.client().call("hotel_book_room", json!({})).await;
        assert_eq!(result.to_string().contains("may have happened"), is_warned, "{result}");
        assert_eq!(hotel.seen("tools/call").len(), 1);
    }
}

#[tokio::test]
async fn a_teams_span_is_the_child_of_porticos_if_that_is_exported() {
    let theirs = format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8));
    let collector = Stub::legacy();
    let exporting = format!("telemetry.otlp.url = \"{}\"\n", collector.url());
    for setting in ["", &exporting] {
        let hotel = stub_with(&["get_room"]);
        let portico = Project::new(&(setting.to_owned() + &hotel.config("hotel"))).dev();
        let params = json!({"name": "hotel_get_room", "_meta": {"traceparent": theirs}});
        portico.client().request("tools/call", params).await.result();
        let seen = &hotel.seen("tools/call")[0];
        let ours = seen.header("traceparent").unwrap();
        assert!(ours != theirs && ours[..35] == theirs[..35]);
        let expected = if setting.is_empty() { theirs.as_str() } else { ours };
        assert_eq!(seen.params()["_meta"]["traceparent"], expected);
    }
}
