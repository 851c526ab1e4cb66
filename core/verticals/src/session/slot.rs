//! One owner's session: finding it, opening it and agreeing on it with other instances.

use std::{sync::Arc, time::Duration};

use portico_protocol::{VerticalError, VerticalRequest};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout},
};

use super::{Session, SessionKey, SessionRecord, SessionStore, SessionStoreError};
use crate::{http::Link, limits::patience};

/// How long a call waits for the store when it has no session without it,
const STORE_WAIT: Duration = Duration::from_secs(2);
/// and when this process knows one that it can go on with.
const SHORT_STORE_WAIT: Duration = Duration::from_millis(200);

pub(super) struct Slot {
    /// `None` if no other process continues the session.
    shelf: Option<Shelf>,
    /// Held while a session is found or opened, so that an owner's concurrent calls share it.
    pub(super) session: Mutex<Option<Arc<Session>>>,
}

/// An owner's place in the store.
pub(super) struct Shelf {
    pub(super) store: Arc<dyn SessionStore>,
    pub(super) server: String,
    pub(super) owner: String,
}

/// A session, and whether it has only just been opened.
pub(super) type Found = (Arc<Session>, bool);

impl Slot {
    pub(super) fn new(shelf: Option<Shelf>) -> Self {
        Self { shelf, session: Mutex::new(None) }
    }

    /// The store has the last word while it answers. While it does not, calls go on without it.
    pub(super) async fn find(
        &self,
        link: &Link,
        request: &VerticalRequest,
    ) -> Result<Found, VerticalError> {
        let mut held = self.session.lock().await;
        let mut shelf = self.shelf.as_ref();
        if let Some(asked) = shelf {
            let wait = if held.is_some() { SHORT_STORE_WAIT } else { STORE_WAIT };
            match within(wait, request.deadline, asked.get()).await {
                Some(Some(record)) => *held = continued(held.take(), link, record),
                // It was idle, and has been ended.
                Some(None) => drop(held.take_if(|session| session.is_stored())),
                None => shelf = None,
            }
        }
        match &*held {
            Some(session) => Ok((session.clone(), false)),
            None => open(&mut held, shelf, link, request).await,
        }
    }

    /// A session other than `lost`: the one that another call has just opened, or a new one.
    pub(super) async fn replace(
        &self,
        lost: &Arc<Session>,
        link: &Link,
        request: &VerticalRequest,
    ) -> Result<Found, VerticalError> {
        let mut held = self.session.lock().await;
        if let Some(newer) = held.as_ref().filter(|session| !Arc::ptr_eq(session, lost)) {
            return Ok((newer.clone(), true));
        }
        let found = open(&mut held, self.shelf.as_ref(), link, request).await?;
        lost.disown();
        Ok(found)
    }

    /// Stores new cookies, and the time of use once it is `slack` out of date.
    pub(super) async fn save(&self, session: &Session, slack: Duration, deadline: Instant) {
        let Some((shelf, record)) = self.shelf.as_ref().zip(session.unsaved(slack)) else { return };
        if within(SHORT_STORE_WAIT, deadline, shelf.put(&record, &record.id)).await == Some(true) {
            session.mark_saved(record);
        }
    }
}

/// Opens a session in place of `held`. Where another instance was quicker, its session wins.
async fn open(
    held: &mut Option<Arc<Session>>,
    shelf: Option<&Shelf>,
    link: &Link,
    request: &VerticalRequest,
) -> Result<Found, VerticalError> {
    let mut session = Arc::new(link.open_session(request).await?);
    if let Some((shelf, record)) = shelf.zip(session.unsaved(Duration::ZERO)) {
        let replaced = held.as_ref().and_then(|lost| lost.id()).unwrap_or(&record.id);
        let claim = async {
            match shelf.put(&record, replaced).await? {
                true => Ok(Some(record.clone())),
                false => shelf.get().await,
            }
        };
        if let Some(Some(winner)) = within(STORE_WAIT, request.deadline, claim).await {
            session = continued(Some(session.clone()), link, winner).unwrap_or(session);
        }
    }
    Ok((held.insert(session).clone(), true))
}

fn continued(
    known: Option<Arc<Session>>,
    link: &Link,
    record: SessionRecord,
) -> Option<Arc<Session>> {
    let Some(known) = known.filter(|known| known.id() == Some(&record.id)) else {
        return Session::resumed(&link.channel, record).map(Arc::new);
    };
    known.follow(record);
    Some(known)
}

/// `None` if the store fails or is slow.
async fn within<T>(
    most: Duration,
    deadline: Instant,
    step: impl Future<Output = Result<T, SessionStoreError>>,
) -> Option<T> {
    let outcome = timeout(patience(most, deadline), step).await;
    let outcome = outcome.unwrap_or_else(|_| Err("the store is slow to answer".into()));
    outcome.inspect_err(|error| tracing::warn!(%error, "a session goes on without the store")).ok()
}

impl Shelf {
    async fn key(&self) -> Result<SessionKey, SessionStoreError> {
        let owner = self.store.pseudonym(&self.owner).await?;
        Ok(SessionKey { server: self.server.clone(), owner })
    }

    async fn get(&self) -> Result<Option<SessionRecord>, SessionStoreError> {
        let key = self.key().await?;
        self.store.get(&key).await
    }

    async fn put(&self, record: &SessionRecord, replaced: &str) -> Result<bool, SessionStoreError> {
        let key = self.key().await?;
        self.store.put(&key, record, replaced).await
    }
}
