//! `prompts/get`, and `completion/complete` for prompts and resource templates.

use portico_protocol::{Fault, Method, Object, json::into_object};
use serde_json::{Value, json};

use crate::{catalog::ServedVertical, exchange::Exchange, relay};

pub(crate) async fn get(exchange: &Exchange<'_>, mut params: Object) -> Result<Object, Fault> {
    let served = route(exchange, &mut params)?;
    let mut result = exchange.relay(served, Method::GetPrompt, params).await?;
    for content in
        relay::items_mut(&mut result, "messages").filter_map(|message| message.get_mut("content"))
    {
        relay::publish_uris(content, &served.release.namespace);
    }
    Ok(result)
}

pub(crate) async fn complete(exchange: &Exchange<'_>, mut params: Object) -> Result<Object, Fault> {
    let malformed = Fault::InvalidParams(
        r#""ref" must name a prompt ("ref/prompt") or a resource ("ref/resource")"#,
    );
    let Some(Value::Object(reference)) = params.get_mut("ref") else { return Err(malformed) };
    let served = match (
        reference.get("type").and_then(Value::as_str),
        reference.get("uri").and_then(Value::as_str),
    ) {
        (Some("ref/prompt"), _) => route(exchange, reference)?,
        (Some("ref/resource"), Some(uri)) => {
            let (served, source) = exchange
                .index
                .live_resource(uri, exchange.scope)
                .ok_or_else(|| Fault::UnknownResource(uri.into()))?;
            reference.insert("uri".into(), source.into());
            served
        }
        _ => return Err(malformed),
    };
    let nothing = || into_object(json!({"completion": {"values": []}}));
    // Asked even if it declares no `completions`: that capability is younger than the method.
    match exchange.relay(served, Method::Complete, params).await {
        Err(Fault::Relayed(error)) if error.code == portico_protocol::code::METHOD_NOT_FOUND => {
            Ok(nothing())
        }
        outcome => outcome,
    }
}

/// Finds the prompt that `holder["name"]` names, and puts the team's own name in its place.
fn route<'a>(exchange: &Exchange<'a>, holder: &mut Object) -> Result<ServedVertical<'a>, Fault> {
    let name = holder
        .get("name")
        .and_then(Value::as_str)
        .ok_or(Fault::InvalidParams(r#""name" must be a prompt's name"#))?;
    let found = exchange
        .index
        .prompt(name)
        .filter(|(served, _)| exchange.in_scope(&served.release.vertical));
    let (served, source) = found.ok_or_else(|| Fault::UnknownPrompt(name.into()))?;
    holder.insert("name".into(), source.into());
    Ok(served)
}
