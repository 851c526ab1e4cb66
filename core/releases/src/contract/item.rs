//! The things in a contract that are published, held or retired one by one.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// The vertical's own settings: its prefix, purpose and server.
    Vertical,
    Tool,
    Alias,
    Prompt,
    Resource,
    ResourceTemplate,
}

impl ItemKind {
    /// All that is listed beside the tools.
    pub(crate) const LISTS: [Self; 3] = [Self::Prompt, Self::Resource, Self::ResourceTemplate];

    /// The field of a definition that holds its name.
    pub fn name_field(self) -> &'static str {
        match self {
            Self::Vertical | Self::Tool | Self::Alias | Self::Prompt => "name",
            Self::Resource => "uri",
            Self::ResourceTemplate => "uriTemplate",
        }
    }

    pub(crate) fn key(self, name: &str) -> Cow<'_, str> {
        match self {
            Self::Alias | Self::Prompt => format!("{self}:{name}").into(),
            _ => name.into(),
        }
    }

    pub(crate) fn name_in(self, definition: &Value) -> &str {
        definition[self.name_field()].as_str().unwrap_or_default()
    }
}

impl fmt::Display for ItemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vertical => "vertical",
            Self::Tool => "tool",
            Self::Alias => "alias",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::ResourceTemplate => "resource template",
        })
    }
}

/// One such thing, by its public name or URI.
#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Item {
    pub kind: ItemKind,
    pub name: String,
}

impl Item {
    pub fn new(kind: ItemKind, name: &str) -> Self {
        Self { kind, name: name.into() }
    }

    /// What policies and operators call it. A prompt or an alias may share its name with a tool.
    pub fn key(&self) -> String {
        self.kind.key(&self.name).into_owned()
    }

    /// What two verticals cannot both have. Tools and aliases are called by the same names.
    pub fn claim(mut self) -> Self {
        if self.kind == ItemKind::Alias {
            self.kind = ItemKind::Tool;
        }
        self
    }
}
