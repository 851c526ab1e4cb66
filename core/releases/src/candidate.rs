//! What a vertical offers now, in public form.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
};

use portico_conformance::Finding;
use portico_protocol::{Object, PublicName, ToolName, json};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Adapter, Item, ItemKind, Release};

/// The release that a vertical would get if nothing were withheld or held.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Candidate {
    pub release: Release,
    /// What has an error finding, and so is never published.
    pub failing: BTreeSet<Item>,
    /// Tools that have no place in `release`: nameless ones, and the losers of a name collision.
    pub unlistable: Vec<PublicName>,
    /// By the tool that they lead to.
    pub adapters: BTreeMap<ToolName, Adapter>,
    pub findings: Vec<Finding>,
    /// The tools whose hints come from an overlay.
    pub vouched: BTreeMap<ToolName, Vouched>,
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

impl Candidate {
    pub fn id(&self) -> CandidateId {
        let shipped = (&self.release, &self.failing, &self.adapters);
        CandidateId(json::content_hash(&shipped)[..12].into())
    }

    /// The failing tools of which no earlier definition is published.
    pub fn withheld(&self, published: Option<&Release>) -> Vec<PublicName> {
        let tools = published.iter().flat_map(|release| &release.tools);
        let listed: BTreeSet<_> = tools.map(|tool| tool.definition.name()).collect();
        let offered = self.release.tools.iter().map(|tool| tool.definition.name());
        offered
            .filter(|name| !listed.contains(name) && self.fails(ItemKind::Tool, name))
            .map(PublicName::from)
            .chain(self.unlistable.iter().cloned())
            .collect()
    }

    pub(crate) fn fails(&self, kind: ItemKind, name: &str) -> bool {
        self.failing.contains(&Item::new(kind, name))
    }

    /// Some servers list in another order each time. That is no change.
    pub(crate) fn keep_order_of(&mut self, earlier: &Self) {
        let (now, then) = (&mut self.release, &earlier.release);
        keep_order(&mut now.tools, &then.tools, |tool| &tool.source);
        keep_order(&mut now.prompts, &then.prompts, |prompt| &prompt.source);
        keep_order(&mut now.resources, &then.resources, |resource| &resource.source);
        keep_order(&mut now.resource_templates, &then.resource_templates, |item| &item.source);
        keep_order(&mut self.findings, &earlier.findings, |finding| &finding.id);
        keep_order(&mut self.unlistable, &earlier.unlistable, |name| name);
    }
}

fn keep_order<T>(items: &mut [T], earlier: &[T], key: impl Fn(&T) -> &str) {
    let places: HashMap<_, _> = earlier.iter().map(&key).zip(0..).collect();
    items.sort_by_cached_key(|item| places.get(key(item)).copied().unwrap_or(usize::MAX));
}
