use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "annotations_required_hints_missing",
    summary: "A tool does not set `readOnlyHint`, `destructiveHint` and `openWorldHint` to booleans.",
    manual: "
ChatGPT decides by these when to ask the user first, and OpenAI refuses a submission that leaves
one to its default, even `destructiveHint` on a read-only tool (plugin guidelines; submission
errors).

For a server that you do not own, state the hints in an overlay; `portico add` writes the stubs.",
    example: Example {
        bad: r#"{"annotations": {"readOnlyHint": true}}"#,
        good: r#"{"annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

/// Each required hint, and when it is true.
pub const REQUIRED_HINTS: [(&str, &str); 3] = [
    ("readOnlyHint", "it changes, sends and queues nothing"),
    ("destructiveHint", "it deletes, overwrites, cancels or cannot be undone"),
    ("openWorldHint", "it reaches public or open-ended targets"),
];

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let missing =
        REQUIRED_HINTS.into_iter().filter(|(hint, _)| !tool.json["annotations"][hint].is_boolean());
    let (names, advice): (Vec<_>, Vec<_>) =
        missing.map(|(hint, when)| (hint, format!("`{hint}` (true if {when})"))).unzip();
    if names.is_empty() {
        return;
    }
    let listed = names.join(", ");
    let has_hints = |place: &&str| {
        let members = tool.json.pointer(place).and_then(Value::as_object);
        members.is_some_and(|members| names.iter().any(|hint| members.contains_key(*hint)))
    };
    match ["/_meta/annotations", "/_meta", "/inputSchema/annotations", ""]
        .into_iter()
        .find(has_hints)
    {
        Some(place) => {
            let wrong = place
                .get(1..)
                .map_or("the tool itself".into(), |it| format!("`{}`", it.replace('/', ".")));
            hits.at(place, format!("the hints are misplaced in {wrong}, where no host looks")).fix(
                format!("Move them to `annotations`, beside `name`, with a boolean for {listed}."),
            )
        }
        None => hits
            .at("/annotations", format!("`annotations` has no boolean for {listed}"))
            .fix(format!("Set {}.", advice.join(", "))),
    }
    .matched(&listed);
}
