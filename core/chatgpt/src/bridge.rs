//! Puts `assets/bridge.js` into a widget, with the names of the widget's own vertical.
//!
//! A widget calls tools by the names that its own server gave them, and a host refuses a name that
//! is not listed before the proxy sees it. So the names have to be translated inside the widget.

use std::{collections::BTreeSet, fmt::Write, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use lol_html::{HtmlRewriter, Settings, element};
use portico_protocol::{Object, Tool};
use portico_proxy::WidgetContext;
use serde_json::{Value, json};

/// Without comment lines and indentation, since every widget carries a copy.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let lines = include_str!("../assets/bridge.js").lines().map(str::trim);
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with(['/', '*']);
    lines.filter(is_code).collect::<Vec<_>>().join("\n")
});

pub(crate) fn install(item: &mut Object, context: &WidgetContext<'_>) {
    let contract = context.contract;
    let mime_type = item.get("mimeType").and_then(Value::as_str).unwrap_or("text/html");
    let is_html = mime_type.trim().to_ascii_lowercase().starts_with("text/html");
    if !is_html || !contract.bridge || contract.namespace.prefix().is_empty() {
        return;
    }
    if let Some(Value::String(html)) = item.get_mut("text") {
        if let Some(at) = insertion_point(html.as_bytes()) {
            html.insert_str(at, &script_element(context));
        }
    } else if let Some(Value::String(blob)) = item.get_mut("blob") {
        let unwrapped: String = blob.split_ascii_whitespace().collect();
        if let Ok(mut html) = BASE64_STANDARD.decode(unwrapped)
            && let Some(at) = insertion_point(&html)
        {
            html.splice(at..at, script_element(context).into_bytes());
            *blob = BASE64_STANDARD.encode(html);
        }
    }
}

/// Just inside `<head>`, or before the first element of a document that has none: after the doctype,
/// which must stay first, and before any script. `None` if there is no element, and so no script.
fn insertion_point(html: &[u8]) -> Option<usize> {
    let mut point = None;
    let find = element!("*", |element| {
        let tag = element.source_location().bytes();
        point = match element.tag_name().as_str() {
            "html" => return Ok(()),
            "head" => Some(tag.end),
            _ => Some(tag.start),
        };
        Err("found".into())
    });
    let settings = Settings::new().append_element_content_handler(find);
    // The handler's error only stops the parser early: widgets run to hundreds of kilobytes.
    let _ = HtmlRewriter::new(settings, |_: &[u8]| {}).write(html);
    point
}

fn script_element(context: &WidgetContext<'_>) -> String {
    let contract = context.contract;
    let tools = contract.tools.iter().map(|tool| [&tool.source, Tool::name(&tool.definition)]);
    let uris = own_uris(context);
    let schemes = uris.iter().filter_map(|uri| Some(uri.split_once(':')?.0.to_ascii_lowercase()));
    // Such as `ui://shop/cart.html` under `shop`.
    let lookalikes = uris.iter().filter(|uri| contract.namespace.decode_uri(uri).is_some());
    let names = json!({
        "prefix": contract.namespace,
        "tools": tools.collect::<Vec<[&str; 2]>>(),
        "schemes": schemes.chain(["ui".into()]).collect::<BTreeSet<_>>(),
        "lookalikes": lookalikes.collect::<Vec<_>>(),
    });
    let (script, names) = (&*SCRIPT, script_literal(&names));
    format!("<script data-portico-bridge>{{\n{script}\ninstallBridge({names});\n}}</script>")
}

/// The URIs that the team lists, in its own spelling. Of a template, the part before its first variable.
fn own_uris(context: &WidgetContext<'_>) -> Vec<String> {
    let contract = context.contract;
    let namespace = &contract.namespace;
    let listed =
        contract.resources.iter().chain(context.resources).chain(&contract.resource_templates);
    let listed = listed.filter_map(|resource| resource.source.split('{').next().map(String::from));
    let widgets = contract.widgets.iter().filter_map(|widget| namespace.decode_uri(&widget.uri));
    listed.chain(widgets).collect()
}

/// JSON that cannot end its `<script>` and reads the same in any ASCII-based encoding.
fn script_literal(value: &Value) -> String {
    let mut literal = String::new();
    for unit in value.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() && byte != b'<' => literal.push(byte.into()),
            _ => _ = write!(literal, "\\u{unit:04x}"),
        }
    }
    literal
}
