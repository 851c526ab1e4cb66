use crate::{
    definition::{Definition, DefinitionKind},
    hits::Hits,
    levels::Levels,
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

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
#[error("there is no rule {id:?}; the nearest is {nearest}")]
pub struct UnknownRule {
    pub(crate) id: String,
    pub(crate) nearest: &'static str,
}

impl Rule {
    /// Whether a waiver can silence it: not if it applies even under `off`.
    pub fn is_waivable(&self) -> bool {
        self.levels.off.is_none()
    }
}
