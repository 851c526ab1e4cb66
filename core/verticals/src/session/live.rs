//! One session, as this process knows it.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Method as Verb};
use jiff::Timestamp;
use tokio::task::JoinHandle;

use super::{Cookies, SessionRecord, age};
use crate::http::Channel;

/// Dropping it ends it, unless it is in the store.
pub(crate) struct Session {
    pub(crate) channel: Channel,
    keeper: Mutex<Keeper>,
}

/// Who has to end a session.
enum Keeper {
    Process,
    /// With what the store was last known to hold.
    Store(SessionRecord),
    Nobody,
}

impl Session {
    pub(crate) fn opened(channel: Channel) -> Self {
        Self { channel, keeper: Mutex::new(Keeper::Process) }
    }

    /// `None` if the record's id is none that a server can have given.
    pub(super) fn resumed(channel: &Channel, record: SessionRecord) -> Option<Self> {
        let id = HeaderValue::try_from(&record.id).ok()?;
        let session = Self::opened(channel.clone().within(Some(id), Some(Cookies::default())));
        session.follow(record);
        Some(session)
    }

    /// `None` for HTTP+SSE, whose session is a connection.
    pub(super) fn id(&self) -> Option<&str> {
        self.channel.session_id.as_ref()?.to_str().ok()
    }

    pub(super) fn is_stored(&self) -> bool {
        matches!(*self.keeper(), Keeper::Store(_))
    }

    /// Takes over what another instance has stored of this session since we last looked.
    pub(super) fn follow(&self, record: SessionRecord) {
        let mut keeper = self.keeper();
        let is_news = !matches!(&*keeper, Keeper::Store(known) if known.cookies == record.cookies);
        if let Some(cookies) = self.channel.cookies.as_ref().filter(|_| is_news) {
            cookies.set(&record.cookies);
        }
        *keeper = Keeper::Store(record);
    }

    /// What to store, unless the store has these cookies and a time of use within `slack`.
    pub(super) fn unsaved(&self, slack: Duration) -> Option<SessionRecord> {
        let cookies = self.channel.cookies.as_ref().map(Cookies::get).unwrap_or_default();
        match &*self.keeper() {
            Keeper::Store(known) if known.cookies == cookies && age(known.used) < slack => None,
            Keeper::Nobody => None,
            _ => Some(SessionRecord { id: self.id()?.to_owned(), cookies, used: Timestamp::now() }),
        }
    }

    pub(super) fn mark_saved(&self, record: SessionRecord) {
        *self.keeper() = Keeper::Store(record);
    }

    /// For a session that the server has lost, or that lives on in another value.
    pub(super) fn disown(&self) {
        *self.keeper() = Keeper::Nobody;
    }

    /// Tells the server in the background. A stream ends when it is dropped, and needs no word.
    pub(super) fn end(&self) -> Option<JoinHandle<()>> {
        self.disown();
        self.channel.session_id.as_ref()?;
        self.channel.mention(Verb::DELETE, Bytes::new())
    }

    fn keeper(&self) -> MutexGuard<'_, Keeper> {
        self.keeper.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if matches!(*self.keeper(), Keeper::Process) {
            self.end();
        }
    }
}
