//! All that an instance serves from.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt,
    sync::Arc,
};

use portico_conformance::Report;
use portico_protocol::{Namespace, User, VerticalId};
use serde::{Deserialize, Serialize};

use crate::{
    Bindings, Contract, Item, ItemKind, Policy, Published, PublishedTool, ReleaseId, Resources,
    Shapes, UriTemplate, Widget,
};

/// Counts up whenever what hosts see changes, but for resources that follow their server.
#[derive(
    Clone, Copy, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize,
)]
#[serde(transparent)]
pub struct CatalogVersion(pub u64);

impl fmt::Display for CatalogVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub version: CatalogVersion,
    /// `None` in a catalog of format 1, for which the config speaks.
    pub app: Option<AppSettings>,
    /// Those that have a release, in the order in which they are listed.
    pub verticals: Vec<ServedVertical>,
    /// What the last refresh found, also for verticals that have no release yet.
    pub reports: BTreeMap<VerticalId, Report>,
}

/// The settings that hosts see and that belong to no vertical. A refresh publishes them.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct AppSettings {
    /// The origin that widgets are given as their domain.
    pub widget_domain: Option<String>,
    /// The server's name and title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What `instructions` open with. Portico's own words are published like an operator's, so that
    /// a freeze holds them through an upgrade.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<String>,
}

impl AppSettings {
    pub const OPENING: &str = "These tools come from separate verticals, each known by the prefix \
        of its tool names. A request may need several verticals: for each part of it, pick exactly \
        one, the one whose purpose fits best, and use its tools.";

    /// What a catalog of format 1 showed, and did not store.
    pub const OPENING_OF_FORMAT_1: &str = "These tools come from separate verticals, each known by \
        the prefix of its tool names. For each request, pick exactly one vertical, the one whose \
        purpose fits best, and use its tools.";

    /// The config keys in which it differs from `other`.
    pub fn changed_keys(&self, other: &Self) -> Vec<String> {
        let keys = [
            (self.name != other.name, "app.name"),
            (self.opening != other.opening, "app.instructions"),
            (self.widget_domain != other.widget_domain, "widget_domain"),
        ];
        keys.into_iter().filter(|key| key.0).map(|key| key.1.into()).collect()
    }
}

/// One vertical's part of a catalog. Its lists leave out what is retired.
#[derive(Clone, Debug)]
pub struct ServedVertical {
    pub release: ReleaseId,
    pub contract: Arc<Contract>,
    /// What the bindings start from: `contract`, unless that is of another catalog version.
    pub current: Arc<Contract>,
    pub bindings: Arc<Bindings>,
    pub policy: Arc<Policy>,
    pub resources: Arc<Resources>,
}

impl Catalog {
    pub fn vertical(&self, id: &str) -> Option<&ServedVertical> {
        self.verticals.iter().find(|served| **served.id() == *id)
    }
}

impl ServedVertical {
    pub fn id(&self) -> &VerticalId {
        &self.contract.vertical
    }

    pub fn is_retired(&self) -> bool {
        self.policy.vertical.retired
    }

    pub fn lists(&self, tool: &PublishedTool) -> bool {
        !self.is_retired() && !self.policy.retires(tool)
    }

    /// Whether an alias of the tool works. It outlasts a name that was retired after a rename.
    pub fn answers(&self, tool: &PublishedTool) -> bool {
        let live = self.bindings.tools.get(tool.name()).and_then(|link| link.live.as_ref());
        let is_renamed = live.is_some_and(|live| live.source != tool.source);
        self.lists(tool) || is_renamed && self.current_form(tool).is_some()
    }

    pub fn serves(&self, kind: ItemKind, name: &str) -> bool {
        !self.is_retired() && !self.policy.retires_name(kind, name)
    }

    pub fn tools(&self) -> impl Iterator<Item = &PublishedTool> {
        self.contract.tools.iter().filter(|tool| self.lists(tool))
    }

    pub fn prompts(&self) -> impl Iterator<Item = &Published> {
        self.served(ItemKind::Prompt, self.contract.list(ItemKind::Prompt))
    }

    pub fn templates(&self) -> impl Iterator<Item = &Published> {
        self.served(ItemKind::ResourceTemplate, self.contract.list(ItemKind::ResourceTemplate))
    }

    /// What this user is shown of [`Self::resources`]. A server's own list may be of its users' data.
    pub fn resources_for(&self, user: Option<&User>) -> Vec<&Published> {
        let is_admitted = self.policy.sign_in_for(None).admits(user);
        let mut shown: Vec<_> =
            self.resources().filter(|it| is_admitted || it.is_widget()).collect();
        // A contract of format 1 has them all, in the order that hosts know.
        let places: HashMap<_, _> =
            self.contract.resources.iter().map(|it| &it.source).zip(0..).collect();
        shown.sort_by_key(|entry| places.get(&entry.source).copied().unwrap_or(usize::MAX));
        shown
    }

    /// The published widgets, and what the server lists beside them.
    pub fn resources(&self) -> impl Iterator<Item = &Published> {
        let all = self.contract.list(ItemKind::Resource).chain(&self.resources.listed);
        let served = self.served(ItemKind::Resource, all);
        served.filter(move |entry| entry.is_widget() || !self.retires_resource(&entry.source))
    }

    /// Whether the team's own URI may be read. A retired template takes along what only it offers.
    pub fn is_readable(&self, source: &str) -> bool {
        let kind = ItemKind::ResourceTemplate;
        let fitting = self.current.list(kind).filter(|it| UriTemplate(&it.source).fits(source));
        let served: Vec<_> = fitting.map(|it| self.serves(kind, it.name(kind))).collect();
        let is_offered = served.is_empty()
            || served.contains(&true)
            || self.resources().any(|it| it.source == source);
        is_offered && !self.retires_resource(source) && !self.resources.withheld.contains(source)
    }

    /// Under any prefix that the vertical has had.
    fn retires_resource(&self, source: &str) -> bool {
        let is_retired =
            |it: &Namespace| self.policy.retires_name(ItemKind::Resource, &it.encode_uri(source));
        !self.policy.names.is_empty() && self.namespaces().any(is_retired)
    }

    fn served<'a>(
        &'a self,
        kind: ItemKind,
        entries: impl Iterator<Item = &'a Published>,
    ) -> impl Iterator<Item = &'a Published> {
        entries.filter(move |entry| self.serves(kind, entry.name(kind)))
    }

    /// A widget of this or an earlier release.
    pub fn widget(&self, uri: &str) -> Option<&Widget> {
        self.contract.widgets.iter().chain(&self.bindings.former_widgets).find(|it| it.uri == uri)
    }

    /// The same widget with the server's body, where that is served in place of the published one.
    pub fn followed_widget(&self, uri: &str) -> Option<&Widget> {
        self.bindings.followed_widgets.iter().find(|widget| widget.uri == uri)
    }

    /// The prefix, and those that it had before.
    pub fn namespaces(&self) -> impl Iterator<Item = &Namespace> {
        [&self.current.namespace].into_iter().chain(&self.bindings.former_prefixes)
    }

    /// The public names and URIs that no other vertical can have. What is retired gives them up.
    pub fn claims(&self) -> impl Iterator<Item = Item> {
        let retired: HashSet<_> = self.policy.retired_in(&self.contract).collect();
        let live = self.resources.listed.iter().map(|entry| entry.item(ItemKind::Resource));
        let live = live.filter(|item| self.serves(item.kind, &item.name));
        let published = self.contract.items().filter(move |item| !retired.contains(item));
        published.chain(live).filter(|_| !self.is_retired()).map(Item::claim)
    }

    /// The tool that is served today for one that this contract has, under whatever name.
    pub fn current_form(&self, tool: &PublishedTool) -> Option<&PublishedTool> {
        let id = self.policy.id_of(&tool.source);
        let is_same = |it: &&PublishedTool| self.policy.id_of(&it.source) == id && self.lists(it);
        let by_name = self.current.tool(tool.name()).filter(|it| self.lists(it));
        by_name.or_else(|| self.current.tools.iter().rfind(is_same))
    }

    /// How one of its tools is called. This is work to do once.
    pub fn shapes(&self, tool: &PublishedTool) -> Shapes {
        let current = self.current_form(tool).unwrap_or(tool);
        let shapes = Shapes::new(current, self.bindings.tools.get(current.name()));
        if current.definition == tool.definition {
            shapes
        } else {
            shapes.for_version(&tool.definition, &current.definition)
        }
    }
}
