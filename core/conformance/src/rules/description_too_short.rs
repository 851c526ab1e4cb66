use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "description_too_short",
    summary: "A description has fewer than 20 characters.",
    manual: "
So few words seldom tell a model when to pick this tool among many teams' tools (OpenAI's plugin
guidelines ask for a description that matches the behaviour).",
    example: Example {
        bad: r#"{"description": "Finds hotels"}"#,
        good: r#"{"description": "Searches hotels by destination and dates."}"#,
    },
    levels: Levels::STYLE,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

const LEAST: usize = 20;

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let description = tool.description().trim();
    let length = description.chars().count();
    if (1..LEAST).contains(&length) {
        hits.at("/description", format!("the description has only {length} characters"))
            .matched(description)
            .fix(format!(
                "Say what the tool does and when to call it, in {LEAST} characters or more."
            ));
    }
}
