use crate::{schema::kind_of, schema_faults::report_invalid};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "outputSchema_invalid",
    summary: "An `outputSchema` is not valid JSON Schema, or has a `$ref` that leads nowhere.",
    manual: r#"
Clients compile every `outputSchema` to check results against it, some of them while they read
the list (MCP specification, "Tools")."#,
    example: Example {
        bad: r##"{"outputSchema": {"type": "object", "properties": {"hotel": {"$ref": "#/$defs/Hotel"}}}}"##,
        good: r#"{"outputSchema": {"type": "object", "properties": {"hotel": {"type": "object"}}}}"#,
    },
    levels: Levels::FATAL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    match tool.get("outputSchema") {
        Some(schema) if schema.is_object() => report_invalid(schema, "/outputSchema", hits),
        Some(other) => {
            hits.at("/outputSchema", format!("`outputSchema` is {}", kind_of(other))).fix(
                r#"Make it a JSON Schema object, such as `{"type": "object"}`, or remove it."#,
            );
        }
        None => {}
    }
}
