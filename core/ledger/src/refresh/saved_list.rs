//! A saved `tools/list` as a whole offer. All but the tools is taken to be as the server last had it.

use std::collections::BTreeMap;

use portico_conformance::unbranded;
use portico_protocol::{Offer, Tool, widget};
use portico_releases::{Contract, ItemKind, Observed, Published};
use serde_json::{Value, json};

/// `bodies` are those of the observed widgets, by public URI.
pub(super) fn completed(
    saved: Offer,
    observed: &Observed,
    bodies: BTreeMap<String, Value>,
) -> Offer {
    let contract = &observed.contract;
    let own_uri = |uri: String| contract.namespace.decode_uri(&uri).unwrap_or(uri);
    let mut widgets: BTreeMap<_, _> =
        bodies.into_iter().map(|(uri, body)| (own_uri(uri), body)).collect();
    let is_public = saved.tools.iter().any(|tool| {
        let is_public_link = |uri: &str| !widgets.contains_key(uri) && is_widget_of(contract, uri);
        unbranded(tool) != *tool || tool.widget_uris().into_iter().any(is_public_link)
    });
    let as_offered =
        |tool: &Tool| if is_public { as_on_server(tool, contract) } else { tool.clone() };
    let tools: Vec<_> = saved.tools.iter().map(as_offered).collect();
    // Nothing can be known of a widget that is newly linked, so nothing is held against it.
    for uri in tools.iter().flat_map(Tool::widget_uris) {
        widgets.entry(uri.to_owned()).or_insert_with(|| blank_widget(uri));
    }

    let list = |kind: ItemKind| -> Vec<Value> {
        let followed = observed.resources.listed.iter().filter(|_| kind == ItemKind::Resource);
        contract.list(kind).chain(followed).map(|entry| under_own_name(entry, kind)).collect()
    };
    Offer {
        server: contract.server.clone(),
        tools,
        prompts: list(ItemKind::Prompt),
        resources: list(ItemKind::Resource),
        resource_templates: list(ItemKind::ResourceTemplate),
        widgets: Some(widgets),
        ..saved
    }
}

fn is_widget_of(contract: &Contract, uri: &str) -> bool {
    contract.widgets.iter().any(|widget| widget.uri == uri)
}

/// A tool of a list that was saved from Portico, not from the team's server.
fn as_on_server(public: &Tool, contract: &Contract) -> Tool {
    let mut tool = unbranded(public);
    if let Some(known) = contract.tool(public.name()) {
        tool.0["name"] = known.source.as_str().into();
    }
    for pointer in widget::LINK_POINTERS {
        if let Some(Value::String(uri)) = tool.0.pointer_mut(&format!("/_meta{pointer}"))
            && let Some(own) = contract.namespace.decode_uri(uri)
        {
            *uri = own;
        }
    }
    tool
}

fn under_own_name(entry: &Published, kind: ItemKind) -> Value {
    let mut definition = entry.definition.clone();
    definition[kind.name_field()] = entry.source.as_str().into();
    definition
}

fn blank_widget(uri: &str) -> Value {
    let meta = json!({"ui": {"csp": {"connectDomains": [], "resourceDomains": []}}});
    json!({"contents": [{"uri": uri, "mimeType": widget::MIME_TYPE, "text": "<!doctype html>", "_meta": meta}]})
}
