//! What hosts see of one vertical.

mod internal;
mod item;
mod open;
mod template;

use std::{collections::BTreeMap, fmt};

pub(crate) use internal::strip_output_schema;
pub use internal::{INTERNAL_PREFIX, strip_internal, strip_internal_keys};
pub use item::{Item, ItemKind};
pub(crate) use open::opened;
use portico_protocol::{Namespace, PublicName, Server, Tool, ToolName, VerticalId, json, widget};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use template::UriTemplate;

use crate::Adapter;

/// One vertical's final public definitions. Immutable, and named by its content.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Contract {
    pub vertical: VerticalId,
    pub namespace: Namespace,
    /// The vertical's purpose, for the proxy's `instructions`.
    pub about: Option<String>,
    /// The server's own, as they have passed the rules. Those in `server` are unchecked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// Other names under which the vertical works as a scope.
    pub scope_aliases: Vec<String>,
    /// Whether its widgets get the script that maps their bare tool names to public ones.
    pub bridge: bool,
    pub server: Server,
    pub tools: Vec<PublishedTool>,
    pub aliases: Vec<Alias>,
    pub prompts: Vec<Published>,
    /// The entries of its widgets. Other resources follow the server, and are no part of it.
    pub resources: Vec<Published>,
    pub resource_templates: Vec<Published>,
    pub widgets: Vec<Widget>,
}

impl Contract {
    pub fn id(&self) -> ReleaseId {
        ReleaseId(json::content_hash(self)[..16].into())
    }

    pub fn has_scope_alias(&self, name: &str) -> bool {
        self.scope_aliases.iter().any(|alias| alias == name)
    }

    pub fn tool(&self, name: &str) -> Option<&PublishedTool> {
        self.tools.iter().find(|tool| tool.name() == name)
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        let tools = self.tools.iter().map(PublishedTool::item);
        let aliases = self.aliases.iter().map(|alias| Item::new(ItemKind::Alias, &alias.name));
        let others = ItemKind::LISTS
            .into_iter()
            .flat_map(|kind| self.list(kind).map(move |entry| entry.item(kind)));
        tools.chain(aliases).chain(others)
    }

    /// The prompts, resources or resource templates.
    pub fn list(&self, kind: ItemKind) -> impl Iterator<Item = &Published> + Clone {
        let list = match kind {
            ItemKind::Prompt => self.prompts.as_slice(),
            ItemKind::Resource => &self.resources,
            ItemKind::ResourceTemplate => &self.resource_templates,
            ItemKind::Vertical | ItemKind::Tool | ItemKind::Alias => &[],
        };
        // A contract of format 1 has every resource.
        list.iter().filter(move |entry| kind != ItemKind::Resource || entry.is_widget())
    }

    /// The widgets whose data no `outputSchema` holds, each with the body that fits today's data,
    /// where that is another. An old body would break on it.
    pub fn unheld_widgets<'a>(
        &self,
        successor: impl Fn(&PublishedTool) -> Option<&'a PublishedTool>,
        body_now: impl Fn(&str) -> Option<&'a BodyId>,
    ) -> Vec<Widget> {
        let mut bodies = BTreeMap::new();
        for tool in self.tools.iter().filter(|tool| tool.definition.output_schema().is_none()) {
            let uris = tool.definition.widget_uris();
            let Some(now) = Some(tool).filter(|_| !uris.is_empty()).and_then(&successor) else {
                continue;
            };
            let pairs = uris.into_iter().zip(now.definition.widget_uris());
            bodies.extend(pairs.filter_map(|(uri, now)| Some((uri, body_now(now)?))));
        }
        let changed = |widget: &Widget| {
            let body = *bodies.get(widget.uri.as_str()).filter(|body| ***body != widget.body)?;
            Some(Widget { uri: widget.uri.clone(), body: body.clone() })
        };
        self.widgets.iter().filter_map(changed).collect()
    }

    /// Whether it has all the definitions of `other`, and no others.
    pub fn defines_the_same_as(&self, other: &Self) -> bool {
        fn by_name(contract: &Contract) -> BTreeMap<&str, &PublishedTool> {
            contract.tools.iter().map(|tool| (tool.name(), tool)).collect()
        }
        by_name(self) == by_name(other)
            && self.prompts.len() == other.prompts.len()
            && self.prompts.iter().all(|prompt| other.prompts.contains(prompt))
            && self.widgets.len() == other.widgets.len()
            && self.widgets.iter().all(|widget| other.widgets.contains(widget))
    }

    /// The same vertical with the same settings, offering nothing.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            vertical: self.vertical.clone(),
            namespace: self.namespace.clone(),
            about: self.about.clone(),
            instructions: self.instructions.clone(),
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

    pub fn item(&self) -> Item {
        Item::new(ItemKind::Tool, self.name())
    }
}

/// A prompt, resource or resource template.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Published {
    /// The team's own name, URI or URI template.
    pub source: String,
    pub definition: Value,
}

impl Published {
    /// The public name, URI or URI template.
    pub fn name(&self, kind: ItemKind) -> &str {
        kind.name_in(&self.definition)
    }

    pub fn item(&self, kind: ItemKind) -> Item {
        Item::new(kind, self.name(kind))
    }

    pub fn is_widget(&self) -> bool {
        self.source.starts_with(widget::SCHEME)
    }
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

/// Names a contract that was published.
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
