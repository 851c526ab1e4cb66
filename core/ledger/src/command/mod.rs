//! What operators do to the ledger. None of it needs the config or a team's server.

mod publish;
mod rollback;
mod switches;

use std::collections::HashMap;

use portico_protocol::VerticalId;
use portico_releases::CandidateId;

use crate::{
    Action, Actor, Error, Ledger, Outcome, Refusal,
    audit::{Event, some_of},
    state::State,
    track::{Transaction, VerticalState},
};

#[derive(Clone, Debug)]
pub enum Command {
    /// Ships the stored candidate, and lifts a rollback's pin.
    Publish {
        vertical: VerticalId,
        /// Public names; empty for everything.
        only: Vec<String>,
        /// Fail unless this is still the candidate.
        candidate: Option<CandidateId>,
        force: bool,
    },
    /// Restores the release before the current one, or the one whose id starts with `to`.
    Rollback {
        vertical: VerticalId,
        to: Option<String>,
    },
    Retire(Subject),
    /// Stops accepting calls in a tool's earlier shapes, or in those of all a vertical's tools.
    RetirePrevious(Subject),
    Suspend {
        subject: Subject,
        message: String,
    },
    Resume(Subject),
}

/// A vertical, or else the public name of a tool, alias or prompt, or the URI of a resource.
/// `alias:NAME` and `prompt:NAME` tell those from a tool of the same name.
#[derive(Clone, Debug)]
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

impl Ledger {
    pub async fn apply(
        &self,
        command: &Command,
        actor: &Actor,
        dry_run: bool,
    ) -> Result<Outcome, Error> {
        let restored = match command {
            Command::Rollback { vertical, to } => {
                Some(rollback::prepare(&self.reader(), vertical, to.as_deref()).await?)
            }
            _ => None,
        };
        let edit = |state: &mut State, transaction: &Transaction<'_>| {
            if state.head.revision == 0 {
                return Err(Error::NothingPublished);
            }
            let before = state.clone();
            let event = run(command, restored.as_ref(), state, transaction)?;
            check_claims(&before, state, &event.vertical)?;
            Ok(vec![event])
        };
        Ok(self.change(actor, dry_run, &HashMap::new(), edit).await?.into_outcome(dry_run))
    }
}

fn run(
    command: &Command,
    restored: Option<&rollback::Restored>,
    state: &mut State,
    transaction: &Transaction<'_>,
) -> Result<Event, Refusal> {
    let (track, name) = match command {
        Command::Publish { vertical, .. } | Command::Rollback { vertical, .. } => {
            (track_of(state, vertical)?, None)
        }
        Command::Retire(subject)
        | Command::RetirePrevious(subject)
        | Command::Suspend { subject, .. }
        | Command::Resume(subject) => switches::find(state, subject)?,
    };
    let name = name.as_deref();
    let (action, summary) = match command {
        Command::Publish { only, candidate, force, .. } => (
            Action::Publish,
            publish::publish(track, only, candidate.as_ref(), *force, transaction)?,
        ),
        Command::Rollback { .. } => {
            let restored = restored.ok_or_else(|| Refusal::NoEarlierRelease(track.id.clone()))?;
            (Action::Rollback, rollback::restore(track, restored, transaction)?)
        }
        Command::Retire(_) => (Action::Retire, switches::retire(track, name, transaction)),
        Command::RetirePrevious(_) => (Action::Retire, switches::retire_previous(track, name)?),
        Command::Suspend { message, .. } => {
            (Action::Suspend, switches::suspend(track, name, message)?)
        }
        Command::Resume(_) => (Action::Resume, switches::resume(track, name, transaction)),
    };
    Ok(Event { action, vertical: track.id.clone(), summary })
}

fn track_of<'a>(state: &'a mut State, vertical: &str) -> Result<&'a mut VerticalState, Refusal> {
    let known = some_of(state.tracks.keys());
    state.tracks.get_mut(vertical).ok_or(Refusal::UnknownVertical { name: vertical.into(), known })
}

/// A name that was free when a tool was held, retired or replaced may have been taken since.
fn check_claims(before: &State, after: &State, changed: &VerticalId) -> Result<(), Refusal> {
    let claims = &after.tracks[changed].claims() - &before.tracks[changed].claims();
    for other in after.tracks.values().filter(|track| track.id != *changed) {
        if let Some(item) = other.claims().intersection(&claims).next() {
            return Err(Refusal::Collision { item: item.clone(), owner: other.id.clone() });
        }
    }
    Ok(())
}
