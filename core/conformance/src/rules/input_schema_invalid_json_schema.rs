use crate::schema_faults::report_invalid;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "inputSchema_invalid_json_schema",
    summary: "An `inputSchema` is not valid JSON Schema, or has a `$ref` that leads nowhere.",
    manual: r#"
Hosts hand the schema to a model provider, which refuses the request over one that it cannot
read. The dialect is 2020-12 unless `$schema` names another, and a `$ref` is never fetched (MCP
specification, "JSON Schema usage").

Unknown formats and keywords are fine."#,
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"price": {"type": "float"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"price": {"type": "number"}}}}"#,
    },
    levels: Levels::PROTOCOL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if let Some(schema) = tool.get("inputSchema").filter(|schema| schema.is_object()) {
        report_invalid(schema, "/inputSchema", hits);
    }
}
