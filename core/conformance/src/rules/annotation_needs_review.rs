use crate::{
    behaviour::{self, Conflict},
    text::Phrases,
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "annotation_needs_review",
    summary: "A hint looks wrong, but only the team can tell.",
    manual: "
`create_chart` may store nothing, and `remove_label` may be easy to undo. By OpenAI's plugin
guidelines, a tool is destructive if it deletes, overwrites or cancels, and open-world if it
reaches public or open-ended targets, even to read.",
    example: Example {
        bad: r#"{"name": "search_web", "description": "Searches the web for travel news.", "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false}}"#,
        good: r#"{"name": "search_web", "description": "Searches the web for travel news.", "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": true}}"#,
    },
    levels: Levels::DOUBTFUL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

static OPEN_WORLD: Phrases<()> = Phrases::new(&[
    ((), "search|searches|browse|browses|crawl|crawls|scrape|scrapes the public? web|internet"),
    (
        (),
        "fetch|fetches|download|downloads|scrape|scrapes ~3 any|arbitrary ~1 url|urls|website|page",
    ),
    ((), "^ send|sends ~2 email|emails|sms"),
    ((), "^ post|posts|publish|publishes ~4 publicly|twitter|tweet"),
    ((), "durchsucht|sucht ~1 web|internet"),
]);

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if let Some(conflict) = behaviour::conflict(tool).filter(|conflict| !conflict.is_certain) {
        let Conflict { hint, should_be, word, .. } = conflict;
        let test = if should_be { "cannot be undone" } else { "changes, sends or queues anything" };
        hits.at(conflict.path(), format!("`{hint}` is {}, but the tool says `{word}`", !should_be))
            .matched(word)
            .fix(format!("Set `{hint}` to {should_be} if a call {test}."));
    }
    if tool.hint("openWorldHint") == Some(false)
        && let Some(found) = OPEN_WORLD.find_asserted(&tool.description_words).first()
    {
        let quote = tool.description_words.quote(&found.words);
        hits.at(
            "/annotations/openWorldHint",
            format!("`openWorldHint` is false, but the tool says \"{quote}\""),
        )
        .matched(quote)
        .fix("Set `openWorldHint` to true if a call reaches public or open-ended targets.");
    }
}
