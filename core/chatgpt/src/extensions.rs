//! OpenAI's MCP extensions, which name tools and resources where a prefix would break them.
//!
//! <https://github.com/openai/mcp-extensions/blob/main/docs/spec.md>

use portico_protocol::{Object, Part, Payload};
use portico_releases::{PublishedTool, ServedVertical};
use serde_json::Value;

/// OpenAI's form SDK refuses to ask a host that does not declare it.
pub(crate) const ELICITATION: &str = "openai/elicitation";
const SETTINGS: &str = "openai/settings";
const MENTIONS: &str = "openai/mentions";
const PREVIEW: &str = "openai/preview";

/// Those of a vertical's extensions whose tools are all served.
pub(crate) fn declared(served: &ServedVertical) -> Object {
    let public = |(name, keys): (&str, &[&str])| {
        let mut extension = capability(served, name)?.clone();
        for key in keys {
            let tool = extension.get_mut(key)?;
            *tool = served.tools().find(|it| *tool == *it.source)?.name().into();
        }
        Some((name.to_owned(), extension))
    };
    let with_tools = [(SETTINGS, &["readTool", "updateTool"][..]), (MENTIONS, &["searchTool"])];
    with_tools.into_iter().filter_map(public).collect()
}

pub(crate) fn publish_names(
    result: &mut Payload,
    served: &ServedVertical,
    tool: Option<&PublishedTool>,
) {
    if served.contract.namespace.prefix().is_empty() {
        return;
    }
    let has_mentions = tool.is_some_and(|tool| searches_mentions(tool, served));
    result.build_if(|part, value| {
        part == Part::Data && (has_mentions || value.get("layout").is_some())
            || value.has_string(|it| it == PREVIEW)
    });
    let result = result.fields_mut();
    if let Some(data) = result.get_mut("structuredContent") {
        let groups = items(data, "layout").filter(|group| group["kind"] == "group");
        for button in
            groups.flat_map(|group| items(group, "items")).filter(|it| it["kind"] == "tool")
        {
            publish_tool(button.get_mut("tool"), served);
        }
        if has_mentions {
            items(data, "items").for_each(|link| publish_link(link, served));
        }
    }
    publish_previews(result, served);
}

/// A legacy server may declare an extension as experimental.
fn capability<'a>(served: &'a ServedVertical, name: &str) -> Option<&'a Value> {
    let capabilities = &served.contract.server.capabilities;
    ["extensions", "experimental"].iter().find_map(|place| capabilities[place].get(name))
}

fn searches_mentions(tool: &PublishedTool, served: &ServedVertical) -> bool {
    tool.definition.0["_meta"]["openai/extensions"].get("mentions/search").is_some()
        || capability(served, MENTIONS).is_some_and(|it| it["searchTool"] == *tool.source)
}

/// A preview can be on a content block, a search result or a form's option. An option's own URI
/// stays as it is, since the server gets it back as the answer.
fn publish_previews(fields: &mut Object, served: &ServedVertical) {
    fn visit(value: &mut Value, served: &ServedVertical) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| visit(item, served)),
            Value::Object(fields) => publish_previews(fields, served),
            _ => {}
        }
    }
    for (key, value) in fields {
        match (key == PREVIEW).then(|| value.get_mut("target")).flatten() {
            Some(target) if target["type"] == "mcp_app_tool" => {
                publish_tool(target.get_mut("name"), served)
            }
            Some(target) => publish_link(target, served),
            None => visit(value, served),
        }
    }
}

/// A name that is not served gets the prefix all the same, and so reaches no other team's tool.
fn publish_tool(name: Option<&mut Value>, served: &ServedVertical) {
    if let Some(Value::String(name)) = name {
        *name = served.contract.namespace.public_name(name).to_string();
    }
}

fn publish_link(link: &mut Value, served: &ServedVertical) {
    if link["type"] == "resource_link"
        && let Some(Value::String(uri)) = link.get_mut("uri")
    {
        *uri = served.contract.namespace.encode_uri(uri).into_owned();
    }
}

fn items<'a>(parent: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    parent.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
