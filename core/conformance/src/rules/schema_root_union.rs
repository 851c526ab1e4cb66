use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "schema_root_union",
    summary: "An `inputSchema` has `anyOf`, `oneOf`, `allOf`, `not` or `enum` at its root.",
    manual: "
MCP allows it, but Anthropic's API refuses a whole request over one tool with a union there, by
its users' reports, which stops every team's tools in that host. `not` and `enum` are warnings.
Unions inside a property are fine.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"id": {"type": "string"}, "name": {"type": "string"}}, "oneOf": [{"required": ["id"]}, {"required": ["name"]}]}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"id": {"type": "string"}, "name": {"type": "string", "description": "Give this or id."}}}}"#,
    },
    levels: Levels::PROTOCOL.since(2).raised_from(&Levels::DOUBTFUL),
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    for keyword in ["anyOf", "oneOf", "allOf", "not", "enum"] {
        if tool.json["inputSchema"].get(keyword).is_some() {
            hits.at(
                format!("/inputSchema/{keyword}"),
                format!("the root of `inputSchema` has `{keyword}`"),
            )
            .matched(keyword)
            .fix("List all arguments under `properties`, and say in words which go together.")
            .at_most(if keyword.ends_with("Of") {
                Severity::Error
            } else {
                Severity::Warning
            });
        }
    }
}
