use portico_chatgpt::ChatGpt;
use portico_proxy::{Caller, Host};
use serde_json::{Value, json};

use crate::headers;

#[test]
fn the_conversation_comes_from_meta_and_else_from_the_header() {
    let header = headers(&[("openai-conversation-id", "from-header")]);
    let caller = |meta| ChatGpt::default().caller(&meta, &header);
    assert_eq!(
        caller(json!({"openai/subject": "u1", "openai/session": "c1"})),
        Caller { user: Some("u1".into()), conversation: Some("c1".into()) }
    );
    for meta in [Value::Null, json!([1]), json!({"openai/subject": 7, "openai/session": " "})] {
        assert_eq!(caller(meta), Caller { user: None, conversation: Some("from-header".into()) });
    }
}

#[test]
fn only_chatgpt_signs_in_through_a_tool_result() {
    let challenge =
        r#"Bearer resource_metadata="https://hub.example/m", error="insufficient_scope""#;
    let sign_in = |meta: Value, agent| {
        ChatGpt::default().sign_in_result(challenge, &meta, &headers(&[("user-agent", agent)]))
    };
    let result = sign_in(Value::Null, "openai-mcp/1.0.0").unwrap();
    assert_eq!(result["isError"], true);
    assert_eq!(
        result["_meta"]["mcp/www_authenticate"],
        json!([format!(r#"{challenge}, error_description="Sign in first""#)])
    );
    assert_eq!(sign_in(json!({"openai/locale": "de-DE"}), "node"), Some(result));
    assert_eq!(sign_in(Value::Null, "Claude-User"), None);
    assert_eq!(sign_in(Value::Null, "curl/8"), None);
}
