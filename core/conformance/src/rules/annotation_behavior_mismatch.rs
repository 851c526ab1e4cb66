use crate::behaviour::{self, Conflict};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "annotation_behavior_mismatch",
    summary: "A hint contradicts another hint, or what the tool plainly does.",
    manual: r#"
ChatGPT runs a read-only tool without asking, and warns only before a destructive one. OpenAI's
plugin guidelines require truthful hints: read-only means that nothing is changed, sent or
queued, and a read-only tool is not destructive.

The verb of the name counts, or the one that opens the description; `get_job_run` reads. A word
that may be a noun counts only where grammar makes a verb of it: "Books a room" writes, and
`transfer_offers` does not. "Process" and "confirm" write when their object is a payment, an order
or the like. Where there is another reading, `annotation_needs_review` warns instead."#,
    example: Example {
        bad: r#"{"name": "delete_booking", "description": "Deletes one booking by its id.", "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false}}"#,
        good: r#"{"name": "delete_booking", "description": "Deletes one booking by its id.", "annotations": {"readOnlyHint": false, "destructiveHint": true, "openWorldHint": false}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if let Some(conflict) = behaviour::conflict(tool).filter(|conflict| conflict.is_certain) {
        let Conflict { hint, should_be, word, .. } = conflict;
        let also = if conflict.destroys && hint != "destructiveHint" {
            ", and `destructiveHint` to true"
        } else {
            ""
        };
        hits.at(conflict.path(), format!("`{hint}` is {}, but the tool says `{word}`", !should_be))
            .matched(word)
            .judged()
            .fix(format!("Set `{hint}` to {should_be}{also}."));
    } else if tool.hint("readOnlyHint") == Some(true) && tool.hint("destructiveHint") == Some(true)
    {
        hits.at(
            "/annotations/destructiveHint",
            "the tool is marked both read-only and destructive",
        )
        .matched("destructiveHint")
        .fix("Set `destructiveHint` to false if it only reads, and otherwise `readOnlyHint`.");
    }
}
