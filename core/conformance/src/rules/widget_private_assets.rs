use url::Url;

use crate::{
    assets::{Asset, body_path, is_private},
    widget::sources,
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "widget_private_assets",
    summary: "A widget loads something that only the team's private server has.",
    manual: "
A widget runs in the user's browser, on the host's origin (MCP Apps specification). A relative
address leads nowhere from there, and neither does `localhost` or an internal name.

A missing image is a warning, as are a private origin in the CSP and an asset on the MCP
server's own public-looking host. Each cause is reported once, however many addresses have it.",
    example: Example {
        bad: r#"{"text": "<script src='/assets/app.js'></script>"}"#,
        good: r#"{"text": "<script>render()</script>"}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::WIDGETS, check),
};

const FIX: &str = "Inline it in the HTML, or serve it from a public origin that the CSP names.";

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Relative,
    PrivateHost,
    OwnServer,
}

fn check(widget: &Definition<'_>, hits: &mut Hits) {
    let cause = |asset: &Asset| match &asset.url {
        None => Some(Cause::Relative),
        Some(url) if is_private(url) => Some(Cause::PrivateHost),
        Some(url) => {
            widget.context.url.filter(|it| it.origin() == url.origin()).map(|_| Cause::OwnServer)
        }
    };
    for (wanted, why, ceiling) in [
        (Cause::Relative, "is relative, and a widget has no server of its own", Severity::Error),
        (Cause::PrivateHost, "is on a private host", Severity::Error),
        (Cause::OwnServer, "is on the team's server, which may be private", Severity::Warning),
    ] {
        let assets: Vec<_> =
            widget.assets().iter().filter(|it| cause(it) == Some(wanted)).collect();
        if let Some(worst) = assets.iter().rev().max_by_key(|asset| asset.role.weight()) {
            let Asset { role, written, .. } = worst;
            hits.at(body_path(widget.json), format!("`{written}` {why}{}", others(assets.len())))
                .matched(written)
                .fix(FIX)
                .at_most(ceiling.min(role.weight()));
        }
    }
    if widget.assets().iter().any(|asset| cause(asset) == Some(Cause::PrivateHost)) {
        return;
    }
    let sources = sources(widget);
    let entries = sources.iter().filter_map(|source| Some((&source.path, source.value.as_str()?)));
    let private: Vec<_> = entries
        .filter(|(_, entry)| {
            !entry.contains('*') && Url::parse(entry).is_ok_and(|url| is_private(&url))
        })
        .collect();
    if let Some(&(path, entry)) = private.first() {
        let others = others(private.len());
        hits.at(path, format!("the CSP names `{entry}`, which users cannot reach{others}"))
            .matched(entry)
            .fix("Name a public origin, or have the widget call a tool instead.")
            .at_most(Severity::Warning);
    }
}

fn others(count: usize) -> String {
    if count > 1 { format!(" (and {} more)", count - 1) } else { String::new() }
}
