use std::collections::BTreeMap;

use portico_protocol::widget::{SCHEME, links};

use crate::widget::{content, link_path};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_missing",
    summary: "A tool links a widget that its server does not serve, or by a URI that is not `ui://`.",
    manual: "
The host would show an empty frame or an error. MCP Apps requires the `ui://` scheme and a
`text` or `blob` body. A saved list has no widgets to read, so there only the scheme is checked.",
    example: Example {
        bad: r#"{"_meta": {"ui": {"resourceUri": "ui://gone.html"}}}"#,
        good: r#"{"_meta": {"ui": {"resourceUri": "ui://card.html"}}}"#,
    },
    levels: Levels::PROTOCOL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    for uri in links(&tool.json["_meta"]) {
        let is_served = |widgets: &BTreeMap<String, Value>| {
            widgets.get(uri).and_then(|read| content(read, uri)).is_some()
        };
        if !uri.starts_with(SCHEME) {
            hits.at(
                link_path(tool.json, uri),
                format!("the widget `{uri}` is not a `{SCHEME}` resource"),
            )
            .matched(uri)
            .fix(format!("Serve the HTML as a resource under a `{SCHEME}` URI, and link that."));
        } else if !tool.context.offer.widgets.as_ref().is_none_or(is_served) {
            hits.at(
                link_path(tool.json, uri),
                format!("the server has no body for the widget `{uri}`"),
            )
            .matched(uri)
            .fix("Answer `resources/read` for this URI with the HTML, or correct the link.");
        }
    }
}
