use http::{HeaderMap, HeaderName};
use tokio::time::Instant;

use crate::View;
use portico_protocol::{Access, User, headers::SESSION_ID};

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Transport {
    /// One POST a message, with headers that must agree with the body.
    Http,
    /// A channel that stays open and can carry list-changed notices: stdio, or HTTP+SSE.
    #[default]
    Stream,
}

/// What the transport knows about a message besides its bytes.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub transport: Transport,
    /// Read, and never passed on to a vertical.
    pub headers: HeaderMap,
    /// One is made for each call if there is none.
    pub request_id: Option<String>,
    /// Each scope that the request names, in its path, a header or the query. They must agree.
    pub scopes: Vec<String>,
    pub view: View,
    pub access: Access,
    pub user: Option<User>,
    /// Why the transport has turned the request away. Its calls are only recorded.
    pub turned_away: Option<String>,
    /// The URL of the protected-resource metadata; set only where OAuth is configured.
    pub resource_metadata: Option<String>,
    /// The URL that the host was given.
    pub connector_url: Option<String>,
    /// When the reply must be on its way, if sooner than the limits have it.
    pub deadline: Option<Instant>,
}

impl Context {
    /// For a connection that is a session in itself. Nobody may be able to guess its `id`.
    pub fn in_session(mut self, id: &str) -> Self {
        self.headers.extend(id.parse().ok().map(|id| (HeaderName::from_static(SESSION_ID), id)));
        self
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().unwrap_or_default().trim())
    }
}
