//! The rules, one a file. To add one, write its file and name it in both lists here.

pub(crate) mod adapter_refused;
pub(crate) mod annotations_required_hints_missing;
pub(crate) mod breaking_change;
pub(crate) mod change_held;
pub(crate) mod definition_malformed;
pub(crate) mod description_missing;
pub(crate) mod hint_less_safe;
pub(crate) mod input_schema_invalid_json_schema;
pub(crate) mod input_schema_missing;
pub(crate) mod input_schema_not_object;
pub(crate) mod model_review;
pub(crate) mod name_pattern_invalid;
pub(crate) mod name_too_long_after_namespacing;
pub(crate) mod output_schema_invalid;
pub(crate) mod overlay_schema_changed;
pub(crate) mod overlay_unused;
pub(crate) mod public_name_collision;
pub(crate) mod tool_gone;
pub(crate) mod vertical_unreachable;

pub(crate) static ALL: &[&crate::Rule] = &[
    &adapter_refused::RULE,
    &annotations_required_hints_missing::RULE,
    &breaking_change::RULE,
    &change_held::RULE,
    &definition_malformed::RULE,
    &description_missing::RULE,
    &hint_less_safe::RULE,
    &input_schema_invalid_json_schema::RULE,
    &input_schema_missing::RULE,
    &input_schema_not_object::RULE,
    &model_review::RULE,
    &name_pattern_invalid::RULE,
    &name_too_long_after_namespacing::RULE,
    &output_schema_invalid::RULE,
    &overlay_schema_changed::RULE,
    &overlay_unused::RULE,
    &public_name_collision::RULE,
    &tool_gone::RULE,
    &vertical_unreachable::RULE,
];

/// What every rule file needs.
mod prelude {
    pub(super) use serde_json::Value;

    pub(super) use crate::{
        Example, Rule, Severity,
        definition::{Definition, Kind},
        hits::{Hit, Hits},
        rule::{Check, Levels},
    };
}
