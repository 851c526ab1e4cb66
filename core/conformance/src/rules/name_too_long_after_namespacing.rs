use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "name_too_long_after_namespacing",
    summary: "A tool name is longer than 64 characters once it has its vertical's prefix.",
    manual: "
Claude's review criteria and OpenAI's function names both stop at 64. A name is never cut short,
since two could then become one.",
    example: Example {
        bad: r#"{"name": "search_hotels_by_destination_and_dates_and_number_of_guests_and_rooms"}"#,
        good: r#"{"name": "search_hotels"}"#,
    },
    levels: Levels::PROTOCOL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

const LIMIT: usize = 64;

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let length = tool.public_name.chars().count();
    if length > LIMIT {
        let room = LIMIT.saturating_sub(length - tool.name.chars().count());
        hits.at("/name", format!("the public name has {length} characters; the limit is {LIMIT}"))
            .matched(tool.name)
            .fix(format!("Shorten the name to {room} characters or fewer."));
    }
}
