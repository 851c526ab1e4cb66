//! Replies and names that the provider library alone gets wrong.

use portico_models::{Conversation, Message, ModelError, Reply, Shortfall};
use portico_protocol::{Tool, json::into_object};
use portico_testkit::{ModelStub, Says, tool};
use serde_json::{Value, json};

use crate::{LIMIT, ask, model, models};

fn chat(message: Value, reason: &str) -> (&'static str, Value) {
    ("openai-compatible", json!({"choices": [{"message": message, "finish_reason": reason}]}))
}

fn responses(item: Value, status: &str) -> (&'static str, Value) {
    let body =
        json!({"id": "r", "object": "response", "status": status, "model": "m", "output": [item]});
    ("openai", body)
}

/// A call of `get_a` in both of OpenAI's formats.
fn calls(arguments: &str, is_cut_off: bool) -> [(&'static str, Value); 2] {
    let (reason, status) =
        if is_cut_off { ("length", "incomplete") } else { ("stop", "completed") };
    let call = json!({"id": "1", "type": "function", "function": {"name": "get_a", "arguments": arguments}});
    let item =
        json!({"type": "function_call", "call_id": "1", "name": "get_a", "arguments": arguments});
    [
        chat(json!({"tool_calls": [call], "reasoning_content": "Hm."}), reason),
        responses(item, status),
    ]
}

async fn reply_of((provider, body): (&str, Value)) -> Result<Reply, ModelError> {
    let stub = ModelStub::new(move |_| Says::Body(body.clone()));
    let messages = [Message::User("Hello".into())];
    let conversation = Conversation { messages: &messages, ..Default::default() };
    model(provider, &stub.url(), ModelStub::KEY).reply(&conversation, LIMIT).await
}

#[tokio::test]
async fn empty_arguments_are_none_and_broken_ones_are_the_models_fault() {
    for body in calls("", false) {
        assert_eq!(reply_of(body).await.unwrap().calls[0].arguments, json!({}));
    }
    let tool = || "get_a".to_owned();
    for body in calls(r#"{"city": "Ber"#, true) {
        assert_eq!(reply_of(body).await.unwrap_err(), ModelError::ArgumentsCutOff { tool: tool() });
    }
    for body in calls("city=Berlin", false) {
        assert_eq!(
            reply_of(body).await.unwrap_err(),
            ModelError::ArgumentsNotJson { tool: tool() }
        );
    }
}

#[tokio::test]
async fn a_refusal_and_a_cut_off_answer_say_what_they_are() {
    let message = |block| json!({"type": "message", "content": [block]});
    for (body, shortfall) in [
        (chat(json!({"content": null, "refusal": "Words"}), "stop"), Some(Shortfall::Refused)),
        (
            responses(message(json!({"type": "refusal", "refusal": "Words"})), "completed"),
            Some(Shortfall::Refused),
        ),
        (chat(json!({"content": "Words"}), "length"), Some(Shortfall::CutOff)),
        (
            responses(message(json!({"type": "output_text", "text": "Words"})), "incomplete"),
            Some(Shortfall::CutOff),
        ),
        (chat(json!({"content": "Words", "refusal": null}), "stop"), None),
    ] {
        let reply = reply_of(body).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.shortfall), ("Words", shortfall));
    }
}

#[tokio::test]
async fn reasoning_goes_back_with_the_call_that_it_led_to() {
    let [body, _] = calls("{}", false);
    let messages = [
        Message::User("Hello".into()),
        Message::Assistant(reply_of(body).await.unwrap().memo),
        Message::tool_result("1", "get_a", &into_object(json!({}))),
    ];
    let stub = ModelStub::obedient();
    let conversation = Conversation { messages: &messages, ..Default::default() };
    model("openai-compatible", &stub.url(), ModelStub::KEY)
        .reply(&conversation, LIMIT)
        .await
        .unwrap();
    assert_eq!(stub.asked()[0].body["messages"][1]["reasoning_content"], "Hm.");
}

#[tokio::test]
async fn a_model_keeps_its_whole_name() {
    let stub = ModelStub::obedient();
    for provider in ["openai", "anthropic", "openai-compatible"] {
        let settings = json!({"m": {"provider": provider, "model": "qwen3-max", "url": stub.url(), "key_variable": "KEY"}});
        let model = models(settings, &[("KEY", ModelStub::KEY)]).choose(None).unwrap();
        ask(&model, LIMIT).await.unwrap();
        let asked = stub.asked().pop().unwrap();
        assert_eq!(asked.model, "qwen3-max");
        assert!(!asked.body.to_string().contains("effort"), "{}", asked.body);
    }
}

#[tokio::test]
async fn a_tool_named_web_search_stays_the_teams() {
    let stub = ModelStub::new(|asked| Says::Calls(vec![(asked.tools[0].clone(), json!({}))]));
    let (tools, messages) = ([Tool(tool("web_search"))], [Message::User("Hello".into())]);
    for provider in ModelStub::PROVIDERS {
        let conversation = Conversation { system: "", tools: &tools, messages: &messages };
        let reply = model(provider, &stub.url(), ModelStub::KEY).reply(&conversation, LIMIT).await;
        assert_eq!(reply.unwrap().calls[0].name, "web_search", "{provider}");
        let declared = stub.asked().pop().unwrap().body["tools"].to_string();
        assert!(declared.contains(tools[0].description().unwrap()), "{declared}");
    }
}
