use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "adapter_refused",
    summary: "A configured adapter is not used.",
    manual: "
An adapter is used only if every call that fits the published definition fits the new one after
it. One that closes part of the gap would fail calls at random.",
    example: Example {
        bad: r#"# the team has renamed `q` to `query`, and requires `locale`
adapter = { rename_arguments = { q = "query" } }"#,
        good: r#"adapter = { rename_arguments = { q = "query" }, default_arguments = { locale = "de-DE" } }"#,
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Raised,
};

pub(crate) fn hit(reason: &str) -> Hit {
    let mut hit = Hit::at("/inputSchema", format!("the adapter is not used: {reason}"));
    hit.fix("Correct the `adapter` so that it covers every breaking change, or remove it.");
    hit
}
