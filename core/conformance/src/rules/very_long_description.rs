use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "very_long_description",
    summary: "A description has more than 1024 characters.",
    manual: "
Every description is sent with every turn of a conversation. OpenAI names no limit, and
published apps have longer ones, so this is house style.",
    example: Example {
        bad: r#"{"description": "Searches hotels. (… 1024 more characters …)"}"#,
        good: r#"{"description": "Searches hotels by destination and dates."}"#,
    },
    levels: Levels::new(Severity::Info, Severity::Error),
    check: Check::Each(DefinitionKind::TOOLS, check),
};

const MOST: usize = 1024;

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let length = tool.description().chars().count();
    if length > MOST {
        hits.at("/description", format!("the description has {length} characters")).fix(format!(
            "Cut it to {MOST}; what concerns one argument belongs in that argument's description."
        ));
    }
}
