//! Who changed what, when and why.

use std::fmt;

use jiff::Timestamp;
use portico_protocol::VerticalId;
use portico_releases::{CatalogVersion, Difference, ItemKind, ReleaseId};
use serde::{Deserialize, Serialize};

/// On whose behalf the ledger is changed.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Actor {
    pub who: String,
    #[serde(default)]
    pub why: Option<String>,
}

impl Actor {
    pub fn new(who: impl Into<String>) -> Self {
        Self { who: who.into(), why: None }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    pub at: Timestamp,
    pub who: String,
    pub why: Option<String>,
    pub action: Action,
    pub vertical: VerticalId,
    /// One line.
    pub summary: String,
    /// The vertical's release and the catalog's version afterwards.
    pub release: Option<ReleaseId>,
    pub catalog_version: CatalogVersion,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Refresh,
    Publish,
    Rollback,
    Retire,
    Suspend,
    Resume,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Refresh => "refresh",
            Self::Publish => "publish",
            Self::Rollback => "rollback",
            Self::Retire => "retire",
            Self::Suspend => "suspend",
            Self::Resume => "resume",
        })
    }
}

/// An [`AuditEntry`] before it is known when and by whom it is committed.
pub(crate) struct Event {
    pub(crate) action: Action,
    pub(crate) vertical: VerticalId,
    pub(crate) summary: String,
}

/// The first few of a list that may have thousands, and how many follow.
pub(crate) fn some_of<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 5;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub(crate) fn published(changes: &[Difference]) -> String {
    let describe = |change: &Difference| match change.kind {
        ItemKind::Vertical => format!("its settings ({})", change.details.join("; ")),
        _ => format!("{} ({})", change.name, change.reason),
    };
    format!("published {}", some_of(changes.iter().map(describe)))
}
