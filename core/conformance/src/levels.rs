//! How much a rule weighs in each rule set.

use crate::finding::Severity::{self, Error, Info, Warning};

/// The most that a rule weighs in each set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Levels {
    pub(crate) off: Option<Severity>,
    pub(crate) mcp: Option<Severity>,
    pub(crate) openai: Option<Severity>,
    pub(crate) strict: Option<Severity>,
    /// The first version of the sets in which it weighs this much.
    pub(crate) since: u32,
    /// What it weighed in the versions before; `None` if they lack the rule.
    pub(crate) before: Option<&'static Self>,
}

impl Levels {
    /// Clients reject the whole list over it, so no set and no waiver lets it through.
    pub(crate) const FATAL: Self = Self::always(Error);
    /// Any host needs it.
    pub(crate) const PROTOCOL: Self = Self::REQUIRED.in_mcp(Error);
    /// OpenAI requires it.
    pub(crate) const REQUIRED: Self = Self::new(Error, Error);
    /// OpenAI advises it, and the house style insists.
    pub(crate) const STYLE: Self = Self::new(Warning, Error);
    /// Only a person can tell whether it is a fault.
    pub(crate) const DOUBTFUL: Self = Self::new(Warning, Warning);
    pub(crate) const NOTE: Self = Self::new(Info, Info);

    pub(crate) const fn new(openai: Severity, strict: Severity) -> Self {
        Self {
            off: None,
            mcp: None,
            openai: Some(openai),
            strict: Some(strict),
            since: 1,
            before: None,
        }
    }

    pub(crate) const fn always(severity: Severity) -> Self {
        Self { off: Some(severity), ..Self::new(severity, severity).in_mcp(severity) }
    }

    pub(crate) const fn since(self, version: u32) -> Self {
        Self { since: version, ..self }
    }

    pub(crate) const fn raised_from(self, before: &'static Self) -> Self {
        Self { before: Some(before), ..self }
    }

    pub(crate) const fn in_mcp(self, severity: Severity) -> Self {
        Self { mcp: Some(severity), ..self }
    }
}
