//! The handshake: finding a server's era and transport, and opening sessions with it.

use std::{
    pin::pin,
    sync::{Arc, Mutex, PoisonError, atomic::AtomicBool},
    time::Duration,
};

use futures_util::FutureExt;
use http::Method as Verb;
use portico_protocol::{Method, Object, Server, VerticalError, VerticalRequest};
use tokio::{sync::OnceCell, time::timeout};

use super::{
    Channel,
    response::{is_about_access_or_load, is_about_load},
    sse,
};
use crate::{
    dialect::{self, Dialect, Greeting},
    limits::patience,
    session::{Cookies, Session},
};

/// How long a server may be silent about `server/discover` before it is sent `initialize` too.
const DISCOVERY_WAIT: Duration = Duration::from_secs(1);
/// How long a server that has answered one handshake may take to show that it has another.
const SECOND_HANDSHAKE_WAIT: Duration = Duration::from_secs(5);

/// A finished handshake.
pub(crate) struct Link {
    /// In no session.
    pub(crate) channel: Channel,
    pub(crate) transport: Transport,
    pub(super) server: Server,
    /// Whether the server is known to leave `ping` unanswered in a session that works.
    pub(super) ignores_ping: AtomicBool,
    /// The session that the handshake opened, until someone takes it.
    spare: Mutex<Option<Session>>,
    /// For a modern server, once it is known: the link to its legacy side, if that has sessions.
    twin: OnceCell<Option<Arc<Link>>>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Transport {
    /// Streamable HTTP without session ids, in either era.
    Stateless,
    /// Streamable HTTP with session ids.
    Sessions,
    /// HTTP+SSE.
    EventStream,
}

impl Link {
    /// Fronts refuse or drop `server/discover` in every way there is, so `initialize` decides
    /// wherever the discovery does not succeed.
    pub(super) async fn new(
        opening: &Channel,
        cause: &VerticalRequest,
    ) -> Result<Self, VerticalError> {
        let mut modern = pin!(discover(opening, cause).fuse());
        let mut legacy = pin!(Self::legacy(opening, cause));
        let discovery = match timeout(patience(DISCOVERY_WAIT, cause.deadline), &mut modern).await {
            Ok(discovery) => discovery,
            Err(_) => tokio::select! {
                biased;
                discovery = &mut modern => discovery,
                link = &mut legacy => return match link {
                    Ok(link) => Ok(link),
                    Err(refusal) => modern.await?.ok_or(refusal),
                },
            },
        };
        match discovery {
            Ok(Some(link)) => Ok(link),
            Ok(None) => legacy.await,
            Err(error @ VerticalError::Unreachable(_)) => Err(error),
            // If that fails too, it may be a modern server behind a door that is closed.
            Err(error) => legacy.await.or(Err(error)),
        }
    }

    async fn legacy(opening: &Channel, cause: &VerticalRequest) -> Result<Self, VerticalError> {
        let refusal = match initialize(for_a_session(opening, cause), cause).await {
            Ok((session, server)) => return Ok(Self::streamable(session, server)),
            Err(error) if may_have_only_sse(&error) => error,
            Err(error) => return Err(error),
        };
        let wait = patience(SECOND_HANDSHAKE_WAIT, cause.deadline);
        let channel = match timeout(wait, sse::connect(for_a_session(opening, cause))).await {
            Ok(Ok(channel)) => channel,
            Ok(Err(error)) if sse::is_misdirected(&error) => return Err(error),
            _ => return Err(refusal),
        };
        let (session, server) = initialize(channel, cause).await?;
        Ok(Self::of(opening.clone(), Transport::EventStream, server, Some(session)))
    }

    fn streamable(session: Session, server: Server) -> Self {
        let channel = session.channel.clone().within(None, None).on_behalf_of(None);
        match session.channel.session_id {
            Some(_) => Self::of(channel, Transport::Sessions, server, Some(session)),
            None => Self::of(channel, Transport::Stateless, server, None),
        }
    }

    fn of(channel: Channel, transport: Transport, server: Server, spare: Option<Session>) -> Self {
        Self {
            channel,
            transport,
            server,
            ignores_ping: false.into(),
            spare: Mutex::new(spare),
            twin: OnceCell::new(),
        }
    }

    /// The link for a legacy host's request.
    ///
    /// A server of both eras, as the Python SDK makes by default, has sessions only in the legacy
    /// one, and its discovery does not say so. The host would get one if it called directly.
    pub(super) async fn for_legacy_host(
        self: Arc<Self>,
        opening: &Channel,
        cause: &VerticalRequest,
    ) -> Result<Arc<Self>, VerticalError> {
        if self.channel.dialect != Dialect::Modern {
            return Ok(self);
        }
        let find = async || {
            let wait = patience(SECOND_HANDSHAKE_WAIT, cause.deadline);
            match timeout(wait, Box::pin(initialize(for_a_session(opening, cause), cause))).await {
                Ok(Ok((session, server))) if session.channel.session_id.is_some() => {
                    Ok(Some(Arc::new(Self::streamable(session, server))))
                }
                Ok(Err(error @ VerticalError::Status(status))) if is_about_load(status) => {
                    Err(error)
                }
                Ok(Err(error @ VerticalError::Unreachable(_))) if !dialect::is_refusal(&error) => {
                    Err(error)
                }
                _ => Ok(None),
            }
        };
        Ok(self.twin.get_or_try_init(find).await?.clone().unwrap_or_else(|| self.clone()))
    }

    pub(super) fn twin(&self) -> Option<&Arc<Self>> {
        self.twin.get()?.as_ref()
    }

    pub(super) fn has_sessions(&self) -> bool {
        self.transport != Transport::Stateless
    }

    pub(crate) fn take_spare(&self) -> Option<Session> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub(crate) async fn open_session(
        &self,
        cause: &VerticalRequest,
    ) -> Result<Session, VerticalError> {
        if let Some(session) = self.take_spare() {
            return Ok(session);
        }
        let mut channel = for_a_session(&self.channel, cause);
        if self.transport == Transport::EventStream {
            channel = sse::connect(channel).await?;
        }
        Ok(initialize(channel, cause).await?.0)
    }

    /// Whether a request would look the same on both.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.channel, &other.channel);
        self.transport == other.transport
            && ours.uri == theirs.uri
            && ours.dialect == theirs.dialect
    }
}

/// `None` if the server itself answers, and not as a modern one does.
async fn discover(
    opening: &Channel,
    cause: &VerticalRequest,
) -> Result<Option<Link>, VerticalError> {
    let channel = opening.speaking(Dialect::Modern);
    let request = dialect::errand(Method::Discover, Object::new(), cause);
    let mut discovery = channel.exchange(&request).await?;
    // A moment of overload, or one old instance in a rolling upgrade, must not decide the era.
    if is_about_load(discovery.status)
        || discovery.outcome.as_ref().is_err_and(dialect::suggests_modern)
    {
        discovery = channel.exchange(&request).await?;
    }
    if is_about_access_or_load(discovery.status) {
        return Err(VerticalError::Status(discovery.status));
    }
    let greeting = discovery.outcome.ok().and_then(Greeting::from_discover);
    Ok(greeting
        .map(|it| Link::of(channel.at(discovery.uri), Transport::Stateless, it.server, None)))
}

fn for_a_session(channel: &Channel, cause: &VerticalRequest) -> Channel {
    channel
        .speaking(Dialect::Legacy(None))
        .within(None, Some(Cookies::default()))
        .on_behalf_of(cause.user.clone())
}

async fn initialize(
    channel: Channel,
    cause: &VerticalRequest,
) -> Result<(Session, Server), VerticalError> {
    let opened = channel.exchange(&dialect::initialize(cause)).await?;
    let Greeting { dialect, server } = Greeting::from_initialize(opened.outcome)?;
    let mut channel = channel.speaking(dialect).at(opened.uri);
    channel.session_id = opened.session_id.filter(|id| !id.is_empty() && channel.stream.is_none());
    let session = Session::opened(channel);
    session.channel.tell(Verb::POST, dialect::INITIALIZED.into()).await?;
    Ok((session, server))
}

fn may_have_only_sse(refusal: &VerticalError) -> bool {
    match refusal {
        VerticalError::Status(status) => *status != 401 && !is_about_load(*status),
        VerticalError::Garbled(_) => true,
        _ => false,
    }
}
