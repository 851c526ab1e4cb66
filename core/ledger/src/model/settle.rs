//! Bringing a vertical's documents into line with a decision.

use std::collections::HashMap;

use jiff::Timestamp;
use portico_releases::{
    CatalogVersion, Contract, Decision, Difference, Gate, Observed, ReleaseId, Standing, decide,
};

use super::{Actor, HistoryEntry, Publish, Stored, VerticalState, findings};

/// How far back `rollback` can go. The audit trail and the catalog versions have no such end.
const HISTORY_LENGTH: usize = 100;

/// The circumstances of one change to the ledger.
pub(crate) struct Transaction<'a> {
    pub(crate) now: Timestamp,
    pub(crate) actor: &'a Actor,
    /// The catalog version that begins if a release changes.
    pub(crate) next_version: CatalogVersion,
    /// As it began: whether there is a freeze, and whether no vertical lists a tool.
    pub(crate) is_frozen: bool,
    pub(crate) is_empty: bool,
}

impl VerticalState {
    /// What may be published on the strength of a probe, but for a freeze.
    pub(crate) fn gate(&self) -> Gate<'static> {
        let Self { policy, notes, .. } = self;
        let is_stopped =
            policy.pinned || policy.vertical.retired || notes.outage.is_some() || notes.left_config;
        match notes.publish {
            Publish::Auto if !is_stopped => Gate::Auto,
            Publish::ApproveNew if !is_stopped => Gate::Known,
            _ => Gate::Closed,
        }
    }

    /// `gate`, unless a freeze or the wait for a first approval shuts it. Only `--force` passes a
    /// freeze.
    pub(crate) fn allowed<'a>(&self, gate: Gate<'a>, transaction: &Transaction<'_>) -> Gate<'a> {
        match gate {
            Gate::Approved { force, .. } if force || !transaction.is_frozen => gate,
            _ if transaction.is_frozen => Gate::Sealed,
            _ if self.awaits_approval() && !transaction.is_empty => Gate::Sealed,
            _ => gate,
        }
    }

    pub(crate) fn awaits_approval(&self) -> bool {
        self.contract.is_none() && self.notes.publish == Publish::ApproveNew
    }

    /// What would follow from `observed`. Nothing changes.
    pub(crate) fn decide(&self, observed: &Observed, gate: Gate<'_>) -> Decision {
        let id = self.release();
        let release = id.as_ref().zip(self.contract.as_deref());
        decide(Standing { release, bindings: &self.bindings, policy: &self.policy }, observed, gate)
    }

    /// Walks the decision table with what was last observed, and brings all that follows from it
    /// up to date. Returns the changes that it published.
    pub(crate) fn settle(
        &mut self,
        gate: Gate<'_>,
        transaction: &Transaction<'_>,
    ) -> Vec<Difference> {
        let mut shipped = Vec::new();
        if let Some(observed) = self.observed.clone() {
            let decision = self.decide(&observed, self.allowed(gate, transaction));
            self.bindings.set(decision.bindings);
            self.policy.set(decision.policy);
            if let Some(contract) = decision.contract {
                let by_operator =
                    matches!(gate, Gate::Approved { .. }) && !transaction.actor.is_team();
                self.begin_release(Stored::new(contract), by_operator, transaction);
            }
            if let Some(contract) = &self.contract {
                self.resources.set(observed.resources.under(&contract.namespace));
            }
            self.note_held(decision.held, transaction.now);
            shipped = decision.shipped;
        }
        findings::update(self, transaction.now);
        shipped
    }

    fn begin_release(
        &mut self,
        contract: Stored<Contract>,
        by_operator: bool,
        transaction: &Transaction<'_>,
    ) {
        let entry = HistoryEntry {
            release: ReleaseId(contract.id.clone()),
            catalog_version: transaction.next_version,
            server_version: contract.server.version.clone(),
            tools: contract.tools.len(),
            at: transaction.now,
            who: transaction.actor.who.clone(),
            why: transaction.actor.why.clone(),
            rolled_back: false,
            by_operator,
        };
        self.contract = Some(contract);
        self.notes.edit(|notes| {
            notes.history.insert(0, entry);
            notes.history.truncate(HISTORY_LENGTH);
        });
    }

    fn note_held(&mut self, held: Vec<Difference>, now: Timestamp) {
        let earlier = self.notes.held.iter();
        let since: HashMap<_, _> =
            earlier.map(|(it, since)| ((it.kind, &it.name), *since)).collect();
        let dated = |change: Difference| {
            let since = since.get(&(change.kind, &change.name)).copied().unwrap_or(now);
            (change, since)
        };
        let held = held.into_iter().map(dated).collect();
        self.notes.edit(|notes| notes.held = held);
    }
}
