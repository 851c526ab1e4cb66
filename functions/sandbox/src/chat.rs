//! One reply of a model. The calls that it asks for are steps of their own.

use std::sync::Arc;

use axum::{Json, extract::State};
use portico_models::{Conversation, Message, host_prompt};
use portico_web::PageError;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{Body, NOT_OUR_FAULT, Sandbox, endpoint::Endpoint};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Chat {
    model: String,
    /// Absent for all of the visitor's verticals.
    vertical: Option<String>,
    messages: Vec<Message>,
}

pub(crate) async fn next_reply(
    State(sandbox): State<Arc<Sandbox>>,
    endpoint: Endpoint,
    Body(chat): Body<Chat>,
) -> Result<Json<Value>, PageError> {
    // Only what the operator offers: the keys would pay for any model.
    let (_, model) =
        sandbox.models.offered().find(|(name, _)| *name == chat.model).ok_or_else(|| {
            PageError::not_found(format!("The sandbox offers no model \"{}\".", chat.model))
        })?;
    let model =
        model.map_err(|problem| PageError::bad_request(format!("Cannot chat: {problem}.")))?;
    let vertical = chat.vertical.as_deref();
    let tools = endpoint.tools(vertical).await?;
    let system = host_prompt(&endpoint.instructions(vertical).await?);

    let started = Instant::now();
    let conversation = Conversation { system: &system, tools: &tools, messages: &chat.messages };
    let reply = model.reply(&conversation, endpoint.time_left()).await.map_err(|error| {
        PageError::new(NOT_OUR_FAULT, format!("No reply from {}: {error}", chat.model))
    })?;
    let calls = reply.calls.iter().map(
        |call| json!({"id": call.id, "name": call.name, "arguments": call.arguments.to_string()}),
    );
    Ok(Json(json!({
        "text": reply.text,
        "calls": calls.collect::<Vec<_>>(),
        "shortfall": reply.shortfall,
        "ms": started.elapsed().as_millis(),
        "message": Message::Assistant(reply.memo.clone()),
    })))
}
