use std::collections::HashSet;

use crate::{fields::has_type, schema::Node};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "header_binding_invalid",
    summary: "An `x-mcp-header` is not one that clients can send.",
    manual: "
It must be an HTTP token, unique in any case, on a string, integer or boolean that is reached
through `properties` alone. HTTP clients must drop a tool that breaks this (MCP specification
2026-07-28, Streamable HTTP).",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"store": {"type": "string", "x-mcp-header": "Store Id"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"store": {"type": "string", "x-mcp-header": "Store-Id"}}}}"#,
    },
    levels: Levels::PROTOCOL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let mut seen = HashSet::new();
    for Node { schema, path, depth, .. } in &tool.inputs {
        let Some(header) = schema.get("x-mcp-header") else { continue };
        let name = header.as_str().unwrap_or_default();
        let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let steps: Vec<_> = path.split('/').skip(2).collect();
        let is_direct = *depth > 0
            && steps.len() == depth * 2
            && steps.iter().step_by(2).all(|step| *step == "properties");
        let (fault, fix) = if name.is_empty() || !name.chars().all(is_token) {
            ("is no HTTP token", "Use letters, digits and `-` only.")
        } else if !is_direct {
            (
                "is not reached through `properties` alone",
                "Move the property out of its array, union or `$defs`.",
            )
        } else if !["string", "integer", "boolean"].iter().any(|kind| has_type(schema, kind)) {
            (
                "is not on a string, integer or boolean",
                "Change the property's type, or remove the binding.",
            )
        } else if !seen.insert(name.to_lowercase()) {
            ("is used twice", "Give each property a header of its own.")
        } else {
            continue;
        };
        hits.at(format!("{path}/x-mcp-header"), format!("the header {header} {fault}"))
            .matched(name)
            .fix(fix);
    }
}
