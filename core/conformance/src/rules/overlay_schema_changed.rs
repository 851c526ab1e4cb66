use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "overlay_schema_changed",
    summary: "A tool's input schema has changed under hints that the operator overlaid.",
    manual: "
An overlay vouches for the tool as it was. A new argument such as `delete` can make
`readOnlyHint = true` untrue, and OpenAI's plugin guidelines require truthful hints.",
    example: Example {
        bad: "# the tool has gained the argument `archive`
annotations = { readOnlyHint = true }",
        good: "annotations = { readOnlyHint = false }",
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Raised,
};

pub(crate) fn hit() -> Hit {
    let mut hit =
        Hit::at("/inputSchema", "the input schema has changed since its hints were overlaid");
    hit.fix("Check that the overlaid hints are still true, or have the team declare them itself.");
    hit
}
