use crate::{
    text::listed,
    widget::{Source, sources},
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_csp_too_wide",
    summary: "A widget's CSP allows any site, or has an entry that is no origin.",
    manual: "
OpenAI's review requires a CSP that names exactly the domains a widget uses. A wildcard under
your own domain is fine; one under a hosting provider's, where anyone can have a site, is a
warning.",
    example: Example {
        bad: r#"{"_meta": {"ui": {"csp": {"connectDomains": ["*"]}, "domain": "https://hotel.example"}}}"#,
        good: r#"{"_meta": {"ui": {"csp": {"connectDomains": ["https://api.hotel.example"]}, "domain": "https://hotel.example"}}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

const SHARED_HOSTS: &str = "amazonaws.com s3.amazonaws.com cloudfront.net vercel.app netlify.app \
    github.io pages.dev workers.dev herokuapp.com azurewebsites.net appspot.com web.app run.app \
    ngrok.io ngrok-free.app onrender.com fly.dev co.uk";

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    for Source { path, value, .. } in sources(widget) {
        let entry = value.as_str().unwrap_or_default();
        let address = entry.split_once("://").map_or(entry, |(_, rest)| rest);
        let host = address.split(['/', ':']).next().unwrap_or_default();
        let parent = host.strip_prefix("*.");
        let (fault, ceiling) =
            if entry.is_empty() || entry.contains([' ', ';', '\'', ',', '\n', '\r']) {
                ("is no origin", Severity::Error)
            } else if matches!(entry, "data:" | "blob:") {
                ("is no origin", Severity::Warning)
            } else if host == "*"
                || host.is_empty()
                || entry.ends_with(':')
                || parent.is_some_and(|name| !name.contains('.'))
            {
                ("allows any site", Severity::Error)
            } else if parent.is_some_and(|name| listed(SHARED_HOSTS, name)) {
                ("allows every customer of that provider", Severity::Warning)
            } else {
                continue;
            };
        hits.at(path, format!("the CSP entry {value} {fault}"))
            .matched(entry)
            .fix("List each origin that the widget uses, such as `https://api.shop.example`.")
            .at_most(ceiling);
    }
}
