use crate::widget::{CSP, meta};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_csp_missing",
    summary: "A widget declares no content security policy.",
    manual: "
OpenAI's review requires a CSP that names exactly the domains a widget uses. Without one, hosts
block every outside request, so a self-contained widget still works; one that loads anything
gets `widget_csp_incomplete`.",
    example: Example {
        bad: r#"{"_meta": {"ui": {"domain": "https://hotel.example"}}}"#,
        good: r#"{"_meta": {"ui": {"csp": {"connectDomains": [], "resourceDomains": []}, "domain": "https://hotel.example"}}}"#,
    },
    levels: Levels::STYLE,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    if CSP.iter().all(|(pointer, _)| meta(widget, pointer).is_none_or(|csp| !csp.is_object())) {
        hits.at("/_meta/ui/csp", "the widget declares no CSP").fix(
            "Add `_meta.ui.csp` with `connectDomains` and `resourceDomains`, empty if it uses none.",
        );
    }
}
