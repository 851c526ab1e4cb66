//! What operators and refreshes have decided about calls. It holds for every catalog version.

use std::collections::{BTreeMap, HashSet};

use portico_protocol::{PublicName, Schema, ToolName, VerticalId};
use serde::{Deserialize, Serialize};

use crate::{Adapter, ItemKind, Release, ReleaseId, Widget};

pub type Controls = BTreeMap<VerticalId, VerticalControls>;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct VerticalControls {
    /// The operator's message to callers. The tools stay listed.
    pub suspended: Option<String>,
    /// Neither listed nor callable.
    pub retired: bool,
    /// Rolled back: refreshes publish nothing until the next `publish`.
    pub pinned: bool,
    /// By [`Item::key`](crate::Item::key): also for aliases, prompts, resources and templates.
    pub tools: BTreeMap<PublicName, ToolControls>,
    /// Widgets of earlier releases, which hosts go on asking for.
    pub former_widgets: Vec<Widget>,
}

impl VerticalControls {
    pub fn of(&self, kind: ItemKind, name: &str) -> Option<&ToolControls> {
        self.tools.get(&*kind.key(name))
    }

    /// Whether this one thing is retired, whatever holds for the vertical.
    pub fn is_retired(&self, kind: ItemKind, name: &str) -> bool {
        self.of(kind, name).is_some_and(|controls| controls.retired)
    }

    /// Whether neither this thing nor its vertical is retired.
    pub fn serves(&self, kind: ItemKind, name: &str) -> bool {
        !self.retired && !self.is_retired(kind, name)
    }

    /// Keeps readable each widget URI that `incoming` no longer has.
    pub fn keep_widgets(&mut self, outgoing: &Release, incoming: &Release) {
        self.former_widgets.extend_from_slice(&outgoing.widgets);
        let current: HashSet<_> = incoming.widgets.iter().map(|widget| &widget.uri).collect();
        self.former_widgets.retain(|widget| !current.contains(&widget.uri));
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct ToolControls {
    pub suspended: Option<String>,
    pub retired: bool,
    /// Why calls are refused although the tool is listed: its hints have become less safe.
    pub refused: Option<String>,
    /// The team's server no longer lists it. Calls are still tried.
    pub gone: bool,
    /// What the team's server has now, while the published definition differs from it.
    pub live: Option<Live>,
    /// Earlier published definitions whose calls are still accepted, newest first.
    pub previous: Vec<Previous>,
    /// The adapter of a change that was rolled back. The team may have taken it out of its tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undone_adapter: Option<Adapter>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Live {
    pub source: ToolName,
    pub input_schema: Schema,
    /// From the published definition to this one; present only if it closes the gap.
    pub adapter: Option<Adapter>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Previous {
    pub release: ReleaseId,
    pub input_schema: Schema,
    pub output_schema: Option<Schema>,
    /// From this definition to the next newer one.
    pub adapter: Adapter,
}
