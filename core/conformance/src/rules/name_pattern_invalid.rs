use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "name_pattern_invalid",
    summary: "A tool name has a character other than `A-Z`, `a-z`, `0-9`, `_` and `-`.",
    manual: "
MCP also allows a dot, but model providers do not, and a host that passes the name on has its
whole request refused.",
    example: Example { bad: r#"{"name": "rooms.list"}"#, good: r#"{"name": "rooms_list"}"# },
    levels: Levels::PROTOCOL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let Some(culprit) = tool.public_name.chars().find(|&c| !is_allowed(c)) else { return };
    let fix = if tool.name.chars().all(is_allowed) {
        "Give the vertical a `prefix` of letters, digits, `_` and `-`.".into()
    } else {
        let plain = |c| match c {
            'ä' | 'Ä' => "ae".into(),
            'ö' | 'Ö' => "oe".into(),
            'ü' | 'Ü' => "ue".into(),
            'ß' => "ss".into(),
            c if is_allowed(c) => c.to_string(),
            _ => "_".into(),
        };
        format!("Rename it, for example to `{}`.", tool.name.chars().map(plain).collect::<String>())
    };
    hits.at("/name", format!("the name contains {culprit:?}, which hosts refuse"))
        .matched(&culprit.to_string())
        .fix(fix);
}
