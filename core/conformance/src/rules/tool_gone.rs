use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "tool_gone",
    summary: "A server no longer lists a tool that is published.",
    manual: "
It stays listed and its calls are still tried: ChatGPT removes a tool as soon as one scan misses
it, and takes it back only after a review (OpenAI's review requirements).",
    example: Example {
        bad: "published: find_room     offered: search_rooms",
        good: "$ portico retire hotel_find_room",
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Raised,
};

pub(crate) fn hit(name: &str) -> Hit {
    let mut hit = Hit::at("", "the server no longer lists it, but it is still published");
    hit.fix(format!("Restore it on the server, or run `portico retire {name}`."));
    hit
}
