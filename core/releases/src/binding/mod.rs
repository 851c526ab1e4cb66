//! How calls get from what hosts were promised to what the server has now.
//!
//! A refresh stores a [`Link`] for each tool whose two sides differ. From that, an instance works
//! out the tool's [`Shapes`] once: a [`Binding`] for each definition in which it may be called.

mod arguments;
mod projection;
mod repeats;
mod result;
mod shapes;

use std::collections::{BTreeMap, HashSet};

pub use arguments::{Carried, Misfit};
use portico_protocol::{Namespace, PublicName, Schema, ToolName};
use projection::Projection;
pub use result::Fit;
use serde::{Deserialize, Serialize};
pub use shapes::Shapes;

use crate::{
    Adapter,
    contract::{Contract, ReleaseId, Widget},
};

/// For one published shape of a tool: arguments in, result out.
#[derive(Clone, Debug)]
pub struct Binding {
    /// What the team's server calls the tool now.
    pub source: ToolName,
    /// The earlier release that this shape is from; `None` for the listed one.
    pub earlier_release: Option<ReleaseId>,
    pub input_schema: Schema,
    /// What the server takes, if that is something else.
    server_input: Option<Schema>,
    /// From this shape to the server's, in order.
    adapters: Vec<Adapter>,
    /// How many of the first adapters results no longer go back through.
    arguments_only: usize,
    projection: Option<Projection>,
}

/// One vertical's links, and what else outlasts a contract.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Bindings {
    pub tools: BTreeMap<PublicName, Link>,
    /// Widgets of earlier releases, which hosts go on asking for.
    pub former_widgets: Vec<Widget>,
    /// Published widgets whose data cannot be held, each with the body that the server has now.
    pub followed_widgets: Vec<Widget>,
    /// The prefixes of earlier releases, under which resources stay readable.
    pub former_prefixes: Vec<Namespace>,
}

/// What lies between one published tool and its server.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Link {
    /// Why calls are refused although the tool is listed: its hints have become less safe.
    pub refused: Option<String>,
    /// The team's server no longer lists it. Calls are still tried.
    pub gone: bool,
    /// What the team's server has now, while the published definition differs from it.
    pub live: Option<Live>,
    /// Earlier published definitions whose calls are still accepted, newest first.
    pub previous: Vec<Previous>,
    /// The adapter of a change that was rolled back. The team may have taken it out of its tool.
    pub undone_adapter: Option<Adapter>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Live {
    pub source: ToolName,
    pub input_schema: Schema,
    /// As the server has it, even where it is published open.
    #[serde(default)]
    pub output_schema: Option<Schema>,
    /// From the published definition to this one; present only if it carries every call over.
    pub adapter: Option<Adapter>,
    /// Those that come before `adapter`, for an earlier name whose tool has changed again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_adapters: Vec<Adapter>,
}

impl Live {
    /// In the order in which arguments pass them.
    pub(crate) fn adapters(&self) -> impl Iterator<Item = &Adapter> {
        self.earlier_adapters.iter().chain(&self.adapter)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Previous {
    pub release: ReleaseId,
    pub input_schema: Schema,
    /// `None` also once the results that it promised no longer come.
    pub output_schema: Option<Schema>,
    /// From this definition to the next newer one.
    pub adapter: Adapter,
}

impl Bindings {
    /// Keeps readable each widget and prefix that `incoming` no longer has.
    pub fn outlast(&mut self, outgoing: &Contract, incoming: &Contract) {
        self.former_widgets.extend_from_slice(&outgoing.widgets);
        let current: HashSet<_> = incoming.widgets.iter().map(|widget| &widget.uri).collect();
        self.former_widgets.retain(|widget| !current.contains(&widget.uri));
        self.former_prefixes.push(outgoing.namespace.clone());
        self.former_prefixes.retain(|prefix| *prefix != incoming.namespace);
    }

    /// Forgets the links that say nothing.
    pub fn tidy(&mut self) {
        self.tools.retain(|_, link| *link != Link::default());
    }
}
