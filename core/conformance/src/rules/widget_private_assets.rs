use url::Url;

use crate::widget::{Asset, Source, body_path, is_private, sources};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_private_assets",
    summary: "A widget loads something that only the team's private server has.",
    manual: "
A widget runs in the user's browser, on the host's origin (MCP Apps specification). A relative
address leads nowhere from there, and neither does `localhost` or an internal name.

A missing image is a warning, as are a private origin in the CSP and an asset on the MCP
server's own public-looking host.",
    example: Example {
        bad: r#"{"text": "<script src='/assets/app.js'></script>"}"#,
        good: r#"{"text": "<script>render()</script>"}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

const FIX: &str = "Inline it in the HTML, or serve it from a public origin that the CSP names.";

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    let is_on_server =
        |url: &Url| widget.subject.url.is_some_and(|server| server.origin() == url.origin());
    for Asset { role, written, url } in widget.assets() {
        let (why, ceiling) = match url {
            None => ("is relative, and a widget has no server of its own", role.weight()),
            Some(url) if is_private(url) => ("is on a private host", role.weight()),
            Some(url) if is_on_server(url) => {
                ("is on the team's server, which may be private", Severity::Warning)
            }
            Some(_) => continue,
        };
        hits.at(body_path(widget.json), format!("`{written}` {why}"))
            .matched(written)
            .fix(FIX)
            .at_most(ceiling);
    }
    for Source { path, value, .. } in sources(widget) {
        let entry = value.as_str().unwrap_or_default();
        if !entry.contains('*') && Url::parse(entry).is_ok_and(|url| is_private(&url)) {
            hits.at(path, format!("the CSP names `{entry}`, which users cannot reach"))
                .matched(entry)
                .fix("Name a public origin, or have the widget call a tool instead.")
                .at_most(Severity::Warning);
        }
    }
}
