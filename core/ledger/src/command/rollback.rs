use portico_protocol::VerticalId;
use portico_releases::{Contract, Gate, ReleaseId};

use super::subject::vertical_of;
use crate::{
    Error, Reader, Refusal,
    model::{Stored, Transaction, VerticalState, audit::some_of},
};

pub(super) type Restored = Stored<Contract>;

/// How many releases before the previous one may be what the team has gone back to.
const LOOKED_AT: usize = 5;

/// Chooses the release and loads it. Chosen once, so that two operators who roll back at the same
/// moment go back one release, not two.
pub(super) async fn prepare(
    reader: &Reader,
    id: &VerticalId,
    to: Option<&str>,
) -> Result<Restored, Error> {
    let mut state = reader.state().await?;
    if state.head.is_blank() {
        return Err(Error::NothingPublished);
    }
    let vertical = &*vertical_of(&mut state, id)?;
    let standing = vertical.notes.history.iter().filter(|entry| !entry.rolled_back);
    let earlier: Vec<_> = standing.skip(1).map(|entry| &entry.release).collect();
    let release = match (to, earlier.first()) {
        (_, None) => return Err(Refusal::NoEarlierRelease(id.clone()).into()),
        (None, Some(previous)) => *previous,
        (Some(named), _) => {
            let found = earlier.iter().find(|it| named.len() >= 4 && it.0.starts_with(named));
            found.ok_or_else(|| unknown(id, named, &earlier))?
        }
    };
    let restored = Stored { id: release.0.clone(), value: reader.release(release).await? };

    // After a bad deploy that the team has undone itself, the previous release is the bad one.
    let offered = vertical.observed.as_ref().map(|observed| &observed.contract);
    if let Some(offered) = offered.filter(|it| to.is_none() && !it.defines_the_same_as(&restored)) {
        for &older in earlier.iter().skip(1).take(LOOKED_AT) {
            if offered.defines_the_same_as(&*reader.release(older).await?) {
                let (vertical, matches, previous) = (id.clone(), older.clone(), release.clone());
                return Err(Refusal::AlreadyBack { vertical, matches, previous }.into());
            }
        }
    }
    Ok(restored)
}

pub(super) fn restore(
    vertical: &mut VerticalState,
    restored: &Restored,
    transaction: &Transaction<'_>,
) -> Result<String, Refusal> {
    let id = ReleaseId(restored.id.clone());
    let history = vertical.notes.history.clone();
    let place = history.iter().position(|entry| entry.release == id && !entry.rolled_back);
    let place = place.ok_or_else(|| Refusal::NoEarlierRelease(vertical.id.clone()))?;
    vertical.notes.edit(|it| it.history[..place].iter_mut().for_each(|it| it.rolled_back = true));

    let outgoing = vertical.contract.replace(restored.clone());
    vertical.policy.edit(|policy| {
        (policy.pinned, policy.pinned_by_team) = (true, transaction.actor.is_team());
        policy.require_declared(&restored.tools);
    });
    vertical.bindings.edit(|bindings| {
        outgoing.iter().for_each(|outgoing| bindings.outlast(outgoing, restored));
        // These adapters led to definitions that are now withdrawn.
        let undone = |release| history[..=place].iter().any(|entry| entry.release == release);
        for link in bindings.tools.values_mut() {
            let oldest = link.previous.extract_if(.., |shape| undone(shape.release.clone())).last();
            link.undone_adapter = oldest.map(|shape| shape.adapter).or(link.undone_adapter.take());
        }
    });
    vertical.settle(Gate::Closed, transaction);
    Ok(format!(
        "restored the definitions of release {id}, not the team's server; pinned until the next publish"
    ))
}

fn unknown(vertical: &VerticalId, named: &str, earlier: &[&ReleaseId]) -> Refusal {
    let (vertical, named) = (vertical.clone(), named.into());
    Refusal::UnknownRelease { vertical, named, known: some_of(earlier) }
}
