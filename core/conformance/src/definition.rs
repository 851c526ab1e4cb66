//! One definition as the rules see it.

use portico_protocol::PublicName;
use serde_json::Value;

use crate::Subject;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Kind {
    Tool,
    Prompt,
    Resource,
    Template,
    /// The content item of a widget's `resources/read` result.
    Widget,
}

impl Kind {
    pub(crate) const TOOLS: &[Self] = &[Self::Tool];
    pub(crate) const NAMED: &[Self] = &[Self::Tool, Self::Prompt];
    pub(crate) const LISTED: &[Self] = &[Self::Tool, Self::Prompt, Self::Resource, Self::Template];

    /// The field that tells a definition from the others of its kind.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Tool | Self::Prompt => "name",
            Self::Resource | Self::Widget => "uri",
            Self::Template => "uriTemplate",
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::Template => "resource template",
            Self::Widget => "widget",
        }
    }
}

pub(crate) struct Definition<'a> {
    pub(crate) kind: Kind,
    pub(crate) json: &'a Value,
    /// The team's own name or URI; empty if it has none.
    pub(crate) name: &'a str,
    pub(crate) public_name: PublicName,
    pub(crate) subject: &'a Subject<'a>,
}

impl<'a> Definition<'a> {
    pub(crate) fn new(kind: Kind, json: &'a Value, subject: &'a Subject<'a>) -> Self {
        Self::named(kind, json[kind.key()].as_str().unwrap_or_default(), json, subject)
    }

    pub(crate) fn named(
        kind: Kind,
        name: &'a str,
        json: &'a Value,
        subject: &'a Subject<'a>,
    ) -> Self {
        let public_name = match kind {
            Kind::Tool | Kind::Prompt => subject.namespace.public_name(name),
            _ => subject.namespace.encode_uri(name).as_ref().into(),
        };
        Self { kind, json, name, public_name, subject }
    }

    /// A field, unless it is absent or null.
    pub(crate) fn get(&self, key: &str) -> Option<&'a Value> {
        self.json.get(key).filter(|value| !value.is_null())
    }

    /// Empty if there is none.
    pub(crate) fn description(&self) -> &'a str {
        self.json["description"].as_str().unwrap_or_default()
    }
}
