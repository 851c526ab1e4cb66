use crate::schema::kind_of;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "inputSchema_not_object",
    summary: r#"An `inputSchema` does not say `"type": "object"` at its root."#,
    manual: "
Arguments are always an object, and the official TypeScript client rejects the whole list over a
schema that does not say so (MCP schema: `Tool`).

A schema with nothing but `$schema` usually means that zod 4 met a converter written for zod 3.",
    example: Example {
        bad: r#"{"inputSchema": {"properties": {"hotelId": {"type": "string"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"hotelId": {"type": "string"}}}}"#,
    },
    levels: Levels::FATAL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let Some(schema) = tool.get("inputSchema") else { return };
    match schema.get("type") {
        Some(kind) if kind == "object" => {}
        Some(kind) => {
            hits.at("/inputSchema/type", format!("the root of `inputSchema` has the type {kind}"))
                .matched(&kind.as_str().map_or_else(|| kind.to_string(), Into::into))
                .fix(
                    r#"Write `"type": "object"`, and make each argument one of its `properties`."#,
                );
        }
        None if schema.is_object() => {
            hits.at("/inputSchema", "the root of `inputSchema` has no `type`")
                .fix(r#"Add `"type": "object"`, and make each argument one of its `properties`."#);
        }
        None => {
            hits.at("/inputSchema", format!("`inputSchema` is {}", kind_of(schema)))
                .fix(r#"Make it a JSON Schema object, such as `{"type": "object"}`."#);
        }
    }
}
