//! A vertical at a URL.
//!
//! `link` shakes hands, `channel` carries one request, and `retry` decides whether it goes out
//! again. A write goes out once, so its session is checked before it is sent, not after.

mod bearer;
mod body;
mod channel;
mod evidence;
mod link;
mod pool;
mod response;
mod retry;
mod settings;
mod sigv4;
mod sse;

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwapOption;
use async_trait::async_trait;
use portico_protocol::{
    Era, Payload, Server, Vertical, VerticalError, VerticalFailure, VerticalRequest,
};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout, timeout_at},
};

pub(crate) use self::{
    channel::Channel,
    link::{Link, Transport},
};
use self::{
    pool::Pool,
    retry::{Delivery, Setback},
};
pub use self::{
    settings::{HttpSettings, SettingsError},
    sigv4::SigV4,
};
use crate::{
    dialect,
    limits::patience,
    session::{Lease, Sessions},
};

/// How long a refusal is held back to see whether the server has changed.
const RELINK_WAIT: Duration = Duration::from_secs(5);

/// A server at a URL. It is first contacted when it is first needed.
pub struct HttpVertical {
    opening: Channel,
    link: ArcSwapOption<Link>,
    /// Held while a link is made, so that concurrent calls share one handshake.
    linking: Mutex<()>,
    sessions: Arc<Sessions>,
}

impl HttpVertical {
    pub fn new(settings: HttpSettings) -> Result<Self, SettingsError> {
        let uri = settings::request_uri(&settings.url).ok_or(SettingsError::Url)?;
        let pool = Pool::new(&settings, &uri)?;
        Ok(Self {
            opening: Channel::new(pool, uri, settings.common_headers()?, settings.limits),
            link: ArcSwapOption::empty(),
            linking: Mutex::new(()),
            sessions: Arc::new(Sessions::new(settings.sessions, &settings.url)),
        })
    }

    /// A link other than `stale`: the one that another call has just made, or a new one.
    async fn relink(
        &self,
        stale: Option<&Arc<Link>>,
        cause: &VerticalRequest,
    ) -> Result<Arc<Link>, VerticalError> {
        let _turn = self.linking.lock().await;
        let is_fresh = |link: &Arc<Link>| stale.is_none_or(|stale| !Arc::ptr_eq(link, stale));
        if let Some(link) = self.link.load_full().filter(is_fresh) {
            return Ok(link);
        }
        let link = Arc::new(Box::pin(Link::new(&self.opening, cause)).await?);
        self.link.store(Some(link.clone()));
        Ok(link)
    }

    /// Shakes hands again after a refusal, which it explains if the outcome is a different one.
    async fn reconsider(
        &self,
        link: &Arc<Link>,
        error: VerticalError,
        cause: &VerticalRequest,
    ) -> Setback {
        let wait = patience(RELINK_WAIT, cause.deadline);
        let is_twin_of = |modern: &Arc<Link>| modern.twin().is_some_and(|it| Arc::ptr_eq(it, link));
        let stale = self.link.load_full().filter(is_twin_of).unwrap_or_else(|| link.clone());
        match timeout(wait, self.relink(Some(&stale), cause)).await {
            Ok(Ok(fresh)) if !fresh.is_like(link) => Setback::Outdated(error),
            _ => Setback::Failed(error),
        }
    }

    async fn describe_once(&self, cause: &VerticalRequest) -> Result<Server, Setback> {
        let _turn = self.linking.lock().await;
        match (Link::new(&self.opening, cause).await, self.link.load_full()) {
            (Ok(link), _) => {
                self.sessions.start_probe(&link).await;
                let server = link.server.clone();
                self.link.store(Some(Arc::new(link)));
                Ok(server)
            }
            // Some servers allow one session only. If it is dead too, the next request finds out.
            (Err(_), Some(link)) if link.has_sessions() && !self.sessions.is_per_caller() => {
                Ok(link.server.clone())
            }
            (Err(error), _) => Err(error.into()),
        }
    }

    async fn attempt(&self, delivery: &Delivery<'_>) -> Result<Payload, Setback> {
        let request = delivery.request;
        let link = match self.link.load_full() {
            Some(link) => link,
            None => self.relink(None, request).await?,
        };
        let link = match request.host_era == Era::Legacy && self.sessions.is_per_caller() {
            true => link.for_legacy_host(&self.opening, request).await?,
            false => link,
        };
        if link.has_sessions() {
            return Box::pin(self.attempt_in_session(&link, delivery)).await;
        }
        let exchange = delivery.send(&link.channel).await?;
        match (evidence::questions_the_link(&link, &exchange), exchange.outcome) {
            (true, Err(error)) => Err(self.reconsider(&link, error, request).await),
            (_, outcome) => Ok(outcome?),
        }
    }

    async fn attempt_in_session(
        &self,
        link: &Arc<Link>,
        delivery: &Delivery<'_>,
    ) -> Result<Payload, Setback> {
        let request = delivery.request;
        let mut lease =
            self.opened(link, self.sessions.lease(link, request).await, request).await?;
        let is_checked_first =
            !lease.is_new && (!request.repeatable || link.transport == Transport::EventStream);
        if is_checked_first && evidence::is_lost(link, lease.channel(), request).await {
            lease = self.renew(link, lease, request).await?;
        }
        let exchange = delivery.send(lease.channel()).await?;
        let is_in_doubt = !lease.is_new && !is_checked_first && evidence::is_refusal(&exchange);
        match exchange.outcome {
            Err(error)
                if is_in_doubt && evidence::is_lost(link, lease.channel(), request).await =>
            {
                self.renew(link, lease, request).await?;
                Err(Setback::Outdated(error))
            }
            outcome => {
                self.sessions.release(lease, request.deadline).await;
                Ok(outcome?)
            }
        }
    }

    async fn renew(
        &self,
        link: &Arc<Link>,
        lost: Lease,
        cause: &VerticalRequest,
    ) -> Result<Lease, Setback> {
        self.opened(link, self.sessions.renew(link, lost, cause).await, cause).await
    }

    /// A server that opens no session may have become one that has none.
    async fn opened(
        &self,
        link: &Arc<Link>,
        lease: Result<Lease, VerticalError>,
        cause: &VerticalRequest,
    ) -> Result<Lease, Setback> {
        let error = match lease {
            Ok(lease) => return Ok(lease),
            Err(error) => error,
        };
        Err(match self.reconsider(link, error, cause).await {
            Setback::Failed(VerticalError::Status(400 | 409)) => VerticalError::Unreachable(
                "it refuses to open another session; if it allows only one, set sessions = \"shared\""
                    .to_owned(),
            )
            .into(),
            setback => setback,
        })
    }
}

#[async_trait]
impl Vertical for HttpVertical {
    async fn describe(&self, deadline: Instant) -> Result<Server, VerticalError> {
        let request = dialect::discover(deadline);
        let outcome = Delivery::new(&request).run(|| self.describe_once(&request)).await;
        outcome.map_err(|failure| failure.error)
    }

    async fn request(&self, request: VerticalRequest) -> Result<Payload, VerticalFailure> {
        let delivery = Delivery::new(&request);
        delivery.run(|| self.attempt(&delivery)).await
    }

    async fn tidy(&self, deadline: Instant) {
        let link = self.link.load_full().map(|link| link.twin().cloned().unwrap_or(link));
        if let Some(link) = link.filter(|link| link.has_sessions()) {
            let _goes_on_next_time = timeout_at(deadline, self.sessions.tidy(&link)).await;
        }
    }
}
