//! A server's sessions, by owner, so that no caller meets another's state.
//!
//! [`Sessions::lease`] finds the session for a request. `slot` keeps one owner's, in step with the
//! store; `sweep` ends those that are no longer needed.

mod cookies;
mod live;
mod slot;
mod store;
mod sweep;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use jiff::Timestamp;
use portico_protocol::{SessionOwner, VerticalError, VerticalRequest, json::content_hash};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout};
use url::Url;

use self::slot::{Shelf, Slot};
pub use self::store::{SessionKey, SessionRecord, SessionStore, SessionStoreError};
pub(crate) use self::{cookies::Cookies, live::Session};
use crate::{
    http::{Channel, Link, Transport},
    limits::patience,
};

/// How long a reply waits for the end of a session that was its call's alone. Lambda may freeze
/// us once the reply is sent.
const ENDING_WAIT: Duration = Duration::from_millis(200);

/// Who shares a session with a server that issues session ids.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionMode {
    /// Each caller has their own.
    #[default]
    PerCaller,
    /// All callers of one process have the same.
    Shared,
}

#[derive(Clone)]
pub struct SessionSettings {
    pub mode: SessionMode,
    /// How long a caller's session lasts without a request.
    pub idle: Duration,
    /// How many callers may have one.
    pub most: usize,
    /// Without one, no other process continues a session.
    pub store: Option<Arc<dyn SessionStore>>,
    /// Keeps apart the stored sessions of two verticals at one URL.
    pub vertical: String,
}

impl Default for SessionSettings {
    fn default() -> Self {
        Self {
            mode: SessionMode::default(),
            idle: Duration::from_mins(30),
            most: 1000,
            store: None,
            vertical: String::new(),
        }
    }
}

pub(crate) struct Sessions {
    settings: SessionSettings,
    /// Names the server in the store, whose readers must not learn a secret in its URL.
    server: String,
    /// The session of the probes, or the shared one.
    own: Arc<Slot>,
    callers: Mutex<Callers>,
}

struct Callers {
    /// By a hash of the owner, with the time of the last request.
    slots: HashMap<String, (Arc<Slot>, Timestamp)>,
    /// How many were added since the last sweep.
    added: usize,
    swept: Timestamp,
}

/// A session for the time of one request.
pub(crate) struct Lease {
    session: Arc<Session>,
    /// `None` if the session is this request's alone.
    slot: Option<Arc<Slot>>,
    /// Whether it has only just been opened, and so cannot have been lost.
    pub(crate) is_new: bool,
}

impl Lease {
    pub(crate) fn channel(&self) -> &Channel {
        &self.session.channel
    }
}

impl Sessions {
    pub(crate) fn new(settings: SessionSettings, url: &Url) -> Self {
        let callers = Callers { slots: HashMap::new(), added: 0, swept: Timestamp::now() };
        Self {
            server: content_hash(&[&settings.vertical, url.as_str()]),
            settings,
            own: Arc::new(Slot::new(None)),
            callers: Mutex::new(callers),
        }
    }

    pub(crate) fn is_per_caller(&self) -> bool {
        self.settings.mode == SessionMode::PerCaller
    }

    pub(crate) async fn lease(
        self: &Arc<Self>,
        link: &Arc<Link>,
        request: &VerticalRequest,
    ) -> Result<Lease, VerticalError> {
        let slot = match (self.settings.mode, &request.owner) {
            (SessionMode::Shared, _) | (_, Some(SessionOwner::Process)) => Some(self.own.clone()),
            (_, owner) => owner.as_ref().map(|owner| self.slot_of(owner, link)),
        };
        let found = match &slot {
            Some(slot) => slot.find(link, request).await,
            None => link.open_session(request).await.map(|session| (Arc::new(session), true)),
        };
        self.sweep_if_due(link);
        let (session, is_new) = found?;
        Self::discard(link.take_spare(), &session);
        Ok(Lease { session, slot, is_new })
    }

    /// Replaces a session that the server has lost.
    pub(crate) async fn renew(
        self: &Arc<Self>,
        link: &Arc<Link>,
        lost: Lease,
        request: &VerticalRequest,
    ) -> Result<Lease, VerticalError> {
        let Some(slot) = &lost.slot else { return self.lease(link, request).await };
        let (session, is_new) = slot.replace(&lost.session, link, request).await?;
        tracing::info!(
            vertical = self.settings.vertical,
            "the server lost a session; it has a new one"
        );
        Ok(Lease { session, is_new, ..lost })
    }

    pub(crate) async fn release(&self, lease: Lease, deadline: Instant) {
        if let Some(slot) = &lease.slot {
            slot.save(&lease.session, self.settings.idle / 10, deadline).await;
        } else if let Some(ending) = lease.session.end() {
            let _goes_on_by_itself = timeout(patience(ENDING_WAIT, deadline), ending).await;
        }
    }

    /// A probe works in the session of its own handshake, since a server may fix its tools for the
    /// life of a session. A shared one stays, and with it what the server remembers for the callers.
    pub(crate) async fn start_probe(&self, link: &Link) {
        let Some(fresh) = link.take_spare() else { return };
        let mut own = self.own.session.lock().await;
        match own.take() {
            Some(shared) if self.settings.mode == SessionMode::Shared => {
                Self::discard(Some(fresh), own.insert(shared));
            }
            earlier => Self::discard(earlier.and_then(Arc::into_inner), own.insert(fresh.into())),
        }
    }

    /// Ends `unneeded`, unless the server gives everyone the same id and would end `kept` with it.
    fn discard(unneeded: Option<Session>, kept: &Session) {
        if let Some(same) = unneeded.filter(|unneeded| unneeded.id() == kept.id()) {
            same.disown();
        }
    }

    fn slot_of(&self, owner: &SessionOwner, link: &Link) -> Arc<Slot> {
        let Callers { slots, added, .. } = &mut *self.callers();
        let (slot, used) = slots.entry(content_hash(owner)).or_insert_with_key(|owner| {
            *added += 1;
            let shelf = self.store_for(link).map(|store| Shelf {
                store: store.clone(),
                server: self.server.clone(),
                owner: owner.clone(),
            });
            (Arc::new(Slot::new(shelf)), Timestamp::now())
        });
        *used = Timestamp::now();
        slot.clone()
    }

    /// An HTTP+SSE session is a connection, which no other process can take over.
    fn store_for(&self, link: &Link) -> Option<&Arc<dyn SessionStore>> {
        self.settings.store.as_ref().filter(|_| link.transport == Transport::Sessions)
    }

    fn callers(&self) -> MutexGuard<'_, Callers> {
        self.callers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// By the wall clock, which instances share and which runs while Lambda freezes one.
fn age(time: Timestamp) -> Duration {
    Timestamp::now().duration_since(time).try_into().unwrap_or_default()
}
