use std::sync::Arc;

use async_trait::async_trait;
use serde::Serialize;
use tokio::time::Instant;

use crate::{Era, Method, Object, Payload, RpcError, Server, User, headers::MirroredParam};

/// A team's MCP server, wherever it runs. Implementations hide its era, sessions and transport.
#[async_trait]
pub trait Vertical: Send + Sync {
    /// Asks the server afresh who it is and what it can do.
    async fn describe(&self, deadline: Instant) -> Result<Server, VerticalError>;

    /// Sends one request and returns its `result`, unchanged.
    async fn request(&self, request: VerticalRequest) -> Result<Payload, VerticalFailure>;

    /// Ends the sessions that nobody needs any more. A refresh calls it when it is done.
    async fn tidy(&self, _deadline: Instant) {}
}

/// A request in the vertical's own names and URIs. It carries none of the caller's credentials.
#[derive(Debug)]
pub struct VerticalRequest {
    pub method: Method,
    /// Its `_meta` holds none of the keys that belong to one hop; the vertical's client adds its own.
    pub params: Object,
    /// Retries included.
    pub deadline: Instant,
    /// Whether running it twice does no harm.
    pub repeatable: bool,
    /// Whose session it runs in, if the server has sessions. `None` gets one to itself.
    pub owner: Option<SessionOwner>,
    /// The era of the host that it comes from.
    pub host_era: Era,
    /// Who is signed in.
    pub user: Option<Arc<User>>,
    /// The input capabilities (elicitation, sampling, roots) of a modern host, for a modern server.
    pub input_capabilities: Object,
    pub mirrored_params: Vec<MirroredParam>,
    /// Sent as `x-request-id`.
    pub request_id: Option<String>,
    /// Sent as the W3C `traceparent` header.
    pub traceparent: Option<String>,
}

impl VerticalRequest {
    /// A request of the proxy's own, on behalf of no host.
    pub fn new(method: Method, params: Object, deadline: Instant) -> Self {
        Self {
            method,
            params,
            deadline,
            repeatable: method != Method::CallTool,
            owner: None,
            host_era: Era::Modern,
            user: None,
            input_capabilities: Object::new(),
            mirrored_params: Vec::new(),
            request_id: None,
            traceparent: None,
        }
    }
}

/// Whose state a server may keep in one session. Equal ids of different kinds are different owners.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionOwner {
    /// The subject of a verified token.
    Subject(String),
    /// A user whom the host names.
    User(String),
    /// A conversation that the host names.
    Conversation(String),
    /// The host's own MCP session with the proxy.
    HostSession(String),
    /// This process, as when it probes. No other process continues its session.
    Process,
}

/// Why a request has no result, and what became of it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{error}")]
pub struct VerticalFailure {
    pub error: VerticalError,
    pub effect: Effect,
}

/// What is known of a request that failed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Effect {
    /// It never left the proxy.
    NotRun,
    /// It was sent. No status or message proves that the server did not act on it first.
    MayHaveRun,
}

impl From<VerticalError> for VerticalFailure {
    fn from(error: VerticalError) -> Self {
        let effect = match error {
            VerticalError::Unreachable(_) => Effect::NotRun,
            _ => Effect::MayHaveRun,
        };
        Self { error, effect }
    }
}

/// Why a vertical gave no result. Each text completes "The vertical …" and holds no address,
/// credential or body; hosts are shown no more than the variant.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum VerticalError {
    #[error("answered with an error: {0}")]
    Rpc(RpcError),
    /// The request surely did not run.
    #[error("cannot be reached: {0}")]
    Unreachable(String),
    #[error("did not answer before its timeout")]
    Timeout,
    #[error("answered with HTTP {0}")]
    Status(u16),
    #[error("broke off its reply: {0}")]
    Interrupted(String),
    #[error("sent a reply that is not MCP: {0}")]
    Garbled(String),
    #[error("sent a reply larger than the limit of {limit} bytes")]
    TooLarge { limit: usize },
}
