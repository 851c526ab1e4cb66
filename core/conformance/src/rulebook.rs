use crate::{Rule, RuleSet, UnknownRule};

/// The catalog size at which ChatGPT has been reported to refuse a connector.
pub const DEFAULT_TOKEN_BUDGET: usize = 16_000;

/// What the operator has decided about checking one vertical.
#[derive(Clone, Debug, PartialEq)]
pub struct Rulebook {
    pub rules: RuleSet,
    pub waivers: Vec<Waiver>,
    /// Whether the proxy can sign users in. Without that, a tool that needs OAuth cannot work.
    pub oauth: bool,
    /// How many tokens the whole catalog may take before `catalog_too_large` warns.
    pub token_budget: usize,
}

impl Default for Rulebook {
    fn default() -> Self {
        RuleSet::default().into()
    }
}

impl From<RuleSet> for Rulebook {
    fn from(rules: RuleSet) -> Self {
        Self { rules, waivers: Vec::new(), oauth: false, token_budget: DEFAULT_TOKEN_BUDGET }
    }
}

/// Turns one rule's findings on one tool, and on its widget, into infos that give the reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Waiver {
    pub(crate) target: String,
    pub(crate) rule: &'static str,
    pub(crate) reason: String,
}

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum WaiverError {
    #[error(transparent)]
    UnknownRule(#[from] UnknownRule),
    #[error("{0} cannot be waived, since it applies even with rules = \"off\"; fix its cause")]
    NotWaivable(&'static str),
    #[error("the waiver of {0} needs a reason, which the report will show")]
    NoReason(&'static str),
}

impl Waiver {
    /// `target` is the team's own name of a tool or prompt, or a resource's URI.
    pub fn new(target: &str, rule: &str, reason: &str) -> Result<Self, WaiverError> {
        let rule = Rule::find(rule)?;
        if !rule.is_waivable() {
            return Err(WaiverError::NotWaivable(rule.id));
        }
        if reason.trim().is_empty() {
            return Err(WaiverError::NoReason(rule.id));
        }
        Ok(Self { target: target.into(), rule: rule.id, reason: reason.trim().into() })
    }
}
