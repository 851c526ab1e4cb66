//! Where a tool or a result names its widget.

use serde_json::Value;

use crate::Namespace;

pub const SCHEME: &str = "ui://";
pub const MIME_TYPE: &str = "text/html;profile=mcp-app";
/// The client capability extension without which servers may hide their widgets.
pub const EXTENSION: &str = "io.modelcontextprotocol/ui";

/// Pointers into `_meta`: the MCP Apps key, its deprecated flat form, and the older Apps SDK key.
pub const LINK_POINTERS: [&str; 3] =
    ["/ui/resourceUri", "/ui~1resourceUri", "/openai~1outputTemplate"];

/// The widget URIs in a `_meta` object, each once.
pub fn links(meta: &Value) -> Vec<&str> {
    let mut uris = Vec::new();
    for uri in LINK_POINTERS.iter().filter_map(|pointer| meta.pointer(pointer)?.as_str()) {
        if !uris.contains(&uri) {
            uris.push(uri);
        }
    }
    uris
}

/// Gives every widget link in a `_meta` object its public form.
pub fn encode_links(meta: &mut Value, namespace: &Namespace) {
    // Most results have no link, and following a pointer allocates.
    let may_link = |key: &String| key.starts_with("ui") || key.starts_with("openai/");
    if !meta.as_object().is_some_and(|meta| meta.keys().any(may_link)) {
        return;
    }
    for pointer in LINK_POINTERS {
        if let Some(Value::String(uri)) = meta.pointer_mut(pointer) {
            *uri = namespace.encode_uri(uri).into_owned();
        }
    }
}

/// Every origin that a widget's `_meta` lets it reach, load, frame or link to, in either spelling.
pub fn domains(meta: &Value) -> impl Iterator<Item = &str> {
    let policies = [&meta["ui"]["csp"], &meta["openai/widgetCSP"]];
    let lists = policies.into_iter().filter_map(Value::as_object).flat_map(|lists| lists.values());
    lists.filter_map(Value::as_array).flatten().filter_map(Value::as_str)
}

/// The same for a `resources/read` result.
pub fn body_domains(body: &Value) -> impl Iterator<Item = &str> {
    body["contents"].as_array().into_iter().flatten().flat_map(|it| domains(&it["_meta"]))
}
