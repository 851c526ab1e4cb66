//! A linter for MCP catalogs: definitions in, findings out.
//!
//! Start at [`check`], which turns what a server offers into a [`Verdict`]. Each [`Rule`] lives in
//! one file under `rules/` with its manual, a [`RuleSet`] says how much it weighs, and
//! [`Enricher`] makes the public form of a tool that passed. Nothing here does I/O.

mod assets;
mod behaviour;
mod brand;
mod check;
mod collisions;
mod definition;
mod enrich;
mod fields;
mod finding;
mod grammar;
mod hits;
mod incident;
mod levels;
mod lexicon;
mod likeness;
mod manual;
mod paths;
mod personal;
mod report;
mod rule;
mod rule_set;
mod rulebook;
mod rules;
mod schema;
mod schema_faults;
mod siblings;
mod subject;
mod text;
mod verdict;
mod widget;

pub use brand::{Branding, own_words, unbranded};
pub use check::{check, check_all};
pub use enrich::Enricher;
pub use finding::{Finding, Severity};
pub use incident::Incident;
pub use manual::reference;
pub use paths::field_paths;
pub use personal::personal_fields;
pub use report::{Report, Summary};
pub use rule::{Example, Rule, UnknownRule};
pub use rule_set::{RuleSet, UnknownRuleSet};
pub use rulebook::{DEFAULT_TOKEN_BUDGET, Rulebook, Waiver, WaiverError};
pub use rules::annotations_required_hints_missing::REQUIRED_HINTS;
pub use subject::{Listed, Subject};
pub use verdict::{Ruling, Verdict};
