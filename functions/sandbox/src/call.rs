//! One tool call, under the rules that a host keeps.

use axum::{Json, http::StatusCode};
use portico_models::Message;
use portico_protocol::{Tool, json};
use portico_web::PageError;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{Body, endpoint::Endpoint, page::describe};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Call {
    /// Absent for whichever of the visitor's verticals lists the tool now.
    vertical: Option<String>,
    tool: String,
    /// JSON text, because a browser would round large numbers.
    arguments: String,
    by: Caller,
    /// The user has agreed to a tool that is not read-only.
    #[serde(default)]
    confirmed: bool,
    /// Groups the calls in the logs.
    conversation: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Caller {
    User,
    Widget,
    /// With the id that the model gave its call.
    Model(String),
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(crate) enum CallResult {
    /// Nothing was called. The user has to agree first.
    Ask { destructive: bool },
    Done {
        tool: Box<Value>,
        result: Value,
        ms: u128,
        /// The result as the model is to be shown it.
        message: Option<Message>,
    },
}

pub(crate) async fn call_tool(
    endpoint: Endpoint,
    Body(call): Body<Call>,
) -> Result<Json<CallResult>, PageError> {
    let name = &call.tool;
    let arguments = json::parse(call.arguments.as_bytes(), json::MAX_DEPTH).map_err(|error| {
        PageError::bad_request(format!("The arguments cannot be read: {error}."))
    })?;
    let vertical = &match call.vertical {
        Some(vertical) => vertical,
        None => endpoint.vertical_of(name).await?,
    };
    let tool = &endpoint.tool(vertical, name).await?;
    let hidden_from = match call.by {
        Caller::Widget if !is_for_widgets(tool) => Some("widgets"),
        Caller::Model(_) if !tool.is_for_model() => Some("the model"),
        _ => None,
    };
    if let Some(whom) = hidden_from {
        let message = format!("The visibility of \"{name}\" hides it from {whom}.");
        return Err(PageError::new(StatusCode::FORBIDDEN, message));
    }
    let hints = tool.hints();
    if !hints.read_only && !call.confirmed {
        return Ok(Json(CallResult::Ask { destructive: hints.destructive }));
    }

    let mut params = json!({"name": name, "arguments": arguments});
    if let Some(conversation) = &call.conversation {
        params["_meta"] = json!({"openai/session": conversation});
    }
    let started = Instant::now();
    let result = endpoint.request(vertical, "tools/call", params).await?;
    let ms = started.elapsed().as_millis();
    let message = match (&call.by, result.as_object()) {
        (Caller::Model(id), Some(result)) => Some(Message::tool_result(id, name, result)),
        _ => None,
    };
    Ok(Json(CallResult::Done { tool: describe(vertical, tool).into(), result, ms, message }))
}

fn is_for_widgets(tool: &Tool) -> bool {
    let meta = &tool.0["_meta"];
    match meta["ui"]["visibility"].as_array() {
        Some(audiences) => audiences.contains(&json!("app")),
        None => meta["openai/widgetAccessible"] != false,
    }
}
