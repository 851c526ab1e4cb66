use std::fmt;

use portico_protocol::{Namespace, PublicName, Server, Tool, ToolName, VerticalId, json};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Adapter;

/// One vertical's final public definitions. Immutable, and named by its content.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Release {
    pub vertical: VerticalId,
    pub namespace: Namespace,
    /// The vertical's purpose, for the proxy's `instructions`.
    pub about: Option<String>,
    /// Other names under which the vertical works as a scope.
    pub scope_aliases: Vec<String>,
    /// Whether its widgets get the script that maps their bare tool names to public ones.
    pub bridge: bool,
    pub server: Server,
    pub tools: Vec<PublishedTool>,
    pub aliases: Vec<Alias>,
    pub prompts: Vec<Published>,
    pub resources: Vec<Published>,
    pub resource_templates: Vec<Published>,
    pub widgets: Vec<Widget>,
}

impl Release {
    pub fn id(&self) -> ReleaseId {
        ReleaseId(json::content_hash(self)[..16].into())
    }

    pub fn has_scope_alias(&self, name: &str) -> bool {
        self.scope_aliases.iter().any(|alias| alias == name)
    }

    /// The same vertical with the same settings, offering nothing.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            vertical: self.vertical.clone(),
            namespace: self.namespace.clone(),
            about: self.about.clone(),
            scope_aliases: self.scope_aliases.clone(),
            bridge: self.bridge,
            server: self.server.clone(),
            tools: Vec::new(),
            aliases: Vec::new(),
            prompts: Vec::new(),
            resources: Vec::new(),
            resource_templates: Vec::new(),
            widgets: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct PublishedTool {
    /// What the team's server calls it.
    pub source: ToolName,
    /// What hosts are given, under the public name.
    pub definition: Tool,
    /// The hints that the overlay gives as safe although the team's server says otherwise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overruled_hints: Vec<String>,
}

impl PublishedTool {
    pub fn new(source: ToolName, definition: Tool) -> Self {
        Self { source, definition, overruled_hints: Vec::new() }
    }

    /// The public name.
    pub fn name(&self) -> &str {
        self.definition.name()
    }
}

/// A prompt, resource or resource template.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Published {
    /// The team's own name, URI or URI template.
    pub source: String,
    pub definition: Value,
}

/// A name that can be called but is not listed.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Alias {
    pub name: PublicName,
    pub target: PublicName,
    pub adapter: Adapter,
}

/// A widget, whose body is kept apart because it is large and seldom changes.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Widget {
    /// The public URI.
    pub uri: String,
    pub body: BodyId,
}

impl Widget {
    /// The file name without its ending: `hotel-results` for `ui://hotel/widget/hotel-results.html`.
    pub fn short_name(&self) -> &str {
        let file = self.uri.rsplit('/').find(|segment| !segment.is_empty()).unwrap_or_default();
        file.strip_suffix(".html").unwrap_or(file)
    }
}

#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(transparent)]
pub struct ReleaseId(pub String);

impl fmt::Display for ReleaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The content hash of a widget's `resources/read` result, as the team's server gave it.
#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(transparent)]
pub struct BodyId(pub String);

impl BodyId {
    pub fn of(body: &Value) -> Self {
        Self(json::content_hash(body))
    }
}
