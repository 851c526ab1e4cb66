use std::collections::HashSet;

use url::Url;

use crate::{
    assets::{Role, body_path, is_private},
    widget::sources,
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_csp_incomplete",
    summary: "A widget's HTML loads from an origin that its CSP does not name.",
    manual: "
Hosts block the request (MCP Apps specification). A blocked script, style sheet or frame is an
error, and a blocked image a warning. Only tags are read, not what scripts fetch.",
    example: Example {
        bad: r#"{"text": "<script src='https://cdn.hotel.example/app.js'></script>"}"#,
        good: r#"{"text": "<script src='https://cdn.hotel.example/app.js'></script>", "_meta": {"ui": {"csp": {"resourceDomains": ["https://cdn.hotel.example"]}, "domain": "https://hotel.example"}}}"#,
    },
    levels: Levels::PROTOCOL,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    let sources = sources(widget);
    let mut reported = HashSet::new();
    for asset in widget.assets() {
        let Some(url) = asset.url.as_ref().filter(|url| !is_private(url)) else { continue };
        let list = if asset.role == Role::Frame { "frame" } else { "resource" };
        let mut entries = sources.iter().filter(|source| source.list.starts_with(list));
        let origin = url.origin().ascii_serialization();
        if !entries.any(|source| allows(source.value.as_str().unwrap_or_default(), url))
            && reported.insert((origin.clone(), asset.role))
        {
            hits.at(
                body_path(widget.json),
                format!("the widget loads `{}`, which its CSP blocks", asset.written),
            )
            .matched(&asset.written)
            .fix(format!("Add `{origin}` to `_meta.ui.csp.{list}Domains`."))
            .at_most(asset.role.weight());
        }
    }
}

fn allows(entry: &str, url: &Url) -> bool {
    let address = entry.split_once("://").map_or(entry, |(_, rest)| rest).to_lowercase();
    let allowed = address.split(['/', ':']).next().unwrap_or_default();
    let host = url.host_str().unwrap_or_default();
    entry == "https:"
        || allowed.strip_prefix('*').map_or(allowed == host, |ending| host.ends_with(ending))
}
