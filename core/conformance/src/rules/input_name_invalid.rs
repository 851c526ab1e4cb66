use portico_protocol::json::pointer_to;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "input_name_invalid",
    summary: "An argument's name is not 1 to 64 ASCII letters, digits, `_`, `.` or `-`.",
    manual: "
MCP allows any name, but Anthropic's API refuses a whole request over one tool with such an
argument, by its users' reports, which stops every team's tools in that host. Only the properties
of the root count.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"$top": {"type": "integer"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"top": {"type": "integer"}}}}"#,
    },
    levels: Levels::PROTOCOL.since(2),
    check: Check::Each(DefinitionKind::TOOLS, check),
};

const LONGEST: usize = 64;

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    for (name, _) in tool.json["inputSchema"]["properties"].as_object().into_iter().flatten() {
        let fault = match name.chars().find(|&c| !is_allowed(c)) {
            Some(c) => format!("has the character {c:?}"),
            None if name.is_empty() => "is empty".into(),
            None if name.len() > LONGEST => format!("is longer than {LONGEST} characters"),
            None => continue,
        };
        hits.at(pointer_to("/inputSchema/properties", name), format!("the name `{name}` {fault}"))
            .matched(name)
            .fix(format!(
                "Rename it, with at most {LONGEST} ASCII letters, digits, `_`, `.` or `-`."
            ));
    }
}
