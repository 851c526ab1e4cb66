use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "description_missing",
    summary: "A tool has no description.",
    manual: "
A model picks tools by their descriptions, so it has to guess at a tool without one. OpenAI's
plugin guidelines require one that matches the schema and the behaviour.",
    example: Example {
        bad: r#"{"description": ""}"#,
        good: r#"{"description": "Searches hotels by destination and dates."}"#,
    },
    levels: Levels::REQUIRED.in_mcp(Severity::Warning),
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if tool.description().trim().is_empty() {
        hits.at("/description", "the tool has no description")
            .fix("Add a `description` that says what the tool does and when to call it.");
    }
}
