//! What operators and teams do to the ledger. None of it needs the config or a team's server.

mod freeze;
mod publish;
mod rollback;
mod subject;
mod switches;
mod team;

use std::collections::HashMap;

use portico_protocol::VerticalId;
use portico_releases::CandidateId;
use serde::{Deserialize, Serialize};
pub use subject::Subject;
use subject::vertical_of;

use crate::{
    Action, Actor, Error, Ledger, Outcome, Refusal,
    model::{State, Transaction, audit::Event},
};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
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

impl Ledger {
    pub async fn apply(
        &self,
        command: &Command,
        actor: &Actor,
        dry_run: bool,
    ) -> Result<Outcome, Error> {
        check_reach(command, actor)?;
        let restored = match command {
            Command::Rollback { vertical, to } => {
                Some(rollback::prepare(&self.reader(), vertical, to.as_deref()).await?)
            }
            _ => None,
        };
        let edit = |state: &mut State, transaction: &Transaction<'_>| {
            if state.head.is_blank() {
                return Err(Error::NothingPublished);
            }
            let before = state.clone();
            let ran = run(command, restored.as_ref(), state, transaction);
            freeze::check(command, self.passes_freeze, actor, &before, state)?;
            let (id, action, summary) = ran?;
            check_claims(&before, state, &id)?;
            if actor.is_team() {
                team::check(&before.verticals[&id], &state.verticals[&id])?;
            }
            Ok(vec![Event { action, vertical: Some(id), summary }])
        };
        Ok(self.change(actor, dry_run, &HashMap::new(), edit).await?.into_outcome(dry_run))
    }
}

fn check_reach(command: &Command, actor: &Actor) -> Result<(), Refusal> {
    match command {
        Command::Publish { vertical, .. } | Command::Rollback { vertical, .. }
            if !actor.may_change(vertical) =>
        {
            Err(Refusal::NotYours(vertical.to_string()))
        }
        Command::Publish { force: true, .. } if actor.is_team() => {
            Err(Refusal::OperatorOnly("use --force".into()))
        }
        _ => Ok(()),
    }
}

fn run(
    command: &Command,
    restored: Option<&rollback::Restored>,
    state: &mut State,
    transaction: &Transaction<'_>,
) -> Result<(VerticalId, Action, String), Refusal> {
    let (vertical, name) = match command {
        Command::Publish { vertical, .. } | Command::Rollback { vertical, .. } => {
            (vertical_of(state, vertical)?, None)
        }
        Command::Retire(subject)
        | Command::RetirePrevious(subject)
        | Command::Suspend { subject, .. }
        | Command::Resume(subject) => subject::find(state, subject, transaction.actor)?,
    };
    let name = name.as_deref();
    let (action, summary) = match command {
        Command::Publish { only, candidate, force, .. } => (
            Action::Publish,
            publish::publish(vertical, only, candidate.as_ref(), *force, transaction)?,
        ),
        Command::Rollback { .. } => {
            let restored =
                restored.ok_or_else(|| Refusal::NoEarlierRelease(vertical.id.clone()))?;
            (Action::Rollback, rollback::restore(vertical, restored, transaction)?)
        }
        Command::Retire(_) => (Action::Retire, switches::retire(vertical, name, transaction)),
        Command::RetirePrevious(_) => (Action::Retire, switches::retire_previous(vertical, name)?),
        Command::Suspend { message, .. } => {
            (Action::Suspend, switches::suspend(vertical, name, message, transaction)?)
        }
        Command::Resume(_) => (Action::Resume, switches::resume(vertical, name, transaction)),
    };
    Ok((vertical.id.clone(), action, summary))
}

/// A name that was free when a tool was held, retired or replaced may have been taken since.
fn check_claims(before: &State, after: &State, changed: &VerticalId) -> Result<(), Refusal> {
    let claims = &after.verticals[changed].claims() - &before.verticals[changed].claims();
    for other in after.verticals.values().filter(|vertical| vertical.id != *changed) {
        if let Some(item) = other.claims().intersection(&claims).next() {
            return Err(Refusal::Collision { item: item.clone(), owner: other.id.clone() });
        }
    }
    Ok(())
}
