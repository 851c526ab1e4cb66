//! Retire, suspend and resume. Each takes a name within a vertical, or `None` for all of it.

use portico_releases::{Gate, Item, Kind};

use super::{Subject, track_of};
use crate::{
    Refusal,
    audit::some_of,
    state::State,
    track::{Moment, Track},
};

pub(super) fn find<'a>(
    state: &'a mut State,
    subject: &'a Subject,
) -> Result<(&'a mut Track, Option<&'a str>), Refusal> {
    let name = subject.name.as_str();
    match &subject.within {
        Some(vertical) => _ = track_of(state, vertical)?,
        None if state.tracks.contains_key(name) => return Ok((track_of(state, name)?, None)),
        None => {}
    }
    let in_scope = |track: &&Track| subject.within.as_ref().is_none_or(|id| *id == track.id);
    let tracks = || state.tracks.values().filter(in_scope);
    let having = |has: &dyn Fn(&Track) -> bool| -> Vec<_> {
        tracks().filter(|track| has(track)).map(|track| track.id.clone()).collect()
    };
    // A published name wins over one that another vertical merely offers.
    let mut owners = having(&|track| {
        let mut items = track.release.iter().flat_map(|release| release.items());
        track.controls.tools.contains_key(name) || items.any(|item| item.name == name)
    });
    if owners.is_empty() {
        owners = having(&|track| items(track).any(|item| item.name == name));
    }
    match owners.as_slice() {
        [owner] => Ok((track_of(state, owner)?, Some(name))),
        [] => {
            let known = tracks().flat_map(items).map(|item| item.name);
            let known = known.chain(state.tracks.keys().map(ToString::to_string));
            let hint = nearest(name, known).map(|near| format!("; did you mean {near}?"));
            Err(Refusal::UnknownName { name: name.into(), hint: hint.unwrap_or_default() })
        }
        _ => Err(Refusal::Ambiguous { name: name.into(), verticals: some_of(&owners) }),
    }
}

fn items(track: &Track) -> impl Iterator<Item = Item> {
    let offered = track.candidate.iter().map(|candidate| &candidate.release);
    track.release.as_deref().into_iter().chain(offered).flat_map(|release| release.items())
}

fn nearest(name: &str, known: impl Iterator<Item = String>) -> Option<String> {
    let unprefixed = format!("_{name}");
    let distance = |known: &str| {
        if known.ends_with(&unprefixed) { 0 } else { strsim::damerau_levenshtein(name, known) }
    };
    let close = known.map(|known| (distance(&known), known)).filter(|(distance, _)| *distance <= 3);
    close.min().map(|(_, known)| known)
}

pub(super) fn retire(track: &mut Track, name: Option<&str>, moment: &Moment<'_>) -> String {
    track.controls.edit(|controls| match name {
        Some(name) => controls.tools.entry(name.into()).or_default().retired = true,
        None => controls.retired = true,
    });
    track.settle(Gate::Closed, moment);
    format!("retired {}: neither listed nor callable", name.unwrap_or(&track.id))
}

pub(super) fn retire_previous(track: &mut Track, name: Option<&str>) -> Result<String, Refusal> {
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
    track: &mut Track,
    name: Option<&str>,
    message: &str,
) -> Result<String, Refusal> {
    let is_callable = |name: &str| items(track).any(|it| it.claim() == Item::new(Kind::Tool, name));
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

pub(super) fn resume(track: &mut Track, name: Option<&str>, moment: &Moment<'_>) -> String {
    track.controls.edit(|controls| match name {
        Some(name) => {
            let tool = controls.tools.entry(name.into()).or_default();
            (tool.retired, tool.suspended) = (false, None);
            controls.tools.retain(|_, tool| *tool != Default::default());
        }
        None => (controls.retired, controls.suspended) = (false, None),
    });
    track.settle(Gate::Closed, moment);
    format!("resumed {}", name.unwrap_or(&track.id))
}
