//! `prompts/get`, and `completion/complete` for prompts and resource templates.

use portico_protocol::{Fault, Method, Object, json::into_object};
use portico_releases::ServedVertical;
use serde_json::{Value, json};

use crate::{exchange::Exchange, outbound::Public};

pub(crate) async fn get(exchange: &Exchange<'_>, mut params: Object) -> Result<Public, Fault> {
    let served = route(exchange, &mut params)?;
    exchange.relay(served, Method::GetPrompt, params).await
}

pub(crate) async fn complete(exchange: &Exchange<'_>, mut params: Object) -> Result<Public, Fault> {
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
    let nothing = || Public::own(into_object(json!({"completion": {"values": []}})));
    // Asked even if it declares no `completions`: that capability is younger than the method.
    match exchange.relay(served, Method::Complete, params).await {
        Err(Fault::Relayed(error)) if error.code == portico_protocol::code::METHOD_NOT_FOUND => {
            Ok(nothing())
        }
        outcome => outcome,
    }
}

/// Finds the prompt that `holder["name"]` names, and puts the team's own name in its place.
fn route<'a>(exchange: &Exchange<'a>, holder: &mut Object) -> Result<&'a ServedVertical, Fault> {
    let name = holder
        .get("name")
        .and_then(Value::as_str)
        .ok_or(Fault::InvalidParams(r#""name" must be a prompt's name"#))?;
    let found = exchange.index.prompt(name).filter(|(served, _)| exchange.in_scope(served.id()));
    let (served, source) = found.ok_or_else(|| Fault::UnknownPrompt(name.into()))?;
    holder.insert("name".into(), source.into());
    Ok(served)
}
