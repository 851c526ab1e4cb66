//! The demo's widgets: one page, one style sheet, shared scripts, and a script of their own.

use portico_protocol::widget::{MIME_TYPE, SCHEME};
use serde_json::{Value, json};

const STYLE: &str = include_str!("../assets/cards.css");
const SHARED_SCRIPTS: &str = concat!(
    include_str!("../assets/host.js"),
    include_str!("../assets/cards.js"),
    include_str!("../assets/parts.js"),
);

pub(crate) struct Widget {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// Tells the model what the user already sees.
    pub(crate) description: &'static str,
    pub(crate) script: &'static str,
}

impl Widget {
    pub(crate) fn uri(&self) -> String {
        format!("{SCHEME}widget/{}.html", self.name)
    }

    pub(crate) fn list_entry(&self) -> Value {
        json!({
            "uri": self.uri(),
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "mimeType": MIME_TYPE,
            "_meta": self.meta(),
        })
    }

    pub(crate) fn contents(&self) -> Value {
        // The modules become one, so each finds what it imports in its own scope.
        let lines = SHARED_SCRIPTS.lines().chain(self.script.lines());
        let script = Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n");
        let html = format!(
            include_str!("../assets/page.html"),
            title = self.title,
            style = STYLE,
            script = script
        );
        json!([{"uri": self.uri(), "mimeType": MIME_TYPE, "text": html, "_meta": self.meta()}])
    }

    /// The lists are empty because the page loads nothing.
    fn meta(&self) -> Value {
        json!({
            "ui": {"csp": {"connectDomains": [], "resourceDomains": []}, "prefersBorder": true},
            "openai/widgetCSP": {"connect_domains": [], "resource_domains": []},
            "openai/widgetDescription": self.description,
        })
    }
}
