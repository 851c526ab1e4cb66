//! Hashes by which a refresh knows that it has done a piece of work before.

use portico_protocol::{Offer, json};
use portico_releases::{Gate, Profile};
use serde_json::{Value, json};

use crate::model::VerticalState;

/// Of all that the rules see of one vertical. The order of keys and of lists does not count.
pub(super) fn of_offer(offer: &Offer, profile: &Profile, brand: Option<&str>) -> String {
    let mut offer = json!(offer);
    offer.sort_all_objects();
    let lists = offer.as_object_mut().into_iter().flatten().map(|(_, part)| part);
    lists.filter_map(Value::as_array_mut).for_each(|it| it.sort_by_cached_key(json::content_hash));
    short(&(offer, format!("{profile:?}"), brand, env!("CARGO_PKG_VERSION")))
}

/// Of all that goes into a decision.
pub(super) fn of_decision(vertical: &VerticalState, gate: Gate<'_>) -> String {
    let (observed, release) = (vertical.observed.as_ref().map(|it| &it.id), vertical.release());
    let standing = (release, &vertical.bindings.id, &vertical.policy.id);
    short(&(observed, standing, &vertical.notes.checked, format!("{gate:?}")))
}

pub(super) fn short(value: &impl serde::Serialize) -> String {
    json::content_hash(value)[..16].into()
}
