use super::definition_malformed::null_fields;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "field_null",
    summary: "An optional field is null instead of absent.",
    manual: "
The official TypeScript client rejects the whole list over it. The proxy leaves such fields out,
so this matters only to clients that reach the server directly.",
    example: Example { bad: r#"{"icons": null}"#, good: r#"{"icons": []}"# },
    levels: Levels::DOUBTFUL.in_mcp(Severity::Warning),
    check: Check::Each(DefinitionKind::LISTED, check),
};

fn check(definition: &Definition<'_>, hits: &mut Hits) {
    let mut nulls = null_fields(definition.kind, definition.json);
    // That one is required, and has a rule of its own.
    nulls.retain(|path| path != "/inputSchema");
    if let Some(first) = nulls.first() {
        let names: Vec<_> = nulls.iter().map(|path| format!("`{}`", &path[1..])).collect();
        hits.at(first, format!("null stands for an absent field in {}", names.join(", ")))
            .fix("Leave these fields out; with Pydantic, pass `exclude_none=True`.");
    }
}
