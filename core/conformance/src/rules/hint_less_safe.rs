use portico_protocol::json::pointer_to;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "hint_less_safe",
    summary: "A published tool now declares a less safe hint.",
    manual: "
The host decides by the published hints whether to ask the user first, so it would run a writing
tool unasked. Calls are refused until the change is undone or published. A missing hint has
MCP's default.",
    example: Example {
        bad: r#"published: "readOnlyHint": true     offered: "readOnlyHint": false"#,
        good: "$ portico publish shop --force",
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Raised,
};

pub(crate) fn hit(vertical: &str, hint: &str) -> Hit {
    let mut hit = Hit::at(
        pointer_to("/annotations", hint),
        format!("`{hint}` has become less safe, so calls are refused"),
    );
    hit.fix(format!(
        "Restore the hint if it is still true, or run `portico publish {vertical} --force`."
    ));
    hit
}
