use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "change_held",
    summary: "A change waits for an operator to publish it.",
    manual: r#"
Hosts are still served the last published definition. This happens to every change under
`publish = "manual"`, to a vertical that was rolled back, and to a new prefix, which ChatGPT
would take for the removal of every tool."#,
    example: Example {
        bad: "$ portico status        # shows the held change",
        good: "$ portico publish shop",
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Raised,
};

pub(crate) fn hit(vertical: &str, reason: &str) -> Hit {
    let mut hit = Hit::at("", format!("a change is held: {reason}"));
    hit.fix(format!("Review it with `portico status`, then run `portico publish {vertical}`."));
    hit
}
