use crate::{fields::has_type, schema::Node};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "array_without_items",
    summary: "An array in an `inputSchema` has no `items`.",
    manual: "
That is valid JSON Schema, but ChatGPT has refused whole connectors over it
([report](https://github.com/tableau/tableau-mcp/pull/184)). Where `array` is one of several
types, it is a warning.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"tags": {"type": "array"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"tags": {"type": "array", "items": {"type": "string"}}}}}"#,
    },
    levels: Levels::REQUIRED.in_mcp(Severity::Warning),
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    for Node { schema, path, .. } in tool.inputs.iter().filter(|node| !node.is_condition) {
        let has = |key| schema.get(key).is_some();
        // These may bring the `items`.
        let is_composed = ["$ref", "allOf", "anyOf", "oneOf"].into_iter().any(has);
        if has_type(schema, "array") && !has("items") && !is_composed {
            let kinds = schema["type"].as_array().into_iter().flatten();
            let is_one_of_many = kinds.filter(|kind| *kind != "null").count() > 1;
            hits.at(path, "this array has no `items`")
                .matched("array")
                .fix(r#"Add `items` with the schema of one element, such as `{"type": "string"}`."#)
                .at_most(if is_one_of_many { Severity::Warning } else { Severity::Error });
        }
    }
}
