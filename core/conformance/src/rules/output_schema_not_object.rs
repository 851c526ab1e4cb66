use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "outputSchema_not_object",
    summary: r#"An `outputSchema` does not say `"type": "object"` at its root."#,
    manual: "
MCP allows that only since 2026-07-28. Hosts on an earlier revision are given the tool without
its `outputSchema`.",
    example: Example {
        bad: r#"{"outputSchema": {"type": "array", "items": {"type": "string"}}}"#,
        good: r#"{"outputSchema": {"type": "object", "properties": {"hotels": {"type": "array", "items": {"type": "string"}}}}}"#,
    },
    levels: Levels::DOUBTFUL.in_mcp(Severity::Warning),
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if tool
        .get("outputSchema")
        .is_some_and(|schema| schema.is_object() && schema["type"] != "object")
    {
        hits.at("/outputSchema/type", "older hosts take only an object as a structured result")
            .fix(r#"Write `"type": "object"`, and put the value in one of its `properties`."#);
    }
}
