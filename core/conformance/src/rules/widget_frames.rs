use crate::widget::sources;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_frames",
    summary: "A widget may embed other sites.",
    manual: "
OpenAI's plugin guidelines want each frame justified in the submission, and third-party ones
only where they are essential.",
    example: Example {
        bad: r#"{"_meta": {"ui": {"csp": {"frameDomains": ["https://maps.example"]}, "domain": "https://hotel.example"}}}"#,
        good: r#"{"_meta": {"ui": {"csp": {"frameDomains": []}, "domain": "https://hotel.example"}}}"#,
    },
    levels: Levels::NOTE,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    if let Some(source) =
        sources(widget).into_iter().find(|source| source.list.starts_with("frame"))
    {
        hits.at(source.path, format!("the widget may embed {}", source.value))
            .matched(source.value.as_str().unwrap_or_default())
            .fix("Remove the frame, or justify it in the submission.");
    }
}
