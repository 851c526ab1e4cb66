use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use portico_conformance::{Finding, Report};
use portico_releases::{CatalogVersion, Difference, ReleaseId};
use portico_telemetry::Failing;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What people want to know and the proxy does not need. Times in it are those of changes, so
/// that a refresh which finds none leaves it alone.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub(crate) struct Notes {
    pub(crate) left_config: bool,
    pub(crate) publish: Publish,
    /// When the probe began that last changed what is observed, or the outage.
    pub(crate) observed_at: Option<Timestamp>,
    /// A hash of all that went into what is observed, and into the last decision on it. While
    /// they stay the same, a refresh neither checks nor compares.
    pub(crate) checked: Option<String>,
    pub(crate) staging_checked: Option<String>,
    pub(crate) decided: Option<String>,
    pub(crate) outage: Option<Outage>,
    /// Since when enough of its calls have failed to tell the team.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failing: Option<Outage>,
    pub(crate) held: Vec<(Difference, Timestamp)>,
    /// Newest first.
    pub(crate) history: Vec<HistoryEntry>,
    pub(crate) staging: Option<Staging>,
    /// By the id of each open finding.
    pub(crate) first_seen: BTreeMap<String, Timestamp>,
    /// Newest first.
    pub(crate) resolved: Vec<FindingRecord>,
    /// The concerns of which the webhook has been told.
    pub(crate) told: Concerns,
    /// `None` until a refresh has noted them.
    pub(crate) addresses: Option<super::Addresses>,
    /// What each widget body declares, by its id.
    pub(crate) domains: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Publish {
    /// New and compatible things are published as they are found.
    #[default]
    Auto,
    /// Wording and compatible inputs are published as they are found. A new tool, prompt, result
    /// field or widget domain waits for `publish`, and so does a new vertical, unless the catalog
    /// is empty.
    ApproveNew,
    /// Every change after the first release waits for `publish`.
    Manual,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Outage {
    pub since: Timestamp,
    /// For a probe, it completes "The vertical …". For calls it is a sentence.
    pub reason: String,
}

impl Outage {
    pub(crate) fn of_calls(failing: &Failing) -> Self {
        Self { since: failing.since, reason: failing.reason.clone() }
    }
}

/// What the server at `candidate_url` would bring. Nothing is ever published from it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Staging {
    pub down: Option<Outage>,
    pub server_version: Option<String>,
    pub report: Report,
    /// Against the published release.
    pub changes: Vec<Difference>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryEntry {
    pub release: ReleaseId,
    /// The first version with it.
    pub catalog_version: CatalogVersion,
    pub server_version: String,
    pub tools: usize,
    pub at: Timestamp,
    pub who: String,
    pub why: Option<String>,
    pub rolled_back: bool,
    /// An operator's `publish` made it, so no team can roll it back.
    #[serde(default)]
    pub by_operator: bool,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FindingRecord {
    #[serde(flatten)]
    pub finding: Finding,
    pub first_seen: Timestamp,
    /// `None` while it is open.
    pub resolved_at: Option<Timestamp>,
}

/// By a key that stays the same for as long as the concern lasts.
pub(crate) type Concerns = BTreeMap<String, Concern>;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Concern {
    pub(crate) began: String,
    pub(crate) ended: String,
}
