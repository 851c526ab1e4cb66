#![allow(clippy::unwrap_used)]

mod replies;

use std::time::Duration;

use indexmap::IndexMap;
use portico_models::{Conversation, Message, Model, ModelError, ModelSettings, Models};
use portico_protocol::{Tool, json::into_object};
use portico_testkit::{ModelStub, Says, free_port, http, tool};
use serde_json::json;

const LIMIT: Duration = Duration::from_secs(20);

fn models(settings: serde_json::Value, environment: &[(&str, &str)]) -> Models {
    let settings: IndexMap<String, ModelSettings> = serde_json::from_value(settings).unwrap();
    let variable =
        |name: &str| environment.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into());
    Models::new(&settings, variable, &http())
}

fn model(provider: &str, url: &str, key: &str) -> Model {
    let settings =
        json!({"m": {"provider": provider, "model": "small", "url": url, "key_variable": "KEY"}});
    models(settings, &[("KEY", key)]).choose(None).unwrap()
}

async fn ask(model: &Model, limit: Duration) -> Result<String, ModelError> {
    let messages = [Message::User("Hello".into())];
    let reply =
        model.reply(&Conversation { messages: &messages, ..Default::default() }, limit).await;
    reply.map(|reply| reply.text)
}

#[tokio::test]
async fn each_provider_calls_tools_and_reads_their_results() {
    let arguments = json!({"id": 9007199254740993_u64, "radius": 1.5});
    let stub = ModelStub::obedient();
    let mut widget_only = tool("poll");
    widget_only["_meta"] = json!({"ui": {"visibility": ["app"]}});
    let tools = [Tool(tool("get_a")), Tool(widget_only)];
    for provider in ModelStub::PROVIDERS {
        let model = model(provider, &stub.url(), ModelStub::KEY);
        let mut messages = vec![Message::User(format!("call get_a {arguments}\ncall get_a {{}}"))];
        let turn = async |messages: &[Message]| {
            let conversation = Conversation { system: "Be brief.", tools: &tools, messages };
            model.reply(&conversation, LIMIT).await.unwrap()
        };

        let reply = turn(&messages).await;
        assert_eq!(
            reply.calls.iter().map(|call| &call.arguments).collect::<Vec<_>>(),
            [&arguments, &json!({})]
        );
        let asked = stub.asked().pop().unwrap();
        assert_eq!(
            (asked.system.as_str(), asked.tools),
            ("Be brief.", vec!["get_a".into()]),
            "{provider}"
        );

        messages.push(Message::Assistant(reply.memo));
        for (call, text) in reply.calls.iter().zip(["one", "two"]) {
            let result =
                json!({"content": [{"type": "text", "text": text}], "_meta": {"secret": 1}});
            messages.push(Message::tool_result(&call.id, &call.name, &into_object(result)));
        }
        assert_eq!(turn(&messages).await.text, "The tools said: one two", "{provider}");
    }
}

#[tokio::test]
async fn a_wrong_key_is_named_by_its_variable_alone() {
    let stub = ModelStub::obedient();
    for provider in ModelStub::PROVIDERS {
        let error = ask(&model(provider, &stub.url(), "sk-wrong-0123"), LIMIT).await.unwrap_err();
        assert!(error.to_string().ends_with("does not accept the key; check KEY"), "{error}");
    }
}

#[tokio::test]
async fn failures_are_put_in_plain_words() {
    let quoting = format!("No access\nfor {}", ModelStub::KEY);
    for (says, words) in [
        (Says::Error(403, quoting), "refused the request (HTTP 403). It says: No access for [key]"),
        (Says::Error(404, "Unknown".into()), r#"has no model "small""#),
        (Says::Error(429, "Slow down".into()), "rate limit or the quota is used up. It says: Slow"),
        (Says::Error(529, "Overloaded".into()), "is overloaded or has a fault (HTTP 529)"),
        (Says::Text(String::new()), "stopped without an answer"),
        (Says::WebPage, "something other than a model's reply"),
    ] {
        let stub = ModelStub::new(move |_| says.clone());
        for provider in ModelStub::PROVIDERS {
            let error =
                ask(&model(provider, &stub.url(), ModelStub::KEY), LIMIT).await.unwrap_err();
            assert!(error.to_string().contains(words), "{provider}: {error}");
        }
    }
    let closed = model("openai", &format!("http://127.0.0.1:{}", free_port()), "k");
    assert!(matches!(ask(&closed, LIMIT).await, Err(ModelError::Unreachable { .. })));
}

#[tokio::test]
async fn a_silent_provider_ends_at_the_limit() {
    let stub = ModelStub::new(|_| Says::Nothing);
    let limit = Duration::from_millis(100);
    let answer = ask(&model("google", &stub.url(), ModelStub::KEY), limit).await;
    assert_eq!(answer, Err(ModelError::Timeout { limit }));
}

#[tokio::test]
async fn a_busy_provider_is_asked_again() {
    let stub = ModelStub::new(|asked| match asked.number {
        1 => Says::Error(429, "Slow down".into()),
        _ => Says::Text("Hi".into()),
    });
    assert_eq!(ask(&model("anthropic", &stub.url(), ModelStub::KEY), LIMIT).await.unwrap(), "Hi");
}

#[tokio::test]
async fn the_environment_alone_is_enough() {
    let stub = ModelStub::obedient();
    let (url, key) = (format!("{}/v1/", stub.url()), format!("{}\r\n", ModelStub::KEY));
    let models = models(json!({}), &[("OPENAI_API_KEY", &key), ("OPENAI_BASE_URL", &url)]);
    assert_eq!(models.offered().map(|(name, _)| name).collect::<Vec<_>>(), ["openai"]);
    ask(&models.choose(Some("openai:llama3:8b")).unwrap(), LIMIT).await.unwrap();
    assert_eq!(stub.asked()[0].model, "llama3:8b");
}

#[tokio::test]
async fn a_compatible_server_is_not_given_the_openai_key() {
    let stub = ModelStub::obedient();
    let settings =
        json!({"local": {"provider": "openai-compatible", "model": "m", "url": stub.url()}});
    let model = models(settings, &[("OPENAI_API_KEY", ModelStub::KEY)]).choose(None).unwrap();
    assert!(matches!(ask(&model, LIMIT).await, Err(ModelError::KeyWanted { .. })));
}

#[test]
fn what_is_missing_is_named() {
    let refusal = |settings, name| models(settings, &[]).choose(name).err().unwrap().to_string();
    let google = json!({"fast": {"provider": "google", "model": "m"}});
    assert!(refusal(json!({}), None).starts_with("no model is set up: set OPENAI_API_KEY"));
    assert_eq!(
        refusal(google.clone(), None),
        r#"the model "fast" needs a key: set GEMINI_API_KEY"#
    );
    assert!(refusal(google, Some("fsat")).contains("name `fast`, or a provider"));
    assert!(
        refusal(json!({"m": {"provider": "openai-compatible", "model": "m"}}), None)
            .contains("needs a `url`")
    );
}
