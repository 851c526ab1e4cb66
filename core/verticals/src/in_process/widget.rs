use std::borrow::Cow;

use portico_protocol::widget::{MIME_TYPE, SCHEME};
use serde_json::{Value, json};

/// The HTML that a host shows with a tool's result. It may load nothing until domains are named.
pub struct WidgetPage {
    pub(super) name: &'static str,
    html: Cow<'static, str>,
    title: Option<String>,
    description: Option<String>,
    connect_domains: Vec<String>,
    resource_domains: Vec<String>,
}

pub(super) fn uri(name: &str) -> String {
    format!("{SCHEME}widget/{name}.html")
}

impl WidgetPage {
    /// A tool links to it with `#[tool(widget = NAME)]`.
    pub fn new(name: &'static str, html: impl Into<Cow<'static, str>>) -> Self {
        Self {
            name,
            html: html.into(),
            title: None,
            description: None,
            connect_domains: Vec::new(),
            resource_domains: Vec::new(),
        }
    }

    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Tells the model what the user already sees.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    /// An origin that its scripts may send requests to.
    pub fn connect_domain(mut self, origin: impl Into<String>) -> Self {
        self.connect_domains.push(origin.into());
        self
    }

    /// An origin that it may load images, fonts, styles and scripts from.
    pub fn resource_domain(mut self, origin: impl Into<String>) -> Self {
        self.resource_domains.push(origin.into());
        self
    }

    pub(super) fn list_entry(&self) -> Value {
        without_nulls(json!({
            "uri": uri(self.name),
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "mimeType": MIME_TYPE,
            "_meta": self.meta(),
        }))
    }

    pub(super) fn contents(&self) -> Value {
        json!([{"uri": uri(self.name), "mimeType": MIME_TYPE, "text": self.html, "_meta": self.meta()}])
    }

    fn meta(&self) -> Value {
        let (connect, resource) = (&self.connect_domains, &self.resource_domains);
        without_nulls(json!({
            "ui": {"csp": {"connectDomains": connect, "resourceDomains": resource}, "prefersBorder": true},
            "openai/widgetCSP": {"connect_domains": connect, "resource_domains": resource},
            "openai/widgetDescription": self.description,
        }))
    }
}

fn without_nulls(object: Value) -> Value {
    let fields = portico_protocol::json::into_object(object).into_iter();
    fields.filter(|(_, value)| !value.is_null()).collect()
}
