//! One refresh: probe every vertical, decide, commit, and tell the teams.

mod calls;
mod fingerprint;
mod notify;
mod plan;
mod probes;
mod rehearsal;
mod saved_list;
mod staging;
mod sweep;
mod update;

use std::{
    collections::HashMap,
    time::{Duration, SystemTime},
};

use futures_util::future::join_all;
use jiff::Timestamp;
use portico_protocol::VerticalId;
use reqwest::Client;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use update::Update;

pub use plan::{Plan, VerticalPlan};

use crate::{
    Actor, Error, Ledger, Outcome,
    model::{
        State, Transaction,
        concerns::{self, Concerns},
    },
};

/// The most time that is kept for the commit, the webhooks and tidying up.
const AFTER_THE_PROBES: Duration = Duration::from_secs(30);
/// Ending sessions goes on at the next refresh, if it takes longer.
const TIDYING: Duration = Duration::from_secs(5);

pub struct Refresher {
    plan: Plan,
    ledger: Ledger,
    webhooks: Option<Client>,
    /// When the probes must have ended, whatever their own timeouts.
    probes_end: Option<Instant>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RefreshOptions {
    /// Write nothing and tell nobody.
    pub dry_run: bool,
    /// Start from an empty catalog. Old catalog versions and the audit trail stay.
    pub fresh: bool,
}

/// What a vertical's webhook had been told, and what it is to know now.
type Notices = HashMap<VerticalId, (Concerns, Concerns)>;

impl Refresher {
    pub fn new(plan: Plan, ledger: Ledger) -> Self {
        // A ledger in memory forgets what it has told, and would tell it again on every start.
        let notifies = ledger.is_stored() && plan.verticals.iter().any(|it| it.notify.is_some());
        Self {
            webhooks: notifies.then(portico_verticals::http_client),
            plan,
            ledger,
            probes_end: None,
        }
    }

    /// For a process that is stopped at `deadline`. The probes leave time to commit what the others
    /// have found, so that one server that hangs holds up no other team.
    pub fn until(self, deadline: SystemTime) -> Self {
        let left = deadline.duration_since(SystemTime::now()).unwrap_or_default();
        Self { probes_end: Some(Instant::now() + left - (left / 3).min(AFTER_THE_PROBES)), ..self }
    }

    /// A vertical that is down is a finding. Only the store can make this fail.
    ///
    /// A team refreshes its own verticals, and nothing that they share with others.
    pub async fn refresh(&self, actor: &Actor, options: RefreshOptions) -> Result<Outcome, Error> {
        let revision = self.ledger.reader().head().await?.map_or(0, |head| head.revision);
        let began = Timestamp::now();
        let own: Vec<_> =
            self.plan.verticals.iter().filter(|it| actor.may_change(&it.profile.id)).collect();
        let probing = join_all(own.into_iter().map(|it| probes::probe(it, self.probes_end)));
        let records = self.plan.calls.as_ref().filter(|_| !actor.is_team());
        let (probed, health) = futures_util::future::join(probing, calls::health(records)).await;
        let (bodies, is_partial) = (probes::bodies(&probed), actor.is_team());

        let mut notices = Notices::new();
        let edit = |state: &mut State, transaction: &Transaction<'_>| {
            if options.fresh {
                (state.verticals, state.head.freeze) = Default::default();
            }
            let transaction = &Transaction {
                is_frozen: state.head.freeze.is_some(),
                is_empty: state.is_empty(),
                ..*transaction
            };
            let raced = state.head.revision != revision;
            if !is_partial {
                state.head.offer_app(&self.plan.app);
            }
            let brand = self.plan.brand.as_deref();
            let events = Update {
                probed: &probed,
                bodies: &bodies,
                brand,
                is_partial,
                began,
                raced,
                transaction,
            }
            .apply(state);
            health.iter().for_each(|health| calls::note(health, state));
            notices = self.claim_notices(state);
            Ok(events)
        };
        let mut draft = self.ledger.change(actor, options.dry_run, &bodies, edit).await?;
        if !options.dry_run {
            // First: the messages are noted as sent, and the store may fail from here on.
            self.tell(notices, actor).await?;
        }
        if !options.dry_run && !is_partial {
            let now = Timestamp::now();
            self.ledger.mark_refreshed(now).await?;
            draft.after.head.refreshed_at = Some(now);
            self.end_idle_sessions().await;
            sweep::if_due(&self.ledger.reader(), &draft.before).await;
        }
        Ok(draft.into_outcome(options.dry_run))
    }

    async fn end_idle_sessions(&self) {
        let deadline = Instant::now() + TIDYING;
        let mut tidying = Vec::new();
        for plan in &self.plan.verticals {
            tidying.push(plan.client.tidy(deadline));
            tidying.extend(plan.staging.as_ref().map(|staging| staging.tidy(deadline)));
        }
        join_all(tidying).await;
    }

    /// Noting a message as sent in the same commit keeps racing refreshes from both sending it.
    fn claim_notices(&self, state: &mut State) -> Notices {
        let mut notices = Notices::new();
        let with_webhook = self.plan.verticals.iter().filter(|it| it.notify.is_some());
        for plan in with_webhook.filter(|_| self.webhooks.is_some()) {
            let Some(vertical) = state.verticals.get_mut(&plan.profile.id) else { continue };
            let (told, now) = (vertical.notes.told.clone(), concerns::for_webhook(vertical));
            let has_news = !concerns::news(&told, &now).is_empty();
            if has_news || !told.keys().eq(now.keys()) {
                vertical.notes.edit(|notes| notes.told = now.clone());
            }
            if has_news {
                notices.insert(vertical.id.clone(), (told, now));
            }
        }
        notices
    }

    /// What a webhook does not take is noted as untold again, for the next refresh.
    async fn tell(&self, notices: Notices, actor: &Actor) -> Result<(), Error> {
        let attempts = self.plan.verticals.iter().map(async |plan| {
            let (id, (told, now)) = notices.get_key_value(&plan.profile.id)?;
            let (http, url) = self.webhooks.as_ref().zip(plan.notify.as_ref())?;
            let taken = notify::send(http, url, id, &concerns::news(told, now)).await;
            (!taken).then_some((id, told, now))
        });
        let attempts: Vec<_> = attempts.collect();
        let untold: Vec<_> = join_all(attempts).await.into_iter().flatten().collect();
        if untold.is_empty() {
            return Ok(());
        }
        let take_back = |state: &mut State, _: &Transaction<'_>| {
            for &(id, told, claimed) in &untold {
                if let Some(vertical) =
                    state.verticals.get_mut(id).filter(|it| it.notes.told == *claimed)
                {
                    vertical.notes.edit(|notes| notes.told = told.clone());
                }
            }
            Ok(Vec::new())
        };
        self.ledger.change(actor, false, &HashMap::new(), take_back).await.map(drop)
    }
}
