use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "inputSchema_missing",
    summary: "A tool has no `inputSchema`.",
    manual: "
MCP requires one even of a tool without arguments, and the official TypeScript client rejects
the whole list over a tool that lacks it (MCP schema: `Tool`).",
    example: Example {
        bad: r#"{"inputSchema": null}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {}}}"#,
    },
    levels: Levels::FATAL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if tool.get("inputSchema").is_none() {
        let misspelt =
            ["input_schema", "parameters"].into_iter().find(|key| tool.get(key).is_some());
        hits.at("/inputSchema", "the tool has no `inputSchema`").fix(match misspelt {
            Some(key) => format!("Rename `{key}` to `inputSchema`."),
            None => r#"Add an `inputSchema`; for no arguments, `{"type": "object"}`."#.into(),
        });
    }
}
