use std::collections::HashSet;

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
warning. The Public Suffix List says which those are.",
    example: Example {
        bad: r#"{"_meta": {"ui": {"csp": {"connectDomains": ["*"]}, "domain": "https://hotel.example"}}}"#,
        good: r#"{"_meta": {"ui": {"csp": {"connectDomains": ["https://api.hotel.example"]}, "domain": "https://hotel.example"}}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

/// Providers' domains of which the Public Suffix List has only parts.
const SHARED_HOSTS: &str = "amazonaws.com windows.net azure.com googleusercontent.com \
    cloudflarestorage.com storage.googleapis.com digitaloceanspaces.com myshopify.com wordpress.com";

/// Whether anyone can have a name directly under `domain`.
fn is_shared(domain: &str) -> bool {
    let domain = domain.to_lowercase();
    listed(SHARED_HOSTS, &domain)
        || psl::suffix_str(&format!("anyone.{domain}")).is_some_and(|it| it.len() >= domain.len())
}

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    // The same entry often stands in several lists, and in both spellings.
    let mut seen = HashSet::new();
    for Source { path, value, .. } in sources(widget).into_iter().filter(|it| seen.insert(it.value))
    {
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
            } else if parent.is_some_and(is_shared) {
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
