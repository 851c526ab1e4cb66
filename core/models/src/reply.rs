//! What a model answered, with what the provider library leaves out of it.

use genai::chat::{self, ChatResponse, ContentPart, StopReason};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{ModelError, conversation::own_name};

/// A reply as its provider wants it back, reasoning signatures included. It is one string, so that
/// it survives a stay in a browser digit for digit.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Memo(pub(crate) String);

#[derive(Clone, Debug)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Set when the text is not a whole answer.
    pub shortfall: Option<Shortfall>,
    /// Goes into the next request as [`crate::Message::Assistant`].
    pub memo: Memo,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Shortfall {
    /// The model reached its limit of tokens.
    CutOff,
    /// The model, or its provider's filter, would not answer.
    Refused,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

impl Reply {
    pub(crate) fn from_response(response: ChatResponse) -> Result<Self, ModelError> {
        let body = response.captured_raw_body.unwrap_or_default();
        Self::of(response.content.into_parts(), response.stop_reason, &body)
    }

    /// The library gives up on a reply in one of OpenAI's formats whose arguments are not JSON.
    /// `None` when that is not what is wrong with `body`.
    pub(crate) fn from_unparsed(body: &Value) -> Option<Result<Self, ModelError>> {
        let choice = &body["choices"][0];
        let reason = choice["finish_reason"].as_str().or(body["status"].as_str());
        let reason = reason.map(|reason| StopReason::from(reason.to_owned()));
        let chat_calls =
            items(&choice["message"]["tool_calls"]).map(|it| (&it["id"], &it["function"]));
        let response_calls = items(&body["output"]).filter(|it| it["type"] == "function_call");

        let mut parts = Vec::new();
        for (id, call) in chat_calls.chain(response_calls.map(|it| (&it["call_id"], it))) {
            let (call_id, fn_name) = (id.as_str()?.to_owned(), call["name"].as_str()?.to_owned());
            let is_cut_off = matches!(reason, Some(StopReason::MaxTokens(_)));
            let arguments = match call["arguments"].as_str().map(str::trim) {
                // Some servers write a call without arguments in this way.
                Some("") if !is_cut_off => Ok(Value::Null),
                Some(text) => serde_json::from_str(text),
                None => Ok(call["arguments"].clone()),
            };
            let Ok(arguments) = arguments else {
                let tool = own_name(&fn_name).into();
                return Some(Err(match is_cut_off {
                    true => ModelError::ArgumentsCutOff { tool },
                    false => ModelError::ArgumentsNotJson { tool },
                }));
            };
            let fn_arguments = or_empty(arguments);
            parts.push(
                chat::ToolCall { call_id, fn_name, fn_arguments, thought_signatures: None }.into(),
            );
        }
        if parts.is_empty() {
            return None;
        }
        let text =
            choice["message"]["content"].as_str().into_iter().chain(output_texts(body, "text"));
        parts.splice(..0, text.filter(|text| !text.is_empty()).map(ContentPart::from));
        Some(Self::of(parts, reason, body))
    }

    fn of(
        mut parts: Vec<ContentPart>,
        reason: Option<StopReason>,
        body: &Value,
    ) -> Result<Self, ModelError> {
        let message = &body["choices"][0]["message"];
        let refusals = message["refusal"].as_str().into_iter().chain(output_texts(body, "refusal"));
        let refusals: Vec<_> = refusals.filter(|text| !text.is_empty()).collect();
        let shortfall = match reason {
            _ if !refusals.is_empty() => Some(Shortfall::Refused),
            Some(StopReason::ContentFilter(_)) => Some(Shortfall::Refused),
            Some(StopReason::MaxTokens(_)) => Some(Shortfall::CutOff),
            _ => None,
        };
        parts.extend(refusals.into_iter().map(ContentPart::from));
        // DeepSeek and Kimi refuse a conversation whose tool calls come back without it.
        if let Some(reasoning) = message["reasoning_content"].as_str() {
            parts.push(ContentPart::ReasoningContent(reasoning.into()));
        }

        let text = parts.iter().filter_map(ContentPart::as_text).collect::<Vec<_>>().join("\n\n");
        let calls = parts.iter().filter_map(ContentPart::as_tool_call).map(|call| ToolCall {
            id: call.call_id.clone(),
            name: own_name(&call.fn_name).into(),
            arguments: or_empty(call.fn_arguments.clone()),
        });
        let calls: Vec<_> = calls.collect();
        if text.trim().is_empty() && calls.is_empty() {
            let reason = reason.as_ref().map_or("none", |reason| reason.raw());
            return Err(ModelError::Empty { reason: reason.into() });
        }
        Ok(Self { text, calls, shortfall, memo: Memo(json!(parts).to_string()) })
    }
}

/// Google leaves out the arguments of a call that has none.
fn or_empty(arguments: Value) -> Value {
    if arguments.is_null() { json!({}) } else { arguments }
}

/// This key of each content block in a reply of the Responses API.
fn output_texts<'a>(body: &'a Value, key: &'a str) -> impl Iterator<Item = &'a str> {
    let messages = items(&body["output"]).filter(|item| item["type"] == "message");
    messages.flat_map(|item| items(&item["content"])).filter_map(move |block| block[key].as_str())
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
