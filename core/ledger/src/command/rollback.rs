use portico_protocol::VerticalId;
use portico_releases::{Gate, Release, ReleaseId};

use super::track_of;
use crate::{
    Error, Reader, Refusal,
    audit::some_of,
    state::Stored,
    track::{Transaction, VerticalState},
};

pub(super) type Restored = Stored<Release>;

/// Chooses the release and loads it. Chosen once, so that two operators who roll back at the same
/// moment go back one release, not two.
pub(super) async fn prepare(
    reader: &Reader,
    vertical: &VerticalId,
    to: Option<&str>,
) -> Result<Restored, Error> {
    let mut state = reader.state().await?;
    if state.head.revision == 0 {
        return Err(Error::NothingPublished);
    }
    let history = &track_of(&mut state, vertical)?.notes.history;
    let standing = history.iter().filter(|entry| !entry.rolled_back);
    let earlier: Vec<_> = standing.skip(1).map(|entry| &entry.release).collect();
    let id = match (to, earlier.first()) {
        (_, None) => return Err(Refusal::NoEarlierRelease(vertical.clone()).into()),
        (None, Some(previous)) => *previous,
        (Some(named), _) => {
            let found = earlier.iter().find(|id| named.len() >= 4 && id.0.starts_with(named));
            found.ok_or_else(|| unknown(vertical, named, &earlier))?
        }
    };
    Ok(Stored { id: id.0.clone(), value: reader.release(id).await? })
}

pub(super) fn restore(
    track: &mut VerticalState,
    restored: &Restored,
    transaction: &Transaction<'_>,
) -> Result<String, Refusal> {
    let id = ReleaseId(restored.id.clone());
    let history = track.notes.history.clone();
    let place = history.iter().position(|entry| entry.release == id && !entry.rolled_back);
    let place = place.ok_or_else(|| Refusal::NoEarlierRelease(track.id.clone()))?;
    track
        .notes
        .edit(|notes| notes.history[..place].iter_mut().for_each(|it| it.rolled_back = true));

    let outgoing = track.release.replace(restored.clone());
    track.controls.edit(|controls| {
        controls.pinned = true;
        outgoing.iter().for_each(|outgoing| controls.keep_widgets(outgoing, restored));
        // These adapters led to definitions that are now withdrawn.
        let undone = |release| history[..=place].iter().any(|entry| entry.release == release);
        for tool in controls.tools.values_mut() {
            let oldest = tool.previous.extract_if(.., |shape| undone(shape.release.clone())).last();
            tool.undone_adapter = oldest.map(|shape| shape.adapter).or(tool.undone_adapter.take());
        }
    });
    track.settle(Gate::Closed, transaction);
    Ok(format!(
        "restored the definitions of release {id}, not the team's server; pinned until the next publish"
    ))
}

fn unknown(vertical: &VerticalId, named: &str, earlier: &[&ReleaseId]) -> Refusal {
    let (vertical, named) = (vertical.clone(), named.into());
    Refusal::UnknownRelease { vertical, named, known: some_of(earlier) }
}
