//! Findings that no definition shows: a refresh or a model raises them.

use portico_protocol::{PublicName, VerticalId};

use crate::{
    Finding, Rule, RuleSet, Severity,
    hits::{Hit, Owner},
    rules::{
        adapter_refused, breaking_change, change_held, hint_less_safe, model_review,
        overlay_schema_changed, overlay_unused, public_name_collision, tool_gone,
        vertical_unreachable,
    },
};

/// Something that happened to a vertical or a tool. Texts are clauses, without a full stop.
#[derive(Clone, Copy, Debug)]
pub enum Incident<'a> {
    /// The probe failed. `cause` must not name a private address. An error.
    Unreachable { cause: &'a str },
    /// The vertical is no longer in the config, and so is not probed. An error.
    LeftConfig,
    /// The public name belongs to `tool` of `vertical`. An error. `check_all` raises it by itself.
    NameTaken { vertical: &'a VerticalId, tool: &'a str },
    /// The tool's input schema has changed since the operator overlaid its hints.
    SchemaChangedUnderOverlay,
    /// The config has an overlay for a tool that the server does not list.
    OverlayUnused,
    /// A change waits for `publish`, as in manual mode or under a new prefix.
    Held { reason: &'a str },
    /// A breaking change is held. `adapted`: an adapter keeps the published calls working.
    Breaking { path: &'a str, change: &'a str, adapted: bool },
    /// A hint such as `readOnlyHint` has become less safe, so calls are refused.
    LessSafeHint { hint: &'a str },
    /// The server no longer lists a published tool.
    Gone,
    /// The configured adapter is not used.
    AdapterRefused { reason: &'a str },
    /// A model's second opinion.
    Opinion { path: &'a str, quote: Option<&'a str>, concern: &'a str, fix: &'a str },
}

impl Incident<'_> {
    /// The finding on the vertical as a whole.
    pub fn on_vertical(self, vertical: &VerticalId) -> Finding {
        self.finding(Owner { vertical, source: None, public_name: None })
    }

    /// The finding on one tool, prompt or resource; `source` is the team's own name for it.
    pub fn on_tool(self, vertical: &VerticalId, source: &str, public: &PublicName) -> Finding {
        self.finding(Owner { vertical, source: Some(source), public_name: Some(public) })
    }

    fn finding(self, owner: Owner<'_>) -> Finding {
        let (rule, hit) = self.describe(owner);
        hit.into_finding(rule.id, RuleSet::OFF.severity(rule).unwrap_or(Severity::Info), owner)
    }

    fn describe(self, owner: Owner<'_>) -> (&'static Rule, Hit) {
        let vertical = owner.vertical;
        let name = owner.public_name.map_or(vertical.as_str(), PublicName::as_str);
        match self {
            Self::Unreachable { cause } => {
                (&vertical_unreachable::RULE, vertical_unreachable::hit(vertical, cause))
            }
            Self::LeftConfig => {
                (&vertical_unreachable::RULE, vertical_unreachable::left_config(vertical))
            }
            Self::NameTaken { vertical: holder, tool } => {
                (&public_name_collision::RULE, public_name_collision::hit(name, holder, tool))
            }
            Self::SchemaChangedUnderOverlay => {
                (&overlay_schema_changed::RULE, overlay_schema_changed::hit())
            }
            Self::OverlayUnused => (&overlay_unused::RULE, overlay_unused::hit()),
            Self::Held { reason } => (&change_held::RULE, change_held::hit(vertical, reason)),
            Self::Breaking { path, change, adapted } => {
                (&breaking_change::RULE, breaking_change::hit(vertical, path, change, adapted))
            }
            Self::LessSafeHint { hint } => {
                (&hint_less_safe::RULE, hint_less_safe::hit(vertical, hint))
            }
            Self::Gone => (&tool_gone::RULE, tool_gone::hit(name)),
            Self::AdapterRefused { reason } => {
                (&adapter_refused::RULE, adapter_refused::hit(reason))
            }
            Self::Opinion { path, quote, concern, fix } => {
                (&model_review::RULE, model_review::hit(path, quote, concern, fix))
            }
        }
    }
}
