//! What kind of a person's data an input asks for.
//!
//! An input is read with its description, its parent and its tool: `number` is a card's under
//! `creditCard`, and `conditions` are nobody's health data on a pet's policy.

mod codes;
mod health;
mod identifiers;
mod results;
mod sensitive;

pub use results::personal_fields;
pub(crate) use sensitive::is_sensitive;

use crate::{definition::Definition, fields::Field, finding::Severity};

/// What OpenAI's plugin guidelines forbid a tool to collect.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Restricted {
    Card,
    Credential,
    /// What a person types to prove who they are to a bank or a phone.
    OneTimeCode,
    GovernmentId,
    Health,
}

/// An error where there is no other reading, and otherwise a warning.
pub(crate) fn restricted(
    tool: &Definition<'_>,
    field: &Field<'_>,
) -> Option<(Restricted, Severity)> {
    let code =
        || codes::is_one_time(tool, field).then_some((Restricted::OneTimeCode, Severity::Error));
    let secret = field.is_free().then(|| code().or_else(|| identifiers::judge(tool, field)));
    secret.flatten().or_else(|| Some((Restricted::Health, health::judge(tool, field)?)))
}

/// In a name, these make a filter of an input, which then says nothing of the person.
const FILTERS: &str = "include includes exclude only show hide filter cover covers covered coverage \
    with without friendly safe suitable waiver nur ohne mit";

fn is_filter(field: &Field<'_>) -> bool {
    field.name.has(FILTERS)
        || field.description.has_in(0..2, "include exclude only show filter nur")
}

const ANIMALS: &str = "pet pets animal* dog dogs cat cats puppy kitten horse* rabbit livestock vet \
    veterinar* tier* haustier* hund* katze* pferd*";

/// Whether an input is about an animal, by its own words or else by its tool's.
fn is_of_animal(tool: &Definition<'_>, field: &Field<'_>) -> bool {
    let says = |list| field.mentions(list) || field.parent.has(list);
    // A price tier is no "Tier".
    let is_in_tool = || {
        (tool.is_about(ANIMALS) && !tool.is_about("tier tiers allowed friendly erlaubt"))
            || tool.takes("breed species rasse tierart")
    };
    let is_of_owner =
        field.name.has("owner* halter* besitzer*") || field.parent.has("owner* halter*");
    !is_of_owner
        && (says(ANIMALS)
            || (is_in_tool() && !says("traveler* traveller* passenger* applicant* driver*")))
}
