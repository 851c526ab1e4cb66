use portico_protocol::widget::MIME_TYPE;

use crate::widget::meta;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_mime_type",
    summary: "A widget's MIME type is not `text/html;profile=mcp-app`.",
    manual: "
MCP Apps hosts render nothing else. The older `text/html+skybridge`, which only ChatGPT knows,
is a warning.",
    example: Example {
        bad: r#"{"mimeType": "text/html"}"#,
        good: r#"{"mimeType": "text/html;profile=mcp-app"}"#,
    },
    levels: Levels::PROTOCOL,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    let given = meta(widget, "/mimeType").and_then(Value::as_str).unwrap_or_default();
    let plain = given.to_lowercase().replace([' ', '"'], "");
    let mut parts = plain.split(';');
    let kind = parts.next().unwrap_or_default();
    let is_right = kind == "text/html" && parts.any(|part| part == "profile=mcp-app");
    if !is_right {
        hits.at("/mimeType", format!("the widget's MIME type is {given:?}"))
            .matched(given)
            .fix(format!("Serve it as `{MIME_TYPE}`."))
            .at_most(if kind == "text/html+skybridge" {
                Severity::Warning
            } else {
                Severity::Error
            });
    }
}
