use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "needs_tasks",
    summary: "A tool can only be called as a task.",
    manual: "
The proxy makes plain calls, which a server must refuse for such a tool (MCP specification:
tasks). So every call would fail.",
    example: Example {
        bad: r#"{"execution": {"taskSupport": "required"}}"#,
        good: r#"{"execution": {"taskSupport": "optional"}}"#,
    },
    levels: Levels::PROTOCOL.since(2),
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if tool.json["execution"]["taskSupport"] == "required" {
        hits.at("/execution/taskSupport", "the tool runs only as a task, and the proxy starts none")
            .matched("required")
            .fix("Write `optional` and answer a plain call too, or split it into a tool that starts the work and one that fetches its result.");
    }
}
