use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Item, ItemKind};

/// One way in which what a vertical offers differs from what is published.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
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
    /// The results that the published `outputSchema` will refuse.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing_results: Vec<String>,
    pub needs_force: bool,
    /// It is compatible, and brings a new result field or widget domain.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub adds: bool,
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
    /// New while a protected tool is missing, so it may be that one under another name.
    MaybeRenamed,
    /// Compatible, but a new result field looks personal.
    PersonalData,
    NewPrefix,
    Breaking,
    LessSafe,
    /// A sign-in that calls need is no longer asked for.
    LessProtected,
    FailsRules,
    /// The server offers it under another name now.
    Renamed,
    Gone,
    NotExposed,
}

impl Reason {
    pub fn can_be_published(self) -> bool {
        self != Self::FailsRules && !self.ends_by_retirement()
    }

    /// Whether the name is no longer offered, and stays listed until it is retired.
    pub fn ends_by_retirement(self) -> bool {
        matches!(self, Self::Renamed | Self::Gone | Self::NotExposed)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::New => "new",
            Self::Compatible => "a compatible change",
            Self::SharedWidget => "a tool and its widget are published together",
            Self::MaybeRenamed => "new, while a protected tool is missing",
            Self::PersonalData => "a new result field that looks personal",
            Self::LessProtected => "a weaker sign-in",
            Self::NotExposed => "left out by `expose`",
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
    /// Served, without the result fields that are not published.
    Projected,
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
            Self::Projected => "calls are served, without the new result fields",
            Self::Adapted => "calls go through the adapter",
            Self::IfTheyFit => "calls are forwarded if they fit the new definition",
            Self::Tried => "calls are tried, and may fail",
            Self::Refused => "calls are refused",
        })
    }
}

impl Difference {
    pub(super) fn new(kind: ItemKind, name: &str, reason: Reason, details: Vec<String>) -> Self {
        let calls = match reason {
            Reason::New | Reason::MaybeRenamed => Calls::Unknown,
            Reason::Gone => Calls::Tried,
            Reason::NotExposed => Calls::Refused,
            Reason::Breaking => Calls::IfTheyFit,
            _ => Calls::Served,
        };
        Self {
            kind,
            name: name.into(),
            reason,
            details,
            path: String::new(),
            calls,
            failing_results: Vec::new(),
            needs_force: matches!(reason, Reason::Breaking | Reason::LessProtected),
            adds: false,
            adapter_gaps: Vec::new(),
        }
    }

    pub fn item(&self) -> Item {
        Item::new(self.kind, &self.name)
    }

    /// What becomes of calls, with those that will fail.
    pub fn effect(&self) -> String {
        if self.failing_results.is_empty() {
            return self.calls.to_string();
        }
        let failing = self.failing_results.join("; ");
        format!("{}, but fail after the tool has run where {failing}", self.calls)
    }

    /// While a new prefix is held, every name seems both new and gone. Once is enough to say so.
    pub(super) fn follows_from_prefix(&self) -> bool {
        self.reason == Reason::New
            || (self.reason == Reason::Renamed && self.calls == Calls::Served)
    }
}
