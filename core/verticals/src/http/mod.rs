//! A vertical behind Streamable HTTP: finding its era, keeping its session, trying again.

mod body;
mod channel;
mod pool;
mod settings;
mod sigv4;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use arc_swap::ArcSwapOption;
use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};
use bytes::Bytes;
use http::Method as Verb;
use portico_protocol::{Method, RpcError, Server, Vertical, VerticalError, VerticalRequest, code};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, timeout_at},
};

use self::{
    channel::{Channel, Exchange},
    pool::Pool,
};
pub use self::{
    settings::{HttpSettings, SettingsError},
    sigv4::SigV4,
};
use crate::{
    dialect::{self, Dialect, Greeting},
    incoming::Answer,
};

const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_factor(3.0)
    .with_max_times(2)
    .with_jitter();

/// A server at a URL. It is first contacted when it is first needed.
pub struct HttpVertical {
    opening: Channel,
    link: ArcSwapOption<Link>,
    /// Held while a link is made, so that concurrent calls share one handshake.
    linking: Mutex<()>,
    last_id: AtomicU64,
}

/// A finished handshake.
struct Link {
    channel: Channel,
    server: Server,
    /// Whether the server holds a session for this link alone, which we should end.
    owns_session: AtomicBool,
}

impl Link {
    fn new(channel: Channel, server: Server) -> Self {
        Self { owns_session: channel.has_session().into(), channel, server }
    }

    fn disown_session(&self) {
        self.owns_session.store(false, Ordering::Relaxed);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if *self.owns_session.get_mut() {
            self.channel.mention(Verb::DELETE, Bytes::new());
        }
    }
}

impl HttpVertical {
    pub fn new(settings: HttpSettings) -> Result<Self, SettingsError> {
        let uri = settings::request_uri(&settings.url).ok_or(SettingsError::Url)?;
        let pool = Pool::new(&settings, &uri)?;
        Ok(Self {
            opening: Channel::new(pool, uri, settings.common_headers()?, settings.limits),
            link: ArcSwapOption::empty(),
            linking: Mutex::new(()),
            last_id: AtomicU64::new(0),
        })
    }

    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    async fn handshake(&self, deadline: Instant) -> Result<Link, VerticalError> {
        let modern = self.opening.speaking(Dialect::Modern);
        let discover = dialect::discover(deadline);
        let mut discovery = modern.exchange(self.next_id(), &discover).await?;
        // In a rolling upgrade, one instance may refuse the revision that the next one speaks.
        if discovery.outcome.as_ref().is_err_and(dialect::suggests_modern) {
            discovery = modern.exchange(self.next_id(), &discover).await?;
        }
        if is_from_the_doorway(discovery.status) {
            return Err(VerticalError::Status(discovery.status));
        }
        // Legacy servers refuse in too many ways to tell apart, so any other answer means legacy.
        if let Some(greeting) = discovery.outcome.ok().and_then(Greeting::from_discover) {
            let channel = modern.settled(discovery.uri, None);
            return Ok(Link::new(channel, greeting.server));
        }
        let opened = self.opening.exchange(self.next_id(), &dialect::initialize(deadline)).await?;
        let Greeting { dialect, server } = Greeting::from_initialize(opened.outcome)?;
        let channel = self.opening.speaking(dialect).settled(opened.uri, opened.session);
        let link = Link::new(channel, server);
        link.channel.tell(Verb::POST, dialect::INITIALIZED.into()).await?;
        Ok(link)
    }

    /// A link other than `stale`: the one that another call has just made, or a new one.
    async fn relink(
        &self,
        stale: Option<&Arc<Link>>,
        deadline: Instant,
    ) -> Result<Arc<Link>, VerticalError> {
        let _turn = self.linking.lock().await;
        let is_fresh = |link: &Arc<Link>| stale.is_none_or(|stale| !Arc::ptr_eq(link, stale));
        if let Some(link) = self.link.load_full().filter(is_fresh) {
            return Ok(link);
        }
        self.link.store(None);
        let link = Arc::new(self.handshake(deadline).await?);
        self.link.store(Some(link.clone()));
        Ok(link)
    }

    async fn describe_once(&self, deadline: Instant) -> Result<Server, VerticalError> {
        let Some(current) = self.link.load_full() else {
            return Ok(self.relink(None, deadline).await?.server.clone());
        };
        match self.handshake(deadline).await {
            // Calls keep their session, and with it whatever the server remembers for them.
            Ok(new) if new.channel.has_session() && current.channel.has_session() => {
                if new.channel.is_like(&current.channel) {
                    new.disown_session();
                }
                Ok(new.server.clone())
            }
            Ok(new) => {
                let server = new.server.clone();
                self.link.store(Some(Arc::new(new)));
                Ok(server)
            }
            // Some servers allow one session only. If it is dead too, the next request finds out.
            Err(_) if current.channel.has_session() => Ok(current.server.clone()),
            Err(error) => Err(error),
        }
    }

    async fn request_once(&self, request: &VerticalRequest) -> Answer {
        let link = match self.link.load_full() {
            Some(link) => link,
            None => Box::pin(self.relink(None, request.deadline)).await?,
        };
        let exchange = self.send(&link.channel, request).await?;
        if !shows_stale_link(&link.channel, &exchange) {
            return exchange.outcome;
        }
        link.disown_session();
        let fresh = Box::pin(self.relink(Some(&link), request.deadline)).await?;
        if !fresh.channel.has_session() && fresh.channel.is_like(&link.channel) {
            return exchange.outcome;
        }
        Box::pin(self.send(&fresh.channel, request)).await?.outcome
    }

    async fn send(
        &self,
        channel: &Channel,
        request: &VerticalRequest,
    ) -> Result<Exchange, VerticalError> {
        let id = self.next_id();
        let unanswered = Unanswered { channel, id };
        let exchange = channel.exchange(id, request).await;
        std::mem::forget(unanswered);
        exchange
    }
}

#[async_trait]
impl Vertical for HttpVertical {
    async fn describe(&self, deadline: Instant) -> Result<Server, VerticalError> {
        with_retries(deadline, is_transient, || self.describe_once(deadline)).await
    }

    async fn request(&self, request: VerticalRequest) -> Answer {
        let may_retry = |error: &VerticalError| match error {
            VerticalError::Unreachable(_) => true,
            // An overloaded server is not helped by more calls, and the model can ask again.
            VerticalError::Status(_) if request.method == Method::CallTool => false,
            _ => request.repeatable && is_transient(error),
        };
        with_retries(request.deadline, may_retry, || self.request_once(&request)).await
    }
}

/// Tells a legacy server when we stop waiting: in a session, a closed connection cancels nothing.
struct Unanswered<'a> {
    channel: &'a Channel,
    id: u64,
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if self.channel.has_session() {
            self.channel.mention(Verb::POST, dialect::cancellation(self.id).into());
        }
    }
}

async fn with_retries<T, F: Future<Output = Result<T, VerticalError>>>(
    deadline: Instant,
    may_retry: impl Fn(&VerticalError) -> bool,
    attempt: impl Fn() -> F,
) -> Result<T, VerticalError> {
    let mut delays = None;
    loop {
        let error = match timeout_at(deadline, attempt()).await {
            Ok(Err(error)) if may_retry(&error) => error,
            outcome => return outcome.unwrap_or(Err(VerticalError::Timeout)),
        };
        match delays.get_or_insert_with(|| BACKOFF.build()).next() {
            // An attempt with no time left would only turn the real cause into a timeout.
            Some(delay) if Instant::now() + 2 * delay < deadline => sleep(delay).await,
            _ => return Err(error),
        }
    }
}

fn is_transient(error: &VerticalError) -> bool {
    use VerticalError::{Interrupted, Status, Unreachable};
    matches!(error, Unreachable(_) | Interrupted(_) | Status(502..=504))
}

/// Whether a status speaks of access or load, and so says nothing of the era or the request.
fn is_from_the_doorway(status: u16) -> bool {
    matches!(status, 401 | 403 | 429 | 502..=504)
}

/// Whether the server turned the request away unrun, as it does when its session or era has changed.
///
/// The specification has 404 for a lost session, but servers that follow the SDK's example send 400.
fn shows_stale_link(channel: &Channel, exchange: &Exchange) -> bool {
    const ABOUT_THE_REQUEST: [i64; 4] = [
        code::METHOD_NOT_FOUND,
        code::INVALID_PARAMS,
        code::HEADER_MISMATCH,
        code::MISSING_CAPABILITY,
    ];
    let is_about_the_request = match &exchange.outcome {
        Err(VerticalError::Rpc(_)) if exchange.status == 404 && channel.has_session() => false,
        Err(VerticalError::Rpc(error)) => {
            may_have_run(error)
                || (channel.dialect == Dialect::Modern && ABOUT_THE_REQUEST.contains(&error.code))
        }
        _ => false,
    };
    matches!(exchange.status, 400 | 404) && !is_about_the_request
}

/// Some servers give every error the status 400, also that of a tool which has run.
fn may_have_run(error: &RpcError) -> bool {
    const TURNED_AWAY: [i64; 6] = [
        code::PARSE_ERROR,
        code::INVALID_REQUEST,
        code::METHOD_NOT_FOUND,
        code::INVALID_PARAMS,
        code::HEADER_MISMATCH,
        code::UNSUPPORTED_VERSION,
    ];
    let message = error.message.to_lowercase();
    !TURNED_AWAY.contains(&error.code)
        && !["session", "initializ", "protocol version"].iter().any(|word| message.contains(word))
}
