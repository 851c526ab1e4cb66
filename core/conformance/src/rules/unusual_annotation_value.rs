use portico_protocol::json::pointer_to;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "unusual_annotation_value",
    summary: "`annotations` has a key that MCP does not define, or a hint that is no boolean.",
    manual: "
Hosts ignore a key that they do not know, so a misspelt hint leaves its default in force (MCP
schema: `ToolAnnotations`). Keys of your own belong in `_meta`.",
    example: Example {
        bad: r#"{"annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false, "idempotent": true}}"#,
        good: r#"{"annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false, "idempotentHint": true}}"#,
    },
    levels: Levels::NOTE,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

const HINTS: [&str; 4] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let annotations = tool.json["annotations"].as_object().into_iter().flatten();
    for (key, value) in annotations.filter(|(key, value)| *key != "title" && !value.is_null()) {
        let path = pointer_to("/annotations", key);
        if !HINTS.contains(&key.as_str()) {
            let plain = key.to_lowercase().replace(['_', '-'], "");
            let meant = HINTS
                .into_iter()
                .find(|hint| strsim::jaro_winkler(&hint.to_lowercase(), &plain) > 0.9);
            hits.at(path, format!("hosts ignore the annotation `{key}`"))
                .matched(key)
                .fix(meant.map_or("Move it to `_meta`.".into(), |hint| {
                    format!("Rename it to `{hint}`.")
                }));
        } else if !value.is_boolean() {
            hits.at(path, format!("`{key}` is {value}"))
                .matched(&value.to_string())
                .fix("Write true or false, without quotes.");
        }
    }
}
