use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Adapter, Item, ItemKind, Live};

/// One way in which what a vertical offers differs from what is published.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    pub kind: ItemKind,
    /// The public name or URI.
    pub name: String,
    pub reason: Reason,
    /// What changed, worst first.
    pub details: Vec<String>,
    /// A JSON pointer to the first of those.
    pub path: String,
    /// What becomes of calls while the change is not published.
    pub calls: Calls,
    pub needs_force: bool,
    /// What the tool's adapter leaves open, and why it is therefore not used.
    pub adapter_gaps: Vec<String>,
}

/// The strictest row of the decision table that matches a change.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    New,
    Compatible,
    /// It could pass, but shares a widget with something that cannot.
    SharedWidget,
    NewPrefix,
    Breaking,
    LessSafe,
    FailsRules,
    /// The server offers it under another name now.
    Renamed,
    Gone,
}

impl Reason {
    pub fn can_be_published(self) -> bool {
        !matches!(self, Self::FailsRules | Self::Renamed | Self::Gone)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::New => "new",
            Self::Compatible => "a compatible change",
            Self::SharedWidget => "a tool and its widget are published together",
            Self::NewPrefix => "a new prefix",
            Self::Breaking => "a breaking change",
            Self::LessSafe => "a less safe hint",
            Self::FailsRules => "a change that fails the rules",
            Self::Renamed => "renamed",
            Self::Gone => "no longer offered",
        })
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Calls {
    /// It is not published, so there are none.
    Unknown,
    Served,
    Adapted,
    IfTheyFit,
    Tried,
    Refused,
}

impl fmt::Display for Calls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Unknown => "it cannot be called yet",
            Self::Served => "calls are served",
            Self::Adapted => "calls go through the adapter",
            Self::IfTheyFit => "calls are forwarded if they fit the new definition",
            Self::Tried => "calls are tried, and may fail",
            Self::Refused => "calls are refused",
        })
    }
}

/// A [`Pending`] change, with what it takes to act on it.
#[derive(Debug)]
pub(super) struct Difference {
    pub(super) pending: Pending,
    pub(super) live: Option<Live>,
    pub(super) refused: Option<String>,
    pub(super) breaks: bool,
    pub(super) breaks_input: bool,
    /// Nothing differs but what the server says of itself.
    pub(super) only_server: bool,
}

impl Difference {
    pub(super) fn new(kind: ItemKind, name: &str, reason: Reason, details: Vec<String>) -> Self {
        let calls = match reason {
            Reason::New => Calls::Unknown,
            Reason::Gone => Calls::Tried,
            Reason::Breaking => Calls::IfTheyFit,
            _ => Calls::Served,
        };
        let breaks = reason == Reason::Breaking;
        let pending = Pending {
            kind,
            name: name.into(),
            reason,
            details,
            path: String::new(),
            calls,
            needs_force: breaks,
            adapter_gaps: Vec::new(),
        };
        Self {
            pending,
            live: None,
            refused: None,
            breaks,
            breaks_input: breaks,
            only_server: false,
        }
    }

    pub(super) fn item(&self) -> Item {
        Item::new(self.pending.kind, &self.pending.name)
    }

    pub(super) fn adapter(&self) -> Option<&Adapter> {
        self.live.as_ref()?.adapter.as_ref()
    }

    /// While a new prefix is held, every name seems both new and gone. Once is enough to say so.
    pub(super) fn follows_from_prefix(&self) -> bool {
        let Pending { reason, calls, .. } = self.pending;
        reason == Reason::New || (reason == Reason::Renamed && calls == Calls::Served)
    }
}
