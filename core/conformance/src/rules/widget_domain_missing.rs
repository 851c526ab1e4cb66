use crate::widget::meta;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_domain_missing",
    summary: "A widget names no domain of its own.",
    manual: "
OpenAI requires one for submission, unique to the plugin (plugin reference). Behind the proxy it
is the operator's to give: `widget_domain` in the config sets it on every widget.",
    example: Example {
        bad: r#"{"_meta": {"ui": {"csp": {}}}}"#,
        good: r#"{"_meta": {"ui": {"csp": {}, "domain": "https://hotel.example"}}}"#,
    },
    levels: Levels::NOTE,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    if ["/_meta/ui/domain", "/_meta/openai~1widgetDomain"]
        .iter()
        .all(|at| meta(widget, at).is_none())
    {
        hits.at("/_meta/ui/domain", "the widget names no domain")
            .fix("Set `_meta.ui.domain`, unless the proxy's config has a `widget_domain`.");
    }
}
