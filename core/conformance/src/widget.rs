//! What a widget declares.

use portico_protocol::widget::LINK_POINTERS;
use serde_json::Value;

use crate::definition::Definition;

/// Where a tool links the widget at `uri`.
pub(crate) fn link_path(tool: &Value, uri: &str) -> String {
    let is_link = |pointer: &&str| tool["_meta"].pointer(pointer).is_some_and(|link| link == uri);
    format!("/_meta{}", LINK_POINTERS.into_iter().find(is_link).unwrap_or_default())
}

/// The content item that a `resources/read` result has for `uri`, if it has a body.
pub(crate) fn content<'a>(read: &'a Value, uri: &str) -> Option<&'a Value> {
    let items = read["contents"].as_array()?;
    let item = items.iter().find(|item| item["uri"] == uri).or(items.first())?;
    let has_body = |key| item[key].as_str().is_some_and(|body: &str| !body.trim().is_empty());
    (has_body("text") || has_body("blob")).then_some(item)
}

/// A field of the widget, from the content item or else from its entry in `resources/list`.
pub(crate) fn meta<'a>(widget: &Definition<'a>, pointer: &str) -> Option<&'a Value> {
    let listed = widget.context.offer.resources.iter().find(|entry| entry["uri"] == widget.name);
    let mut places = [Some(widget.json), listed].into_iter().flatten();
    places.find_map(|place| place.pointer(pointer).filter(|value| !value.is_null()))
}

/// Where a CSP can stand, and how each spelling names its lists.
pub(crate) const CSP: [(&str, [&str; 4]); 2] = [
    ("/_meta/ui/csp", ["resourceDomains", "frameDomains", "connectDomains", "baseUriDomains"]),
    (
        "/_meta/openai~1widgetCSP",
        ["resource_domains", "frame_domains", "connect_domains", "redirect_domains"],
    ),
];

/// One entry of a CSP list.
pub(crate) struct Source<'a> {
    pub(crate) list: &'static str,
    pub(crate) path: String,
    pub(crate) value: &'a Value,
}

pub(crate) fn sources<'a>(widget: &Definition<'a>) -> Vec<Source<'a>> {
    let mut sources = Vec::new();
    for (pointer, lists) in CSP {
        let Some(csp) = meta(widget, pointer) else { continue };
        for list in lists {
            let path = format!("{pointer}/{list}");
            match &csp[list] {
                Value::Array(entries) => {
                    sources.extend(entries.iter().enumerate().map(|(index, value)| Source {
                        list,
                        path: format!("{path}/{index}"),
                        value,
                    }))
                }
                Value::Null => {}
                value => sources.push(Source { list, path, value }),
            }
        }
    }
    sources
}
