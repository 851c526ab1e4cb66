//! What the proxy says of itself in `initialize` and `server/discover`.

use portico_protocol::{Era, LEGACY_VERSIONS, Object, VERSIONS, json::into_object};
use portico_releases::AppSettings;
use serde_json::{Value, json};

use crate::{
    Transport,
    exchange::Exchange,
    outbound::era::{self, server_info},
};

pub(crate) fn initialize(exchange: &Exchange<'_>, params: &Object) -> Object {
    let requested = params.get("protocolVersion").and_then(Value::as_str);
    let version =
        requested.filter(|version| LEGACY_VERSIONS.contains(version)).unwrap_or(LEGACY_VERSIONS[0]);
    into_object(json!({
        "protocolVersion": version,
        "capabilities": capabilities(exchange, exchange.context.transport == Transport::Stream),
        "serverInfo": server_info(exchange.index.app()),
        "instructions": instructions(exchange),
    }))
}

pub(crate) fn discover(exchange: &Exchange<'_>) -> Object {
    let mut result = into_object(json!({
        "supportedVersions": VERSIONS,
        "capabilities": capabilities(exchange, false),
        "instructions": instructions(exchange),
    }));
    era::allow_caching(&mut result, exchange.is_public());
    era::dress_for_host(&mut result, Era::Modern, exchange.index.app());
    result
}

/// MCP's own are the same whatever the verticals have today: a host asks once, and the catalog grows
/// later. An extension is the app's, so of several verticals that declare one the first has it.
fn capabilities(exchange: &Exchange<'_>, can_notify: bool) -> Value {
    let list = if can_notify { json!({"listChanged": true}) } else { json!({}) };
    let mut all = json!({"tools": list, "resources": list, "prompts": list, "completions": {}});
    let verticals = exchange.index.verticals(exchange.scope);
    for (name, extension) in verticals.flat_map(|it| exchange.services.host.extensions(it)) {
        if all["extensions"][&name].is_null() {
            all["extensions"][name] = extension;
        }
    }
    all
}

/// The request comes first, since ChatGPT gives most weight to the first 512 characters.
fn instructions(exchange: &Exchange<'_>) -> String {
    let opening = exchange.index.app().and_then(|app| app.opening.as_deref());
    let mut text = String::from(opening.unwrap_or(AppSettings::OPENING_OF_FORMAT_1));
    for served in exchange.index.verticals(exchange.scope) {
        let contract = &served.contract;
        text += &match contract.namespace.prefix() {
            "" => format!("\n- {} (no prefix)", contract.vertical),
            prefix => format!("\n- {prefix}_*"),
        };
        if let Some(about) = &contract.about {
            text += &format!(": {about}");
        }
    }
    for served in exchange.index.verticals(exchange.scope) {
        if let Some(own) = &served.contract.instructions {
            text += &format!("\n\nFor the tools of {} alone: {own}", served.id());
        }
    }
    text
}
