//! The demo's widgets: one page, one style sheet, shared scripts, and a script of their own.

use portico::WidgetPage;

const STYLE: &str = include_str!("../assets/cards.css");
const SHARED_SCRIPTS: &str = concat!(
    include_str!("../assets/host.js"),
    include_str!("../assets/cards.js"),
    include_str!("../assets/parts.js"),
);

pub(crate) fn cards(name: &'static str, title: &str, script: &str) -> WidgetPage {
    // The modules become one, so each finds what it imports in its own scope.
    let lines = SHARED_SCRIPTS.lines().chain(script.lines());
    let script = Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n");
    let html =
        format!(include_str!("../assets/page.html"), title = title, style = STYLE, script = script);
    WidgetPage::new(name, html).title(title)
}
