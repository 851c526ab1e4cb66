//! The pointer's document, and all that it names.

use indexmap::IndexMap;
use jiff::Timestamp;
use portico_protocol::VerticalId;
use portico_releases::{AppSettings, CatalogVersion, ServedVertical};
use serde::{Deserialize, Serialize};

use super::{Frozen, VerticalState};
use crate::NamedToken;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Head {
    pub(crate) version: CatalogVersion,
    /// `None` until a refresh of format 2 has published them.
    pub(crate) app: Option<AppSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) freeze: Option<Frozen>,
    /// In the order in which they are listed.
    pub(crate) verticals: Vec<Entry>,
    /// The version with which the findings that involve several verticals agree.
    pub(crate) compared_at: CatalogVersion,
    /// The revision at which unused blobs are next looked for.
    pub(crate) sweep_at: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tokens: Vec<NamedToken>,
    /// Counts the audit entries about what lies outside the ledger, so that each is a change.
    #[serde(default)]
    pub(crate) remarks: u64,
    #[serde(skip)]
    pub(crate) revision: u64,
    #[serde(skip)]
    pub(crate) refreshed_at: Option<Timestamp>,
    /// It was read in format 1, so some of the blobs that it names are in memory only.
    #[serde(skip)]
    pub(crate) is_migrated: bool,
}

/// The blobs of one [`VerticalState`]. They are apart so that a change writes only what it touches,
/// and the proxy reads only the first five.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Entry {
    pub(crate) id: VerticalId,
    pub(crate) contract: Option<String>,
    pub(crate) bindings: String,
    pub(crate) policy: String,
    pub(crate) resources: String,
    pub(crate) report: String,
    pub(crate) observed: Option<String>,
    pub(crate) staging: Option<String>,
    pub(crate) notes: String,
}

impl Entry {
    fn of(vertical: &VerticalState) -> Self {
        Self {
            id: vertical.id.clone(),
            contract: vertical.contract.as_ref().map(|it| it.id.clone()),
            bindings: vertical.bindings.id.clone(),
            policy: vertical.policy.id.clone(),
            resources: vertical.resources.id.clone(),
            report: vertical.report.id.clone(),
            observed: vertical.observed.as_ref().map(|it| it.id.clone()),
            staging: vertical.staging.as_ref().map(|it| it.id.clone()),
            notes: vertical.notes.id.clone(),
        }
    }

    pub(crate) fn served(&self) -> impl Iterator<Item = &str> {
        let others = [&self.bindings, &self.policy, &self.resources, &self.report];
        self.contract.iter().chain(others).map(String::as_str)
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = &str> {
        let others = self.observed.iter().chain(&self.staging).chain([&self.notes]);
        self.served().chain(others.map(String::as_str))
    }
}

impl Head {
    /// No refresh has run yet. There may be tokens all the same.
    pub(crate) fn is_blank(&self) -> bool {
        self.app.is_none() && self.verticals.is_empty() && !self.is_migrated
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = &str> {
        self.verticals.iter().flat_map(Entry::blobs)
    }

    pub(crate) fn serves_the_same_as(&self, other: &Self) -> bool {
        fn served(head: &Head) -> impl Iterator<Item = &str> {
            head.verticals.iter().flat_map(|entry| entry.served().chain([entry.id.as_str()]))
        }
        (self.version, &self.app) == (other.version, &other.app) && served(self).eq(served(other))
    }
}

/// All that a [`Head`] names.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub(crate) head: Head,
    pub(crate) verticals: IndexMap<VerticalId, VerticalState>,
}

impl State {
    /// Makes the head name the verticals as they are now.
    pub(crate) fn update_head(&mut self) {
        self.head.verticals = self.verticals.values().map(Entry::of).collect();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.served().iter().all(|vertical| vertical.tools().next().is_none())
    }

    pub(crate) fn served(&self) -> Vec<ServedVertical> {
        self.verticals.values().filter_map(VerticalState::served).collect()
    }

    /// The blobs that the store has for this state's sake.
    pub(crate) fn blobs(&self) -> impl Iterator<Item = &str> {
        self.head.blobs().chain(self.verticals.values().flat_map(VerticalState::bodies))
    }
}
