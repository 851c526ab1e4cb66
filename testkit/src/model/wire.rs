//! The four request and response formats.

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::Asked;

const SIGNATURE: &str = "c2lnbmVk";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    ChatCompletions,
    Responses,
    Anthropic,
    Google,
}

/// A step of the conversation. Calls and results carry what pairs them up.
enum Event {
    User(String),
    Call(String),
    Result(String, String),
}

impl Format {
    pub(super) fn at(path: &str) -> Option<Self> {
        match path {
            "/v1/chat/completions" => Some(Self::ChatCompletions),
            "/v1/responses" => Some(Self::Responses),
            "/v1/messages" => Some(Self::Anthropic),
            _ => google_model(path).map(|_| Self::Google),
        }
    }

    pub(super) fn key(self, headers: &HeaderMap) -> Option<&str> {
        let header = |name| headers.get(name)?.to_str().ok();
        match self {
            Self::ChatCompletions | Self::Responses => {
                header("authorization")?.strip_prefix("Bearer ")
            }
            Self::Anthropic => header("anthropic-version").and(header("x-api-key")),
            Self::Google => header("x-goog-api-key"),
        }
    }

    pub(super) fn read(self, path: &str, body: &Value) -> Result<Asked, String> {
        let (system, tools, name, messages) = match self {
            Self::ChatCompletions => {
                (system_message(&body["messages"]), &body["tools"], "/function/name", "messages")
            }
            Self::Responses => (
                text(&body["instructions"]) + &system_message(&body["input"]),
                &body["tools"],
                "/name",
                "input",
            ),
            Self::Anthropic => (text(&body["system"]), &body["tools"], "/name", "messages"),
            Self::Google => (
                text(&body["systemInstruction"]["parts"]),
                &body["tools"][0]["functionDeclarations"],
                "/name",
                "contents",
            ),
        };
        let mut asked = Asked {
            model: google_model(path).map_or_else(|| text(&body["model"]), String::from),
            system,
            tools: items(tools).filter_map(|tool| tool.pointer(name)).map(text).collect(),
            body: body.clone(),
            ..Asked::default()
        };
        let mut open_calls = Vec::new();
        for message in items(&body[messages]) {
            for event in self.events(message)? {
                match event {
                    Event::User(prompt) if open_calls.is_empty() => {
                        (asked.prompt, asked.results) = (prompt, Vec::new());
                    }
                    Event::User(_) => return Err("A tool call has no result.".into()),
                    Event::Call(id) => open_calls.push(id),
                    Event::Result(id, content) => {
                        let call = open_calls.iter().position(|open| *open == id);
                        open_calls.remove(call.ok_or("A tool result answers no call.")?);
                        asked.results.push(content);
                    }
                }
            }
        }
        if open_calls.is_empty() { Ok(asked) } else { Err("A tool call has no result.".into()) }
    }

    fn events(self, message: &Value) -> Result<Vec<Event>, String> {
        let from_user = message["role"] == "user";
        let result = |id: &Value, content: &Value| Event::Result(text(id), text(content));
        let block = |block: &Value| match block["type"].as_str() {
            Some("tool_use") => Some(Event::Call(text(&block["id"]))),
            Some("tool_result") => Some(result(&block["tool_use_id"], &block["content"])),
            _ => from_user.then(|| Event::User(text(&block["text"]))),
        };
        let part = |part: &Value| match (part.get("functionCall"), part.get("functionResponse")) {
            (Some(call), _) => Some(Event::Call(text(&call["name"]))),
            (_, Some(answer)) => Some(result(&answer["name"], &answer["response"]["content"])),
            _ => from_user.then(|| Event::User(text(&part["text"]))),
        };
        Ok(match self {
            Self::Google => {
                let first_call =
                    items(&message["parts"]).find(|part| part.get("functionCall").is_some());
                if first_call.is_some_and(|part| part["thoughtSignature"] != SIGNATURE) {
                    return Err("Function call is missing a thought_signature.".into());
                }
                items(&message["parts"]).filter_map(part).collect()
            }
            Self::Anthropic if message["content"].is_array() => {
                items(&message["content"]).filter_map(block).collect()
            }
            _ if from_user => vec![Event::User(text(&message["content"]))],
            _ if message["role"] == "tool" => {
                vec![result(&message["tool_call_id"], &message["content"])]
            }
            _ if message["type"] == "function_call" => vec![Event::Call(text(&message["call_id"]))],
            _ if message["type"] == "function_call_output" => {
                vec![result(&message["call_id"], &message["output"])]
            }
            _ => items(&message["tool_calls"]).map(|call| Event::Call(text(&call["id"]))).collect(),
        })
    }

    pub(super) fn reply(
        self,
        asked: &Asked,
        text: Option<&str>,
        calls: &[(String, Value)],
    ) -> Value {
        let call = |(index, (name, arguments)): (usize, &(String, Value))| {
            let (id, encoded) = (format!("call_{}_{index}", asked.number), arguments.to_string());
            match self {
                Self::ChatCompletions => {
                    json!({"id": id, "type": "function", "function": {"name": name, "arguments": encoded}})
                }
                Self::Responses => {
                    json!({"type": "function_call", "call_id": id, "name": name, "arguments": encoded})
                }
                Self::Anthropic => {
                    json!({"type": "tool_use", "id": id, "name": name, "input": arguments})
                }
                Self::Google if index > 0 => {
                    json!({"functionCall": {"name": name, "args": arguments}})
                }
                Self::Google => {
                    json!({"functionCall": {"name": name, "args": arguments}, "thoughtSignature": SIGNATURE})
                }
            }
        };
        let calls: Vec<_> = calls.iter().enumerate().map(call).collect();
        let parts = |said: Value| if text.is_some() { json!([said]) } else { json!(calls) };
        let reason = |ended, called| if text.is_some() { ended } else { called };
        let model = &asked.model;
        match self {
            Self::ChatCompletions => {
                let message = json!({"role": "assistant", "content": text, "tool_calls": calls});
                let choice = json!({"index": 0, "message": message, "finish_reason": reason("stop", "tool_calls")});
                json!({"id": "chatcmpl-1", "object": "chat.completion", "model": model, "choices": [choice]})
            }
            Self::Responses => {
                let content = json!([{"type": "output_text", "text": text}]);
                let output =
                    parts(json!({"type": "message", "role": "assistant", "content": content}));
                json!({"id": "resp_1", "object": "response", "status": "completed", "model": model, "output": output})
            }
            Self::Anthropic => json!({
                "id": "msg_1", "type": "message", "role": "assistant", "model": model,
                "content": parts(json!({"type": "text", "text": text})),
                "stop_reason": reason("end_turn", "tool_use"),
                "usage": {"input_tokens": 1, "output_tokens": 1},
            }),
            Self::Google => {
                let content = json!({"role": "model", "parts": parts(json!({"text": text}))});
                json!({"candidates": [{"content": content, "finishReason": "STOP"}], "modelVersion": model})
            }
        }
    }

    pub(super) fn error(self, status: u16, message: &str) -> (u16, Value) {
        match (self, status) {
            (Self::Google, 401) => {
                let details = json!([{"reason": "API_KEY_INVALID"}]);
                (400, json!({"error": {"code": 400, "message": message, "details": details}}))
            }
            (Self::Google, _) => (status, json!({"error": {"code": status, "message": message}})),
            _ => (
                status,
                json!({"type": "error", "error": {"type": "api_error", "message": message}}),
            ),
        }
    }
}

fn google_model(path: &str) -> Option<&str> {
    path.strip_prefix("/v1beta/models/")?.strip_suffix(":generateContent")
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn system_message(messages: &Value) -> String {
    let system = items(messages).filter(|message| message["role"] == "system");
    system.map(|message| text(&message["content"])).collect()
}

/// A string, or the texts of a list of blocks.
fn text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        blocks => items(blocks).filter_map(|block| block["text"].as_str()).collect(),
    }
}
