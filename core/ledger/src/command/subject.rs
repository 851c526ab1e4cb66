//! What an operator means by a name.

use portico_protocol::VerticalId;
use portico_releases::Item;

use crate::{
    Refusal,
    model::{State, VerticalState, audit::some_of},
};

/// A vertical, or else the public name of a tool, alias or prompt, or the URI of a resource.
/// `alias:NAME` and `prompt:NAME` tell those from a tool of the same name.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct Subject {
    pub name: String,
    /// Look for `name` in this vertical only.
    pub within: Option<VerticalId>,
}

impl From<&str> for Subject {
    fn from(name: &str) -> Self {
        Self { name: name.into(), within: None }
    }
}

pub(super) fn vertical_of<'a>(
    state: &'a mut State,
    vertical: &str,
) -> Result<&'a mut VerticalState, Refusal> {
    let known = some_of(state.verticals.keys());
    state
        .verticals
        .get_mut(vertical)
        .ok_or(Refusal::UnknownVertical { name: vertical.into(), known })
}

/// The vertical, and the key of an item in it; no key for the vertical as a whole.
pub(super) fn find<'a>(
    state: &'a mut State,
    subject: &Subject,
    actor: &crate::Actor,
) -> Result<(&'a mut VerticalState, Option<String>), Refusal> {
    let name = subject.name.as_str();
    // Of another team's things, a team learns only of those that are public.
    let mut others = state.verticals.values().filter(|vertical| !actor.may_change(&vertical.id));
    let is_foreign = match &subject.within {
        Some(id) => !actor.may_change(id),
        None => {
            others.any(|it| *it.id == *name || it.claims().iter().any(|item| item.name == name))
        }
    };
    if is_foreign {
        return Err(Refusal::NotYours(subject.within.as_deref().unwrap_or(name).into()));
    }
    match &subject.within {
        Some(id) => _ = vertical_of(state, id)?,
        None if state.verticals.contains_key(name) => return Ok((vertical_of(state, name)?, None)),
        None => {}
    }
    let in_scope = |vertical: &&VerticalState| {
        actor.may_change(&vertical.id)
            && subject.within.as_ref().is_none_or(|id| *id == vertical.id)
    };
    let verticals = || state.verticals.values().filter(in_scope);
    let having = |has: &dyn Fn(&VerticalState) -> bool| -> Vec<_> {
        verticals().filter(|vertical| has(vertical)).map(|vertical| vertical.id.clone()).collect()
    };
    let is_meant = |item: Item| item.name == name || item.key() == name;
    // A published name wins over one that another vertical merely offers.
    let mut owners = having(&|vertical| {
        let mut published = vertical.contract.iter().flat_map(|contract| contract.items());
        let is_recalled =
            vertical.source_of(name).is_some_and(|it| vertical.policy.tool(&it).is_some());
        published.any(is_meant)
            || is_recalled && !vertical.items().any(is_meant)
            || vertical.policy.names.contains_key(&key_in(vertical, name))
    });
    if owners.is_empty() {
        owners = having(&|vertical| vertical.items().any(is_meant));
    }
    match owners.as_slice() {
        [owner] => {
            let vertical = vertical_of(state, owner)?;
            let key = key_in(vertical, name);
            Ok((vertical, Some(key)))
        }
        [] => {
            let known = verticals().flat_map(VerticalState::items).map(|item| item.name);
            let known = known.chain(state.verticals.keys().map(ToString::to_string));
            let hint = nearest(name, known).map(|near| format!("; did you mean {near}?"));
            Err(Refusal::UnknownName { name: name.into(), hint: hint.unwrap_or_default() })
        }
        _ => Err(Refusal::Ambiguous { name: name.into(), verticals: some_of(&owners) }),
    }
}

/// A bare name is the tool's, if there is one.
fn key_in(vertical: &VerticalState, name: &str) -> String {
    let named = vertical.items().filter(|item| item.name == name).min();
    named.map_or_else(|| name.into(), |item| item.key())
}

fn nearest(name: &str, known: impl Iterator<Item = String>) -> Option<String> {
    let unprefixed = format!("_{name}");
    let distance = |known: &str| {
        if known.ends_with(&unprefixed) { 0 } else { strsim::damerau_levenshtein(name, known) }
    };
    let close = known.map(|known| (distance(&known), known)).filter(|(distance, _)| *distance <= 3);
    close.min().map(|(_, known)| known)
}
