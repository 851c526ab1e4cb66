//! The rules, one a file. To add one, write its file and name it in both lists here.

pub(crate) mod adapter_refused;
pub(crate) mod ambiguous_description;
pub(crate) mod annotation_behavior_mismatch;
pub(crate) mod annotation_needs_review;
pub(crate) mod annotations_required_hints_missing;
pub(crate) mod array_tuple_items;
pub(crate) mod array_without_items;
pub(crate) mod breaking_change;
pub(crate) mod catalog_too_large;
pub(crate) mod change_held;
pub(crate) mod definition_malformed;
pub(crate) mod description_advertises;
pub(crate) mod description_manipulative;
pub(crate) mod description_missing;
pub(crate) mod description_too_short;
pub(crate) mod field_null;
pub(crate) mod file_params_invalid;
pub(crate) mod generic_executor;
pub(crate) mod header_binding_invalid;
pub(crate) mod hidden_instructions;
pub(crate) mod hint_less_safe;
pub(crate) mod input_city_or_postcode;
pub(crate) mod input_conversation_history;
pub(crate) mod input_name_invalid;
pub(crate) mod input_precise_location;
pub(crate) mod input_restricted_data;
pub(crate) mod input_schema_invalid_json_schema;
pub(crate) mod input_schema_missing;
pub(crate) mod input_schema_not_object;
pub(crate) mod input_sensitive_data;
pub(crate) mod instructions_manipulative;
pub(crate) mod instructions_too_long;
pub(crate) mod invisible_characters;
pub(crate) mod model_review;
pub(crate) mod name_no_action_verb;
pub(crate) mod name_pattern_invalid;
pub(crate) mod name_promotional;
pub(crate) mod name_too_long_after_namespacing;
pub(crate) mod needs_other_plugin;
pub(crate) mod needs_tasks;
pub(crate) mod output_internal_data;
pub(crate) mod output_schema_invalid;
pub(crate) mod output_schema_missing;
pub(crate) mod output_schema_not_object;
pub(crate) mod overlay_schema_changed;
pub(crate) mod overlay_unused;
pub(crate) mod part_unreadable;
pub(crate) mod public_name_collision;
pub(crate) mod required_property_undefined;
pub(crate) mod requires_oauth;
pub(crate) mod schema_root_union;
pub(crate) mod status_text_too_long;
pub(crate) mod title_missing;
pub(crate) mod tool_gone;
pub(crate) mod unusual_annotation_value;
pub(crate) mod vertical_unreachable;
pub(crate) mod very_long_description;
pub(crate) mod waiver_unused;
pub(crate) mod widget_csp_incomplete;
pub(crate) mod widget_csp_missing;
pub(crate) mod widget_csp_too_wide;
pub(crate) mod widget_domain_missing;
pub(crate) mod widget_frames;
pub(crate) mod widget_mime_type;
pub(crate) mod widget_missing;
pub(crate) mod widget_private_assets;
pub(crate) mod widget_withheld;

use crate::rule::{Rule, UnknownRule};

static ALL: &[&Rule] = &[
    &adapter_refused::RULE,
    &ambiguous_description::RULE,
    &annotation_behavior_mismatch::RULE,
    &annotation_needs_review::RULE,
    &annotations_required_hints_missing::RULE,
    &array_tuple_items::RULE,
    &array_without_items::RULE,
    &breaking_change::RULE,
    &catalog_too_large::RULE,
    &change_held::RULE,
    &definition_malformed::RULE,
    &description_advertises::RULE,
    &description_manipulative::RULE,
    &description_missing::RULE,
    &description_too_short::RULE,
    &field_null::RULE,
    &file_params_invalid::RULE,
    &generic_executor::RULE,
    &header_binding_invalid::RULE,
    &hidden_instructions::RULE,
    &hint_less_safe::RULE,
    &input_city_or_postcode::RULE,
    &input_conversation_history::RULE,
    &input_name_invalid::RULE,
    &input_precise_location::RULE,
    &input_restricted_data::RULE,
    &input_schema_invalid_json_schema::RULE,
    &input_schema_missing::RULE,
    &input_schema_not_object::RULE,
    &input_sensitive_data::RULE,
    &instructions_manipulative::RULE,
    &instructions_too_long::RULE,
    &invisible_characters::RULE,
    &model_review::RULE,
    &name_no_action_verb::RULE,
    &name_pattern_invalid::RULE,
    &name_promotional::RULE,
    &name_too_long_after_namespacing::RULE,
    &needs_other_plugin::RULE,
    &needs_tasks::RULE,
    &output_internal_data::RULE,
    &output_schema_invalid::RULE,
    &output_schema_missing::RULE,
    &output_schema_not_object::RULE,
    &overlay_schema_changed::RULE,
    &overlay_unused::RULE,
    &part_unreadable::RULE,
    &public_name_collision::RULE,
    &required_property_undefined::RULE,
    &requires_oauth::RULE,
    &schema_root_union::RULE,
    &status_text_too_long::RULE,
    &title_missing::RULE,
    &tool_gone::RULE,
    &unusual_annotation_value::RULE,
    &vertical_unreachable::RULE,
    &very_long_description::RULE,
    &waiver_unused::RULE,
    &widget_csp_incomplete::RULE,
    &widget_csp_missing::RULE,
    &widget_csp_too_wide::RULE,
    &widget_domain_missing::RULE,
    &widget_frames::RULE,
    &widget_mime_type::RULE,
    &widget_missing::RULE,
    &widget_private_assets::RULE,
    &widget_withheld::RULE,
];

impl Rule {
    pub fn all() -> &'static [&'static Self] {
        ALL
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
}

/// What every rule file needs.
mod prelude {
    pub(super) use serde_json::Value;

    pub(super) use crate::{
        Example, Rule, Severity,
        definition::{Definition, DefinitionKind},
        hits::{Hit, Hits},
        levels::Levels,
        rule::Check,
    };
}
