use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "public_name_collision",
    summary: "Two definitions would get the same public name or URI.",
    manual: "
A call could reach only one of them, and OpenAI's plugin guidelines require unique names. A tool
that is already published keeps its name; otherwise the first one does.

A name that already starts with the prefix is not prefixed again, so `search` and `hotel_search`
collide in the vertical `hotel`.",
    example: Example {
        bad: r#"{"tools": [{"name": "get_hotel"}, {"name": "get_hotel"}]}"#,
        good: r#"{"tools": [{"name": "get_hotel"}, {"name": "get_room"}]}"#,
    },
    levels: Levels::FATAL,
    check: Check::Catalog,
};

pub(crate) fn hit(name: &str, vertical: &str, holder: &str) -> Hit {
    let mut hit = Hit::at("/name", format!("`{name}` is taken by `{holder}` of {vertical}"));
    hit.matched(name).fix("Rename one of the two, or give their verticals different prefixes.");
    hit
}
