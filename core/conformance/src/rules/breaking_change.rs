use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "breaking_change",
    summary: "A tool has changed in a way that breaks calls made for its published definition.",
    manual: "
ChatGPT goes on sending the old shape until its review of the new one ends (OpenAI's review
requirements), so the published definition stays. An adapter can translate the old calls
meanwhile.",
    example: Example {
        bad: "# the team has renamed the argument `q` to `query`
[verticals.shop.tools.search]",
        good: r#"[verticals.shop.tools.search]
adapter = { rename_arguments = { q = "query" } }"#,
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Raised,
};

pub(crate) fn hit(vertical: &str, path: &str, change: &str, adapted: bool) -> Hit {
    let mut hit = Hit::at(path, format!("a breaking change is held: {change}"));
    hit.fix(if adapted {
        format!(
            "An adapter keeps the old calls working; ship it with `portico publish {vertical}`."
        )
    } else {
        format!("Undo the change, add an `adapter`, or run `portico publish {vertical} --force`.")
    });
    hit
}
