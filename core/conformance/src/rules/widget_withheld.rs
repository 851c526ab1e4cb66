use crate::{Ruling, Subject, Verdict, widget::link_path};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_withheld",
    summary: "A tool or resource is withheld because its widget is.",
    manual: "
A tool and its widget are published or withheld together, since ChatGPT reviews them as one. The
widget's own finding has the fix.",
    example: Example {
        bad: r#"{"mimeType": "text/plain"}"#,
        good: r#"{"mimeType": "text/html;profile=mcp-app"}"#,
    },
    levels: Levels::FATAL,
    check: Check::Catalog,
};

pub(crate) fn check(subject: &Subject<'_>, verdict: &mut Verdict) {
    let Verdict { tools, resources, widgets, .. } = verdict;
    let report = |uri: &str, path: String, source: &str, outcome: &mut Ruling| {
        let mut findings = widgets.get(uri).into_iter().flat_map(|widget| &widget.findings);
        if let Some(cause) = findings.find(|finding| finding.severity == Severity::Error) {
            let mut hit =
                Hit::at(path, format!("its widget `{uri}` is withheld for {}", cause.rule));
            hit.matched(uri).fix(format!("In the widget: {}", cause.fix));
            subject.record(&RULE, hit, source, outcome);
        }
    };
    for (tool, outcome) in subject.offer.tools.iter().zip(tools) {
        for uri in tool.widget_uris() {
            report(uri, link_path(&tool.0, uri), tool.name(), outcome);
        }
    }
    for (resource, outcome) in subject.offer.resources.iter().zip(resources) {
        let uri = resource["uri"].as_str().unwrap_or_default();
        report(uri, "/uri".into(), uri, outcome);
    }
}
