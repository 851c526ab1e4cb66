use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "requires_oauth",
    summary: "A tool needs OAuth, and the proxy has none configured.",
    manual: "
ChatGPT would offer a sign-in that cannot succeed: that takes protected-resource metadata and an
authorisation server (OpenAI's authentication guide). A tool that also lists `noauth` works
without one.",
    example: Example {
        bad: r#"{"securitySchemes": [{"type": "oauth2", "scopes": ["hotel.read"]}]}"#,
        good: r#"{"securitySchemes": [{"type": "noauth"}, {"type": "oauth2", "scopes": ["hotel.read"]}]}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let needs_oauth = |path: &&str| {
        let schemes = tool.json.pointer(path).and_then(Value::as_array);
        let has = |kind| schemes.into_iter().flatten().any(|scheme| scheme["type"] == kind);
        has("oauth2") && !has("noauth")
    };
    if !tool.context.has_oauth
        && let Some(path) =
            ["/securitySchemes", "/_meta/securitySchemes"].into_iter().find(needs_oauth)
    {
        hits.at(path, "the tool needs OAuth, which is not configured")
            .matched("oauth2")
            .fix(r#"Configure OAuth for the proxy, or add `{"type": "noauth"}` if the tool works without."#);
    }
}
