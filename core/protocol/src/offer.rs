use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Tool;

/// What a server says of itself in `initialize` or `server/discover`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Server {
    pub name: String,
    pub version: String,
    pub instructions: Option<String>,
    pub capabilities: Value,
}

impl Server {
    /// Whether it declares a capability such as `resources`.
    pub fn offers(&self, capability: &str) -> bool {
        !self.capabilities[capability].is_null()
    }
}

/// Everything that one server offers, under its own names and URIs: the result of a probe.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Offer {
    pub server: Server,
    pub tools: Vec<Tool>,
    pub prompts: Vec<Value>,
    pub resources: Vec<Value>,
    pub resource_templates: Vec<Value>,
    /// The `resources/read` result of each widget that is linked or listed, by URI. A widget that
    /// the server says it does not have is absent. `None` for a saved list, where none can be read.
    pub widgets: Option<BTreeMap<String, Value>>,
    /// What could not be read this time, and so is absent above although the server may have it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Unread {
    pub part: OfferPart,
    /// Completes "The vertical …".
    pub reason: String,
}

/// What a server can fail to give while its tools work.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OfferPart {
    Prompts,
    Resources,
    ResourceTemplates,
    /// By its URI.
    Widget(String),
}
