//! One request and its reply, within an agreed dialect and session.

use std::{error::Error, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderName, HeaderValue, Method as Verb, Response, Uri, header};
use hyper::body::Incoming as Body;
use portico_protocol::{VerticalError, VerticalRequest, headers};
use serde_json::Value;
use sse_stream::SseByteStream;

use super::{body::LimitedBody, pool::Pool};
use crate::{
    ReplyLimits,
    dialect::Dialect,
    incoming::{Answer, Incoming, garbled},
};

const VERSION: HeaderName = HeaderName::from_static(headers::PROTOCOL_VERSION);
const SESSION: HeaderName = HeaderName::from_static(headers::SESSION_ID);
const METHOD: HeaderName = HeaderName::from_static(headers::METHOD);
const NAME: HeaderName = HeaderName::from_static(headers::NAME);
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");

const MAX_ERROR_BYTES: usize = 64 << 10;
/// The wait before resuming a stream whose server named none, and the least that one may name.
const RESUME_AFTER: Duration = Duration::from_millis(50);
const COURTESY_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct Channel {
    pool: Arc<Pool>,
    uri: Uri,
    headers: HeaderMap,
    limits: ReplyLimits,
    pub(super) dialect: Dialect,
}

/// What came back for one request.
pub(super) struct Exchange {
    pub(super) status: u16,
    pub(super) outcome: Answer,
    /// Where the request ended up.
    pub(super) uri: Uri,
    pub(super) session: Option<HeaderValue>,
}

/// How to pick up an event stream that a legacy server closed early.
struct Resumption {
    last_event: Option<HeaderValue>,
    wait: Duration,
}

impl Channel {
    /// The channel for `initialize`, from which the others derive.
    pub(super) fn new(pool: Pool, uri: Uri, headers: HeaderMap, limits: ReplyLimits) -> Self {
        Self { pool: Arc::new(pool), uri, headers, limits, dialect: Dialect::Legacy(None) }
    }

    pub(super) fn speaking(&self, dialect: Dialect) -> Self {
        let mut channel = Self { dialect, ..self.clone() };
        if let Some(version) = dialect.version() {
            channel.headers.insert(VERSION, HeaderValue::from_static(version));
        }
        channel
    }

    /// Keeps to the handshake's final address, which saves each call a redirect.
    pub(super) fn settled(mut self, uri: Uri, session: Option<HeaderValue>) -> Self {
        self.headers.extend(session.map(|session| (SESSION, session)));
        Self { uri, ..self }
    }

    pub(super) fn has_session(&self) -> bool {
        self.headers.contains_key(SESSION)
    }

    /// Whether a request would look the same on both.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.uri == other.uri && self.headers == other.headers
    }

    pub(super) async fn exchange(
        &self,
        id: u64,
        request: &VerticalRequest,
    ) -> Result<Exchange, VerticalError> {
        let mut uri = self.uri.clone();
        let body = self.dialect.encode(id, request).into();
        let response = self.pool.send(Verb::POST, &mut uri, || self.headers_for(request), body);
        let response = response.await?;
        let (status, session) = (response.status(), response.headers().get(SESSION).cloned());
        let limits = self.limits.for_method(request.method);
        let outcome = if !status.is_success() {
            Err(Box::pin(refusal(response, id, limits)).await)
        } else if !is_event_stream(&response) {
            read_json(response, id, limits).await
        } else if session.is_some() && self.dialect == Dialect::Legacy(None) {
            let within_session = self.clone().settled(uri.clone(), session.clone());
            Box::pin(within_session.read_streams(response, id, limits)).await
        } else {
            Box::pin(self.read_streams(response, id, limits)).await
        };
        Ok(Exchange { status: status.as_u16(), outcome, uri, session })
    }

    /// Sends what gets no JSON-RPC response. Whether the server liked it shows in the next request.
    pub(super) async fn tell(&self, verb: Verb, body: Bytes) -> Result<(), VerticalError> {
        let mut uri = self.uri.clone();
        let response = self.pool.send(verb, &mut uri, || self.headers.clone(), body).await?;
        LimitedBody::new(response.into_body(), MAX_ERROR_BYTES).finish();
        Ok(())
    }

    /// Sends in the background what only helps the server to tidy up.
    pub(super) fn mention(&self, verb: Verb, body: Bytes) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let channel = self.clone();
            runtime.spawn(async move {
                tokio::time::timeout(COURTESY_TIMEOUT, channel.tell(verb, body)).await
            });
        }
    }

    fn headers_for(&self, request: &VerticalRequest) -> HeaderMap {
        let mut all = self.headers.clone();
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

    async fn read_streams(
        &self,
        mut response: Response<Body>,
        id: u64,
        limits: ReplyLimits,
    ) -> Answer {
        let mut resumption = Resumption { last_event: None, wait: RESUME_AFTER };
        loop {
            let mut body = LimitedBody::new(response.into_body(), limits.max_bytes);
            let ending = match self.read_events(&mut body, id, limits, &mut resumption).await {
                Ok(outcome) => {
                    body.finish();
                    return outcome;
                }
                Err(ending @ VerticalError::Interrupted(_)) => ending,
                Err(error) => return Err(error),
            };
            response = self.resume(&resumption).await.ok_or(ending)?;
        }
    }

    /// The outer error is the stream's, the inner one the response's.
    async fn read_events(
        &self,
        body: &mut LimitedBody,
        id: u64,
        limits: ReplyLimits,
        resumption: &mut Resumption,
    ) -> Result<Answer, VerticalError> {
        // Some servers end their last event with one line break instead of two.
        let last_break = stream::iter([Ok(Bytes::from_static(b"\n"))]);
        let mut events = SseByteStream::new(body.chain(last_break));
        let mut ending = None;
        while let Some(event) = events.try_next().await.map_err(stream_error)? {
            if let Some(event_id) = event.id {
                resumption.last_event = event_id.parse().ok().filter(|_| !event_id.is_empty());
            }
            if let Some(milliseconds) = event.retry {
                resumption.wait = Duration::from_millis(milliseconds).max(RESUME_AFTER);
            }
            let is_message = matches!(event.event.as_deref(), None | Some("" | "message"));
            let Some(data) = event.data.filter(|data| is_message && !data.trim().is_empty()) else {
                continue;
            };
            match Incoming::parse(data.as_bytes(), limits.max_depth) {
                Ok(Incoming::Request { answer }) if self.dialect != Dialect::Modern => {
                    // Without our answer the server's own timeout decides, so a failure here can wait.
                    let _ = self.tell(Verb::POST, answer.into()).await;
                }
                Ok(Incoming::Request { .. } | Incoming::Notification) => {}
                Ok(Incoming::Response { id: theirs, outcome })
                    if is_ours(&theirs, id, &outcome) =>
                {
                    return Ok(outcome);
                }
                Ok(Incoming::Response { .. }) => ending = Some(wrong_id()),
                Err(error) => ending = Some(error),
            }
        }
        let early = "its event stream ended before the response";
        Err(ending.unwrap_or_else(|| VerticalError::Interrupted(early.to_owned())))
    }

    async fn resume(&self, resumption: &Resumption) -> Option<Response<Body>> {
        let last_event =
            resumption.last_event.clone().filter(|_| self.dialect != Dialect::Modern)?;
        tokio::time::sleep(resumption.wait).await;
        let mut headers = self.headers.clone();
        headers.remove(header::CONTENT_TYPE);
        headers.insert("last-event-id", last_event);
        let mut uri = self.uri.clone();
        let response = self.pool.send(Verb::GET, &mut uri, || headers.clone(), Bytes::new()).await;
        response.ok().filter(|response| response.status().is_success() && is_event_stream(response))
    }
}

fn is_event_stream(response: &Response<Body>) -> bool {
    const KIND: &[u8] = b"text/event-stream";
    let declared = response.headers().get(header::CONTENT_TYPE).map(HeaderValue::as_bytes);
    declared.and_then(|it| it.get(..KIND.len())).is_some_and(|it| it.eq_ignore_ascii_case(KIND))
}

fn is_ours(theirs: &Value, id: u64, outcome: &Answer) -> bool {
    theirs.as_u64() == Some(id) || (theirs.is_null() && outcome.is_err())
}

fn wrong_id() -> VerticalError {
    garbled("it does not carry the request's id")
}

async fn read_json(response: Response<Body>, id: u64, limits: ReplyLimits) -> Answer {
    let bytes = LimitedBody::new(response.into_body(), limits.max_bytes).read_all().await?;
    match Incoming::parse(&bytes, limits.max_depth)? {
        Incoming::Response { id: theirs, outcome } if is_ours(&theirs, id, &outcome) => outcome,
        _ => Err(wrong_id()),
    }
}

/// The server's own error where it addresses our request, or else the status.
async fn refusal(response: Response<Body>, id: u64, limits: ReplyLimits) -> VerticalError {
    let status = response.status().as_u16();
    let body = LimitedBody::new(response.into_body(), MAX_ERROR_BYTES);
    if super::is_from_the_doorway(status) {
        body.finish();
        return VerticalError::Status(status);
    }
    match body.read_all().await.and_then(|bytes| Incoming::parse(&bytes, limits.max_depth)) {
        Ok(Incoming::Response { id: theirs, outcome: Err(error @ VerticalError::Rpc(_)) })
            if theirs.as_u64() == Some(id) =>
        {
            error
        }
        _ => VerticalError::Status(status),
    }
}

fn stream_error(error: sse_stream::Error) -> VerticalError {
    let from_body = error.source().and_then(|source| source.downcast_ref().cloned());
    from_body.unwrap_or_else(|| garbled("its event stream is not UTF-8"))
}
