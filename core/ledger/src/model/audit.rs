//! Who changed what, when and why.

use std::{collections::HashSet, fmt};

use jiff::Timestamp;
use portico_protocol::{Access, VerticalId};
use portico_releases::{CatalogVersion, Difference, ItemKind, ReleaseId};
use serde::{Deserialize, Serialize};

use super::{State, Transaction, VerticalState, definitions};
use crate::{ItemChange, NamedToken};

/// On whose behalf the ledger is changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    pub who: String,
    pub why: Option<String>,
    pub proof: Proof,
}

/// What an actor's name rests on.
#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    /// The word of an operator: someone who can write to the store.
    Claimed,
    /// Portico acts by itself.
    Own,
    /// A team's token, which reaches this far.
    Token(Access),
}

impl Actor {
    pub const SCHEDULE: &str = "schedule";
    pub const DEPLOY: &str = "deploy";

    pub fn new(who: impl Into<String>) -> Self {
        Self { who: who.into(), why: None, proof: Proof::Claimed }
    }

    pub fn schedule() -> Self {
        Self { proof: Proof::Own, ..Self::new(Self::SCHEDULE) }
    }

    pub fn deploy() -> Self {
        Self { proof: Proof::Own, ..Self::new(Self::DEPLOY) }
    }

    pub fn holding(token: &NamedToken) -> Self {
        Self { proof: Proof::Token(token.access()), ..Self::new(&token.name) }
    }

    pub(crate) fn is_team(&self) -> bool {
        matches!(self.proof, Proof::Token(_))
    }

    pub(crate) fn may_change(&self, vertical: &str) -> bool {
        match &self.proof {
            Proof::Token(access) => access.covers(vertical),
            Proof::Claimed | Proof::Own => true,
        }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    pub at: Timestamp,
    pub who: String,
    /// Whether Portico established `who`, rather than being told.
    #[serde(default)]
    pub verified: bool,
    pub why: Option<String>,
    pub action: Action,
    /// `None` for what concerns the whole app.
    pub vertical: Option<VerticalId>,
    /// One line.
    pub summary: String,
    /// The vertical's release and the catalog's version afterwards.
    pub release: Option<ReleaseId>,
    pub catalog_version: CatalogVersion,
    /// Where this began a release: the one before it, and how the two differ.
    #[serde(default)]
    pub previous_release: Option<ReleaseId>,
    #[serde(default)]
    pub changed: Vec<ItemChange>,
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
    Freeze,
    Unfreeze,
    /// A refresh found a server at another address.
    Address,
    Token,
    Revoke,
    #[serde(rename = "rotate-key")]
    RotateKey,
    Forget,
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
            Self::Freeze => "freeze",
            Self::Unfreeze => "unfreeze",
            Self::Address => "address",
            Self::Token => "token",
            Self::Revoke => "revoke",
            Self::RotateKey => "rotate-key",
            Self::Forget => "forget",
        })
    }
}

/// An [`AuditEntry`] before it is known when and by whom it is committed.
pub(crate) struct Event {
    pub(crate) action: Action,
    pub(crate) vertical: Option<VerticalId>,
    pub(crate) summary: String,
}

/// What a vertical's new release has changed goes with the first of its events.
pub(crate) fn entries(
    events: Vec<Event>,
    before: &State,
    after: &State,
    &Transaction { now, actor, .. }: &Transaction<'_>,
) -> Vec<AuditEntry> {
    let mut described = HashSet::new();
    let entry = |Event { action, vertical, summary }: Event| {
        let [was, is] = [before, after].map(|state| state.verticals.get(vertical.as_ref()?));
        let [previous, release] = [was, is].map(|it| it.and_then(VerticalState::release));
        let begins_release = previous != release && described.insert(vertical.clone());
        let changed = is.filter(|_| begins_release).map(|is| definitions::changes(was, is));
        AuditEntry {
            at: now,
            who: actor.who.clone(),
            verified: actor.proof != Proof::Claimed,
            why: actor.why.clone(),
            action,
            vertical,
            summary,
            release,
            catalog_version: after.head.version,
            previous_release: previous.filter(|_| begins_release),
            changed: changed.unwrap_or_default(),
        }
    };
    events.into_iter().map(entry).collect()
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
