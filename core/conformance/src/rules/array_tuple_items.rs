use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "array_tuple_items",
    summary: "An array in an `inputSchema` gives `items` as a list.",
    manual: "
That is how draft 7 writes a tuple, and ChatGPT has refused whole connectors over it
([report](https://github.com/oomkapwn/enquire-mcp/issues/354)).",
    example: Example {
        bad: r#"{"inputSchema": {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"stay": {"type": "array", "items": [{"type": "string"}, {"type": "string"}]}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"stay": {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 2}}}}"#,
    },
    levels: Levels::REQUIRED.in_mcp(Severity::Warning),
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    for node in &tool.inputs {
        if let Some(count) = node.schema["items"].as_array().map(Vec::len) {
            hits.at(format!("{}/items", node.path), "`items` is a tuple")
                .fix(format!("Use one `items` schema, with `minItems` and `maxItems` of {count}."));
        }
    }
}
