//! Retire, suspend and resume. Each takes an item's key within a vertical, or `None` for all of it.

use portico_releases::{Gate, Item, ItemKind};

use super::{Subject, track_of};
use crate::{
    Refusal,
    audit::some_of,
    state::State,
    track::{Transaction, VerticalState},
};

pub(super) fn find<'a>(
    state: &'a mut State,
    subject: &Subject,
) -> Result<(&'a mut VerticalState, Option<String>), Refusal> {
    let name = subject.name.as_str();
    match &subject.within {
        Some(vertical) => _ = track_of(state, vertical)?,
        None if state.tracks.contains_key(name) => return Ok((track_of(state, name)?, None)),
        None => {}
    }
    let in_scope =
        |track: &&VerticalState| subject.within.as_ref().is_none_or(|id| *id == track.id);
    let tracks = || state.tracks.values().filter(in_scope);
    let having = |has: &dyn Fn(&VerticalState) -> bool| -> Vec<_> {
        tracks().filter(|track| has(track)).map(|track| track.id.clone()).collect()
    };
    let is_meant = |item: Item| item.name == name || item.key() == name;
    // A published name wins over one that another vertical merely offers.
    let mut owners = having(&|track| {
        let mut items = track.release.iter().flat_map(|release| release.items());
        items.any(is_meant) || track.controls.tools.contains_key(&*key_in(track, name))
    });
    if owners.is_empty() {
        owners = having(&|track| track.items().any(is_meant));
    }
    match owners.as_slice() {
        [owner] => {
            let track = track_of(state, owner)?;
            let key = key_in(track, name);
            Ok((track, Some(key)))
        }
        [] => {
            let known = tracks().flat_map(VerticalState::items).map(|item| item.name);
            let known = known.chain(state.tracks.keys().map(ToString::to_string));
            let hint = nearest(name, known).map(|near| format!("; did you mean {near}?"));
            Err(Refusal::UnknownName { name: name.into(), hint: hint.unwrap_or_default() })
        }
        _ => Err(Refusal::Ambiguous { name: name.into(), verticals: some_of(&owners) }),
    }
}

/// A bare name is the tool's, if there is one.
fn key_in(track: &VerticalState, name: &str) -> String {
    let named = track.items().filter(|item| item.name == name).min();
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

pub(super) fn retire(
    track: &mut VerticalState,
    name: Option<&str>,
    transaction: &Transaction<'_>,
) -> String {
    track.controls.edit(|controls| match name {
        Some(name) => controls.tools.entry(name.into()).or_default().retired = true,
        None => controls.retired = true,
    });
    track.settle(Gate::Closed, transaction);
    format!("retired {}: neither listed nor callable", name.unwrap_or(&track.id))
}

pub(super) fn retire_previous(
    track: &mut VerticalState,
    name: Option<&str>,
) -> Result<String, Refusal> {
    let retired: Vec<_> = track.controls.edit(|controls| {
        let chosen = controls.tools.iter_mut().filter(|(it, _)| name.is_none_or(|n| ***it == *n));
        let had_shapes = chosen.filter_map(|(name, tool)| {
            (!std::mem::take(&mut tool.previous).is_empty()).then(|| name.clone())
        });
        let retired = had_shapes.collect();
        controls.tools.retain(|_, tool| *tool != Default::default());
        retired
    });
    if retired.is_empty() {
        return Err(Refusal::NoPreviousShape(name.unwrap_or(&track.id).into()));
    }
    Ok(format!("retired the previous shapes of {}", some_of(retired)))
}

pub(super) fn suspend(
    track: &mut VerticalState,
    name: Option<&str>,
    message: &str,
) -> Result<String, Refusal> {
    let is_callable = |key: &str| {
        track
            .items()
            .any(|it| matches!(it.kind, ItemKind::Tool | ItemKind::Alias) && it.key() == key)
    };
    if let Some(name) = name.filter(|name| !is_callable(name)) {
        return Err(Refusal::NotSuspendable(name.into()));
    }
    track.controls.edit(|controls| match name {
        Some(name) => {
            controls.tools.entry(name.into()).or_default().suspended = Some(message.into())
        }
        None => controls.suspended = Some(message.into()),
    });
    Ok(format!("suspended {}: calls are told {message:?}", name.unwrap_or(&track.id)))
}

pub(super) fn resume(
    track: &mut VerticalState,
    name: Option<&str>,
    transaction: &Transaction<'_>,
) -> String {
    track.controls.edit(|controls| match name {
        Some(name) => {
            let tool = controls.tools.entry(name.into()).or_default();
            (tool.retired, tool.suspended) = (false, None);
            controls.tools.retain(|_, tool| *tool != Default::default());
        }
        None => (controls.retired, controls.suspended) = (false, None),
    });
    track.settle(Gate::Closed, transaction);
    format!("resumed {}", name.unwrap_or(&track.id))
}
