use portico_protocol::json::pointer_to;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "status_text_too_long",
    summary: "A status text has more than 64 characters.",
    manual: "
ChatGPT shows `openai/toolInvocation/invoking` and `invoked` while and after a tool runs, and
limits each to 64 characters (plugin reference).",
    example: Example {
        bad: r#"{"_meta": {"openai/toolInvocation/invoking": "Please wait a moment while we search all of our hotels for your dates"}}"#,
        good: r#"{"_meta": {"openai/toolInvocation/invoking": "Searching hotels"}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

const MOST: usize = 64;

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    for key in ["openai/toolInvocation/invoking", "openai/toolInvocation/invoked"] {
        let text = tool.json["_meta"][key].as_str().unwrap_or_default();
        let length = text.chars().count();
        if length > MOST {
            hits.at(pointer_to("/_meta", key), format!("the status text has {length} characters"))
                .matched(text)
                .fix(format!("Cut it to {MOST} characters."));
        }
    }
}
