use crate::{
    Severity::{self, Error, Info, Warning},
    definition::{Definition, DefinitionKind},
    hits::Hits,
    rules,
};

/// One fault that a definition can have, with its manual.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// One sentence on what is flagged.
    pub summary: &'static str,
    /// Why it matters, with the source, and where the rule draws the line. Markdown.
    pub manual: &'static str,
    pub example: Example,
    pub(crate) levels: Levels,
    pub(crate) check: Check,
}

/// The same thing before and after its fix. Definitions show only the fields that matter.
#[derive(Debug)]
pub struct Example {
    pub bad: &'static str,
    pub good: &'static str,
}

#[derive(Debug)]
pub(crate) enum Check {
    /// Looks at each definition of these kinds by itself.
    Each(&'static [DefinitionKind], fn(&Definition<'_>, &mut Hits)),
    /// Needs more than one definition, so `check_all` calls the rule's own function.
    Catalog,
    /// Raised from outside, as an `Incident`.
    Raised,
}

/// The most that a rule weighs in each set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Levels {
    pub(crate) off: Option<Severity>,
    pub(crate) mcp: Option<Severity>,
    pub(crate) openai: Option<Severity>,
    pub(crate) strict: Option<Severity>,
    /// The first version of the sets that has the rule.
    pub(crate) since: u32,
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
        Self { off: None, mcp: None, openai: Some(openai), strict: Some(strict), since: 1 }
    }

    pub(crate) const fn always(severity: Severity) -> Self {
        Self { off: Some(severity), ..Self::new(severity, severity).in_mcp(severity) }
    }

    pub(crate) const fn in_mcp(self, severity: Severity) -> Self {
        Self { mcp: Some(severity), ..self }
    }
}

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
#[error("there is no rule {id:?}; the nearest is {nearest}")]
pub struct UnknownRule {
    id: String,
    nearest: &'static str,
}

impl Rule {
    pub fn all() -> &'static [&'static Self] {
        rules::ALL
    }

    /// Finds a rule by its id, in any case and with dashes or underscores.
    pub fn find(id: &str) -> Result<&'static Self, UnknownRule> {
        let wanted = id.trim().replace('-', "_").to_lowercase();
        let all = || Self::all().iter().copied();
        all().find(|rule| rule.id.eq_ignore_ascii_case(&wanted)).ok_or_else(|| {
            let likeness = |rule: &Self| strsim::sorensen_dice(&rule.id.to_lowercase(), &wanted);
            let nearest = all().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            UnknownRule { id: id.into(), nearest: nearest.map_or("", |rule| rule.id) }
        })
    }

    /// Whether a waiver can silence it: not if it applies even under `off`.
    pub fn is_waivable(&self) -> bool {
        self.levels.off.is_none()
    }
}
