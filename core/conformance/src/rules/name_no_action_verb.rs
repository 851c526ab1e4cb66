use crate::grammar::Clause;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "name_no_action_verb",
    summary: "A tool's name has no verb.",
    manual: "
A verb tells the model what a call does, and OpenAI's plugin guidelines advise one. It may stand
anywhere, as in `pods_list`, and be English or German.",
    example: Example {
        bad: r#"{"name": "hotel_details"}"#,
        good: r#"{"name": "get_hotel_details"}"#,
    },
    levels: Levels::STYLE,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

/// Verbs that are still plain when run together with their object, as in `getguidance`.
const JOINED: &str = "get* create* delete* update* fetch* search* *search *suchen";

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let name = &tool.name_words;
    let has_verb = Clause::of_name(name).is_some();
    if !tool.name.is_empty() && !has_verb && !name.has(JOINED) {
        let advice = if tool.hint("readOnlyHint") == Some(true) {
            "get, list or search"
        } else {
            "get, create or update"
        };
        hits.at("/name", "the name has no verb that says what a call does")
            .matched(tool.name)
            .fix(format!("Add a verb, such as {advice}."));
    }
}
