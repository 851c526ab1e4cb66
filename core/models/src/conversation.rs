//! A conversation in the terms of MCP, and its translation for the provider library.

use genai::chat::{self, ChatMessage, ChatRequest, ContentPart, ToolResponse};
use portico_protocol::{Object, Tool, result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Memo, ModelError};

/// About what hosts pass on; more would only be refused as too long.
const MAX_RESULT_CHARS: usize = 60_000;
/// The library turns a tool of the first name into the provider's own search, so a model is given
/// the second.
const RESERVED: (&str, &str) = ("web_search", "web_search_");

#[derive(Clone, Copy, Default)]
pub struct Conversation<'a> {
    pub system: &'a str,
    /// Those that are only for widgets are left out.
    pub tools: &'a [Tool],
    pub messages: &'a [Message],
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Message {
    User(String),
    Assistant(Memo),
    /// The answer to one [`ToolCall`].
    Tool {
        id: String,
        name: String,
        content: String,
    },
}

impl Message {
    /// What a model is shown of a `tools/call` result. Its `_meta` is for the widget alone.
    pub fn tool_result(id: &str, name: &str, result: &Object) -> Self {
        let text = result::text(result);
        let mut content = match result.get("structuredContent") {
            _ if result::is_error(result) => format!("Error: {text}"),
            Some(data) if serde_json::from_str::<Value>(&text).is_ok_and(|same| same == *data) => {
                text
            }
            Some(data) => format!("{text}\n{data}").trim_start().into(),
            None if text.is_empty() => "The tool returned no text.".into(),
            None => text,
        };
        if let Some((end, _)) = content.char_indices().nth(MAX_RESULT_CHARS) {
            content.replace_range(end.., "\n[The rest was cut off.]");
        }
        Self::Tool { id: id.into(), name: name.into(), content }
    }
}

/// A system prompt like a host's, around the `instructions` of an MCP server.
pub fn host_prompt(instructions: &str) -> String {
    format!(
        "You are a helpful assistant. Call a tool when one fits the request, and otherwise answer \
         directly. Answer briefly, in plain text and in the user's language. Today is {}.\n\n\
         {instructions}",
        jiff::Timestamp::now().strftime("%A, %Y-%m-%d")
    )
}

impl Conversation<'_> {
    pub(crate) fn to_request(self) -> Result<ChatRequest, ModelError> {
        let mut request = ChatRequest::default();
        for message in self.messages {
            let next = match message {
                Message::User(text) => ChatMessage::user(text),
                Message::Assistant(Memo(memo)) => {
                    let mut parts: Vec<ContentPart> =
                        serde_json::from_str(memo).map_err(|_| ModelError::DamagedMemo)?;
                    parts.retain(|part| !matches!(part, ContentPart::Binary(_)));
                    ChatMessage::assistant(parts)
                }
                Message::Tool { id, name, content } => {
                    let response = ToolResponse::new(id, content).with_fn_name(declared_name(name));
                    // Providers want the answers to parallel calls in one message.
                    if let Some(last) = request.messages.last_mut()
                        && last.content.contains_tool_response()
                    {
                        last.content.push(response);
                        continue;
                    }
                    response.into()
                }
            };
            request.messages.push(next);
        }
        request.system = Some(self.system.to_owned()).filter(|system| !system.is_empty());
        let tools: Vec<_> =
            self.tools.iter().filter(|tool| tool.is_for_model()).map(declare).collect();
        request.tools = Some(tools).filter(|tools| !tools.is_empty());
        Ok(request)
    }
}

fn declare(tool: &Tool) -> chat::Tool {
    let mut schema = tool.input_schema().cloned().unwrap_or_else(|| json!({"type": "object"}));
    if let Some(schema) = schema.as_object_mut() {
        // OpenAI refuses an object without it.
        schema.entry("properties").or_insert_with(|| json!({}));
    }
    // In strict mode a model would have to send every optional argument.
    chat::Tool::new(declared_name(tool.name()))
        .with_description(tool.description().unwrap_or_default())
        .with_schema(schema)
        .with_strict(false)
}

fn declared_name(name: &str) -> &str {
    if name == RESERVED.0 { RESERVED.1 } else { name }
}

pub(crate) fn own_name(declared: &str) -> &str {
    if declared == RESERVED.1 { RESERVED.0 } else { declared }
}
