use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "title_missing",
    summary: "A tool has no `title`.",
    manual: "
Hosts show people the title, and the bare name if there is none. OpenAI advises one (plugin
reference), and Claude's directory requires it. One under `annotations` counts.",
    example: Example { bad: r#"{"title": null}"#, good: r#"{"title": "Search hotels"}"# },
    levels: Levels::NOTE,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let is_given = |title: &Value| title.as_str().is_some_and(|text| !text.trim().is_empty());
    if !is_given(&tool.json["title"]) && !is_given(&tool.json["annotations"]["title"]) {
        hits.at("/title", "the tool has no title")
            .fix("Add a `title` of a few words, for people to read.");
    }
}
