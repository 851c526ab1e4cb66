use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "outputSchema_missing",
    summary: "A tool has no `outputSchema`.",
    manual: "
OpenAI advises one wherever a tool returns `structuredContent` (plugin reference). With it, the
proxy can check results and tell when a change breaks them.",
    example: Example {
        bad: r#"{"outputSchema": null}"#,
        good: r#"{"outputSchema": {"type": "object", "properties": {"hotels": {"type": "array"}}}}"#,
    },
    levels: Levels::NOTE,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if tool.get("outputSchema").is_none() {
        hits.at("/outputSchema", "the tool has no `outputSchema`")
            .fix("Add an `outputSchema`, and return `structuredContent` that fits it.");
    }
}
