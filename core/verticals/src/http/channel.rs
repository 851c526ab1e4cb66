//! One request and its reply, within an agreed dialect and session.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method as Verb, Response, Uri, header};
use hyper::body::Incoming as Body;
use portico_protocol::{User, VerticalError, VerticalRequest, headers};
use serde_json::Value;
use tokio::task::JoinHandle;

use super::{
    body::LimitedBody,
    pool::Pool,
    response::{MAX_ERROR_BYTES, is_event_stream, read_json, refusal},
    sse::EventStream,
};
use crate::{
    ReplyLimits,
    dialect::{self, Dialect},
    incoming::{Answer, garbled},
    session::Cookies,
};

const VERSION: HeaderName = HeaderName::from_static(headers::PROTOCOL_VERSION);
const SESSION: HeaderName = HeaderName::from_static(headers::SESSION_ID);
const METHOD: HeaderName = HeaderName::from_static(headers::METHOD);
const NAME: HeaderName = HeaderName::from_static(headers::NAME);
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
const LAST_EVENT: HeaderName = HeaderName::from_static("last-event-id");

const COURTESY_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Channel {
    origin: Arc<Origin>,
    pub(super) uri: Uri,
    pub(super) dialect: Dialect,
    pub(crate) session_id: Option<HeaderValue>,
    /// Only a session has any: elsewhere, one caller's would be sent for the next.
    pub(crate) cookies: Option<Cookies>,
    /// Where the responses arrive, with HTTP+SSE.
    pub(super) stream: Option<Arc<EventStream>>,
    /// Whom a signed token names. A server may tie a session to that, for notifications too.
    user: Option<Arc<User>>,
}

/// What all channels to one server share.
struct Origin {
    pool: Pool,
    headers: HeaderMap,
    limits: ReplyLimits,
    next_id: AtomicU32,
}

/// What came back for one request.
pub(super) struct Exchange {
    pub(super) status: u16,
    pub(super) outcome: Answer,
    /// Where the request ended up.
    pub(super) uri: Uri,
    pub(super) session_id: Option<HeaderValue>,
}

impl Channel {
    /// The channel for `initialize`, from which the others derive.
    pub(super) fn new(pool: Pool, uri: Uri, headers: HeaderMap, limits: ReplyLimits) -> Self {
        // Instances that continue one session must not use the same ids in it.
        let next_id = AtomicU32::new(getrandom::u32().unwrap_or_default());
        Self {
            origin: Arc::new(Origin { pool, headers, limits, next_id }),
            uri,
            dialect: Dialect::Legacy(None),
            session_id: None,
            cookies: None,
            stream: None,
            user: None,
        }
    }

    pub(super) fn limits(&self) -> ReplyLimits {
        self.origin.limits
    }

    pub(super) fn speaking(&self, dialect: Dialect) -> Self {
        Self { dialect, ..self.clone() }
    }

    /// Keeps to a handshake's final address, which saves each call a redirect.
    pub(super) fn at(self, uri: Uri) -> Self {
        Self { uri, ..self }
    }

    pub(crate) fn within(self, session_id: Option<HeaderValue>, cookies: Option<Cookies>) -> Self {
        Self { session_id, cookies, ..self }
    }

    pub(super) fn on_behalf_of(self, user: Option<Arc<User>>) -> Self {
        Self { user, ..self }
    }

    pub(super) async fn exchange(
        &self,
        request: &VerticalRequest,
    ) -> Result<Exchange, VerticalError> {
        // Some servers read an id as a signed 32-bit integer, and some take 0 for none.
        let id = u64::from(self.origin.next_id.fetch_add(1, Ordering::Relaxed) % (1 << 30)) + 1;
        let own =
            (self.user != request.user).then(|| self.clone().on_behalf_of(request.user.clone()));
        let channel = own.as_ref().unwrap_or(self);
        let unanswered = Unanswered { channel, id };
        let exchange = channel.post(id, request).await;
        std::mem::forget(unanswered);
        exchange
    }

    async fn post(&self, id: u64, request: &VerticalRequest) -> Result<Exchange, VerticalError> {
        let limits = self.limits().for_method(request.method);
        let expected = self.stream.as_ref().map(|it| it.expect(id, limits)).transpose()?;
        let (mut uri, body) = (self.uri.clone(), self.dialect.encode(id, request).into());
        let headers = || self.headers_for(request);
        let response = self.send(Verb::POST, &mut uri, headers, body, request.repeatable).await?;
        let (status, session_id) = (response.status(), response.headers().get(SESSION).cloned());
        let outcome = if !status.is_success() {
            Err(Box::pin(refusal(response, id, limits)).await)
        } else if let Some(expected) = expected {
            LimitedBody::new(response.into_body(), MAX_ERROR_BYTES).finish();
            expected.answer().await
        } else if !is_event_stream(&response) {
            read_json(response, id, limits).await
        } else if session_id.is_some() && self.dialect == Dialect::Legacy(None) {
            let opened = Self { uri: uri.clone(), session_id: session_id.clone(), ..self.clone() };
            Box::pin(opened.read_streams(response, id, limits)).await
        } else {
            Box::pin(self.read_streams(response, id, limits)).await
        };
        Ok(Exchange { status: status.as_u16(), outcome, uri, session_id })
    }

    /// Asks for an event stream, and says where it was found.
    pub(super) async fn listen(
        &self,
        last_event: Option<HeaderValue>,
    ) -> Result<(Response<Body>, Uri), VerticalError> {
        let (mut uri, mut headers) = (self.uri.clone(), self.headers());
        headers.remove(header::CONTENT_TYPE);
        headers.insert(header::ACCEPT, HeaderValue::from_static("text/event-stream"));
        headers.extend(last_event.map(|id| (LAST_EVENT, id)));
        match self.send(Verb::GET, &mut uri, || headers.clone(), Bytes::new(), true).await? {
            refused if !refused.status().is_success() => {
                Err(VerticalError::Status(refused.status().as_u16()))
            }
            events if is_event_stream(&events) => Ok((events, uri)),
            _ => Err(garbled("it is not an event stream")),
        }
    }

    /// Sends what gets no JSON-RPC response. Whether the server liked it shows in the next request.
    pub(super) async fn tell(&self, verb: Verb, body: Bytes) -> Result<(), VerticalError> {
        let response =
            self.send(verb, &mut self.uri.clone(), || self.headers(), body, true).await?;
        LimitedBody::new(response.into_body(), MAX_ERROR_BYTES).finish();
        Ok(())
    }

    /// Sends in the background what only helps the server to tidy up.
    pub(crate) fn mention(&self, verb: Verb, body: Bytes) -> Option<JoinHandle<()>> {
        let channel = self.clone();
        Some(tokio::runtime::Handle::try_current().ok()?.spawn(async move {
            let _ = tokio::time::timeout(COURTESY_TIMEOUT, channel.tell(verb, body)).await;
        }))
    }

    async fn send(
        &self,
        verb: Verb,
        uri: &mut Uri,
        headers: impl Fn() -> HeaderMap,
        body: Bytes,
        is_repeatable: bool,
    ) -> Result<Response<Body>, VerticalError> {
        let response = self
            .origin
            .pool
            .send(verb, uri, headers, body, is_repeatable, self.user.as_deref())
            .await?;
        if let Some(cookies) = &self.cookies {
            cookies.take_from(response.headers());
        }
        Ok(response)
    }

    fn headers(&self) -> HeaderMap {
        let mut all = self.origin.headers.clone();
        all.extend(self.dialect.version().map(|it| (VERSION, HeaderValue::from_static(it))));
        all.extend(self.session_id.clone().map(|id| (SESSION, id)));
        if let Some(cookies) = &self.cookies {
            cookies.add_to(&mut all);
        }
        all
    }

    fn headers_for(&self, request: &VerticalRequest) -> HeaderMap {
        let mut all = self.headers();
        let mut add = |name, value: Option<&str>| {
            if let Some(Ok(value)) = value.map(HeaderValue::from_str) {
                all.insert::<HeaderName>(name, value);
            }
        };
        add(REQUEST_ID, request.request_id.as_deref());
        add(TRACEPARENT, request.traceparent.as_deref());
        if self.dialect == Dialect::Modern {
            let target = request.method.target_param().and_then(|key| request.params.get(key));
            add(NAME, target.and_then(Value::as_str).map(headers::encode_value).as_deref());
            for param in &request.mirrored_params {
                if let Ok(name) = HeaderName::try_from(&param.header) {
                    add(name, param.value.as_deref().map(headers::encode_value).as_deref());
                }
            }
            all.insert(METHOD, HeaderValue::from_static(request.method.as_str()));
        }
        all
    }
}

/// Tells the server when we stop waiting: in a session, a closed connection cancels nothing.
struct Unanswered<'a> {
    channel: &'a Channel,
    id: u64,
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if self.channel.session_id.is_some() || self.channel.stream.is_some() {
            self.channel.mention(Verb::POST, dialect::cancellation(self.id).into());
        }
    }
}
