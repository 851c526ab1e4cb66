//! What a team's server offers now, checked and in public form.

mod builder;
mod claims;
mod domains;
mod observe;
mod overlay;
mod profile;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
};

pub use builder::without_private_parts;
pub use observe::observe;
pub use overlay::Overlay;
pub(crate) use overlay::contradictions;
use portico_conformance::Finding;
use portico_protocol::{Namespace, Object, OfferPart, PublicName, ToolName, json};
pub use profile::{Probe, Profile, UnlistedAlias};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Adapter,
    contract::{BodyId, Contract, Item, ItemKind, Published, PublishedTool},
};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Observed {
    /// The candidate: what the vertical would publish if nothing were withheld or held.
    #[serde(rename = "release")]
    pub contract: Contract,
    /// What has an error finding, and so is never published.
    pub failing: BTreeSet<Item>,
    /// Tools that have no place in `contract`: nameless ones, and the losers of a name collision.
    pub unlistable: Vec<PublicName>,
    /// By the tool that they lead to.
    pub adapters: BTreeMap<ToolName, Adapter>,
    pub findings: Vec<Finding>,
    /// The tools whose hints come from an overlay.
    pub vouched: BTreeMap<ToolName, Vouched>,
    #[serde(default)]
    pub resources: Resources,
    /// The server's own output schema of each tool that is offered with an opened one.
    #[serde(default)]
    pub closed_results: BTreeMap<ToolName, Value>,
    /// The tools that `expose` has left out.
    #[serde(default)]
    pub left_out: BTreeSet<ToolName>,
    /// Exposed tools under a new name that is not. They answer the old name, and are not listed.
    #[serde(default)]
    pub stand_ins: Vec<PublishedTool>,
    /// The tools of other verticals that its findings and descriptions name as look-alikes.
    #[serde(default)]
    pub resembles: BTreeSet<PublicName>,
    /// What each widget body may reach, of those that are offered or published.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub widget_domains: BTreeMap<BodyId, BTreeSet<String>>,
}

/// The resources that are no widgets. They follow the server, and are never published.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Resources {
    pub listed: Vec<Published>,
    /// The team's own URIs of those that may not be read.
    pub withheld: BTreeSet<String>,
}

impl Resources {
    /// With the public URIs that they have under this prefix.
    pub fn under(&self, namespace: &Namespace) -> Self {
        let mut resources = self.clone();
        for entry in &mut resources.listed {
            entry.definition["uri"] = namespace.encode_uri(&entry.source).into();
        }
        resources
    }
}

/// Overlaid hints, and the input schema that the tool had when the operator gave them.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Vouched {
    pub hints: Object,
    pub input_schema: Value,
}

/// Names all of a candidate that `publish` would ship.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(transparent)]
pub struct CandidateId(pub String);

impl fmt::Display for CandidateId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Observed {
    pub fn id(&self) -> CandidateId {
        let shipped = (&self.contract, &self.failing, &self.adapters);
        CandidateId(json::content_hash(&shipped)[..12].into())
    }

    /// The failing tools of which no earlier definition is published.
    pub fn withheld(&self, published: Option<&Contract>) -> Vec<PublicName> {
        let tools = published.iter().flat_map(|contract| &contract.tools);
        let listed: BTreeSet<_> = tools.map(|tool| tool.definition.name()).collect();
        let offered = self.contract.tools.iter().map(|tool| tool.definition.name());
        offered
            .filter(|name| !listed.contains(name) && self.fails(ItemKind::Tool, name))
            .map(PublicName::from)
            .chain(self.unlistable.iter().cloned())
            .collect()
    }

    /// The tools that calls may be sent to.
    pub fn reachable(&self) -> impl Iterator<Item = &PublishedTool> + Clone {
        self.contract.tools.iter().chain(&self.stand_ins)
    }

    /// Each announced rename, as the old name and the new.
    pub fn renames(&self) -> impl Iterator<Item = (&ToolName, &ToolName)> {
        self.adapters.iter().filter_map(|(new, it)| Some((it.renamed_from.as_ref()?, new)))
    }

    pub(crate) fn fails(&self, kind: ItemKind, name: &str) -> bool {
        self.failing.contains(&Item::new(kind, name))
    }

    /// A list that could not be read has not become empty. A widget needs nothing of the kind: its
    /// tools fail the rules, and so stay as they are published.
    pub(crate) fn keep_part_of(&mut self, earlier: &Self, part: &OfferPart) {
        let (now, then) = (&mut self.contract, &earlier.contract);
        let kind = match part {
            _ if now.namespace != then.namespace => return,
            OfferPart::Widget(_) => return,
            OfferPart::Prompts => {
                now.prompts.clone_from(&then.prompts);
                ItemKind::Prompt
            }
            OfferPart::ResourceTemplates => {
                now.resource_templates.clone_from(&then.resource_templates);
                ItemKind::ResourceTemplate
            }
            OfferPart::Resources => {
                now.resources.clone_from(&then.resources);
                let is_listed =
                    |uri: &str| then.resources.iter().any(|it| it.name(ItemKind::Resource) == uri);
                let is_unread = |uri: &str| now.widgets.iter().all(|it| it.uri != uri);
                let kept =
                    then.widgets.iter().filter(|it| is_listed(&it.uri) && is_unread(&it.uri));
                now.widgets.extend(kept.cloned().collect::<Vec<_>>());
                now.widgets.sort_by(|a, b| a.uri.cmp(&b.uri));
                self.resources.clone_from(&earlier.resources);
                ItemKind::Resource
            }
        };
        self.failing.extend(earlier.failing.iter().filter(|item| item.kind == kind).cloned());
    }

    /// Some servers list in another order each time. That is no change.
    pub(crate) fn keep_order_of(&mut self, earlier: &Self) {
        let (now, then) = (&mut self.contract, &earlier.contract);
        keep_order(&mut now.tools, &then.tools, |tool| &tool.source);
        keep_order(&mut now.prompts, &then.prompts, |prompt| &prompt.source);
        keep_order(&mut now.resources, &then.resources, |resource| &resource.source);
        keep_order(&mut now.resource_templates, &then.resource_templates, |item| &item.source);
        keep_order(&mut self.resources.listed, &earlier.resources.listed, |it| &it.source);
        keep_order(&mut self.stand_ins, &earlier.stand_ins, |tool| &tool.source);
        keep_order(&mut self.findings, &earlier.findings, |finding| &finding.id);
        keep_order(&mut self.unlistable, &earlier.unlistable, |name| name);
    }
}

fn keep_order<T>(items: &mut [T], earlier: &[T], key: impl Fn(&T) -> &str) {
    let places: HashMap<_, _> = earlier.iter().map(&key).zip(0..).collect();
    items.sort_by_cached_key(|item| places.get(key(item)).copied().unwrap_or(usize::MAX));
}
