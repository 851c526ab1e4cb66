//! Holding the whole app still, and letting it move again.

use std::collections::HashMap;

use portico_releases::Gate;

use super::{Command, check_claims};
use crate::{
    Action, Actor, Error, Ledger, Outcome, Refusal,
    model::{
        Edition, Frozen, State, Transaction,
        audit::{self, Event},
    },
};

impl Ledger {
    /// Holds every change to what hosts see, until [`Self::unfreeze`].
    pub async fn freeze(&self, actor: &Actor, dry_run: bool) -> Result<Outcome, Error> {
        let edit = |state: &mut State, transaction: &Transaction<'_>| {
            if state.served().is_empty() {
                return Err(Error::NothingPublished);
            }
            let (who, why) = (actor.who.clone(), actor.why.clone());
            state.head.freeze.get_or_insert(Frozen { who, why, since: transaction.now, app: None });
            let summary = format!("froze catalog version {}", state.head.version);
            Ok(vec![Event { action: Action::Freeze, vertical: None, summary }])
        };
        Ok(self.change(actor, dry_run, &HashMap::new(), edit).await?.into_outcome(dry_run))
    }

    /// Publishes what the last refresh would have, without asking any server again.
    pub async fn unfreeze(&self, actor: &Actor, dry_run: bool) -> Result<Outcome, Error> {
        let edit = |state: &mut State, transaction: &Transaction<'_>| {
            let Some(freeze) = state.head.shown_freeze() else { return Ok(Vec::new()) };
            if let Some(app) = state.head.freeze.take().and_then(|frozen| frozen.app) {
                state.head.app = Some(app);
            }
            let mut summary = format!("ended the freeze by {}", freeze.who);
            if !freeze.settings.is_empty() {
                summary += &format!("; published {}", freeze.settings.join(", "));
            }
            let mut events = vec![Event { action: Action::Unfreeze, vertical: None, summary }];
            events.extend(let_flow(state, &Transaction { is_frozen: false, ..*transaction }));
            Ok(events)
        };
        Ok(self.change(actor, dry_run, &HashMap::new(), edit).await?.into_outcome(dry_run))
    }
}

fn let_flow(state: &mut State, transaction: &Transaction<'_>) -> Vec<Event> {
    let mut events = Vec::new();
    for id in state.verticals.keys().cloned().collect::<Vec<_>>() {
        let before = state.clone();
        let vertical = &mut state.verticals[&id];
        let shipped = vertical.settle(vertical.gate(), transaction);
        if check_claims(&before, state, &id).is_err() {
            // Another vertical's tool waited for the same name. The next refresh checks this one anew.
            *state = before;
            let vertical = &mut state.verticals[&id];
            vertical.notes.edit(|notes| notes.checked = None);
            vertical.settle(Gate::Sealed, transaction);
        } else if !shipped.is_empty() {
            let summary = audit::published(&shipped);
            events.push(Event { action: Action::Unfreeze, vertical: Some(id), summary });
        }
    }
    events
}

/// Refuses a command that a freeze holds. An operator's rollback is protection, and passes.
pub(super) fn check(
    command: &Command,
    is_forced: bool,
    actor: &Actor,
    before: &State,
    after: &State,
) -> Result<(), Refusal> {
    let Some(freeze) = &before.head.freeze else { return Ok(()) };
    let passes = match command {
        Command::Publish { force, .. } => *force,
        Command::Rollback { .. } => !actor.is_team(),
        _ => is_forced || Edition::of(after).lists_the_same_as(&Edition::of(before)),
    };
    match (passes, actor.is_team()) {
        (true, _) => Ok(()),
        (false, true) => Err(Refusal::OperatorOnly(format!("pass the freeze by {}", freeze.who))),
        (false, false) => Err(Refusal::Frozen { who: freeze.who.clone() }),
    }
}
