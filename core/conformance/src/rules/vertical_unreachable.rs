use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "vertical_unreachable",
    summary: "A vertical's server could not be probed.",
    manual: "
It is down, too slow, or answers with something other than MCP. What is published stays listed,
because ChatGPT drops a tool as soon as one scan misses it (OpenAI's review requirements).
Nothing new is published until a probe succeeds.",
    example: Example {
        bad: r#"url = "https://shop.example/"       # the home page"#,
        good: r#"url = "https://shop.example/mcp""#,
    },
    levels: Levels::always(Severity::Error),
    check: Check::Raised,
};

pub(crate) fn hit(vertical: &str, cause: &str) -> Hit {
    let mut hit = Hit::at("", format!("{vertical} could not be probed: {cause}"));
    hit.fix("Check that the server runs, and its `url`, `headers` and `timeout` in the config.");
    hit
}

pub(crate) fn left_config(vertical: &str) -> Hit {
    let mut hit =
        Hit::at("", format!("{vertical} is still listed, but it is no longer in the config"));
    hit.fix(format!(
        "Put its table back, or take its tools from hosts with `portico retire {vertical}`."
    ));
    hit
}
