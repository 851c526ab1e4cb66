//! Finding the answer to one request in an HTTP response: JSON, an event stream or a refusal.

use std::{error::Error, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderValue, Method as Verb, Response, header};
use hyper::body::Incoming as Body;
use portico_protocol::VerticalError;
use serde_json::Value;
use sse_stream::{Sse, SseByteStream};

use super::{Channel, body::LimitedBody};
use crate::{
    ReplyLimits,
    dialect::Dialect,
    incoming::{Answer, Incoming, garbled},
};

pub(super) const MAX_ERROR_BYTES: usize = 64 << 10;
/// The wait before resuming a stream whose server named none, and the least that one may name.
const RESUME_AFTER: Duration = Duration::from_millis(50);

/// How to pick up an event stream that a legacy server closed early.
struct Resumption {
    last_event: Option<HeaderValue>,
    wait: Duration,
}

impl Channel {
    pub(super) async fn read_streams(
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
            if let Some(event_id) = &event.id {
                resumption.last_event = event_id.parse().ok().filter(|_| !event_id.is_empty());
            }
            if let Some(milliseconds) = event.retry {
                resumption.wait = Duration::from_millis(milliseconds).max(RESUME_AFTER);
            }
            if event.event.as_deref() == Some("endpoint") {
                return Err(garbled("it opens an HTTP+SSE stream"));
            }
            let Some(data) = message_in(event) else { continue };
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
        self.listen(Some(last_event)).await.ok().map(|(response, _)| response)
    }
}

/// The data of an event that carries a JSON-RPC message.
pub(super) fn message_in(event: Sse) -> Option<String> {
    let is_message = matches!(event.event.as_deref(), None | Some("" | "message"));
    event.data.filter(|data| is_message && !data.trim().is_empty())
}

/// Whether a status comes from what stands before the server, and so says nothing of the request.
pub(super) fn is_about_access_or_load(status: u16) -> bool {
    matches!(status, 401 | 403) || is_about_load(status)
}

pub(super) fn is_about_load(status: u16) -> bool {
    matches!(status, 429 | 502..=504)
}

pub(super) fn is_event_stream(response: &Response<Body>) -> bool {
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

pub(super) async fn read_json(response: Response<Body>, id: u64, limits: ReplyLimits) -> Answer {
    let bytes = LimitedBody::new(response.into_body(), limits.max_bytes).read_all().await?;
    match Incoming::parse(&bytes, limits.max_depth)? {
        Incoming::Response { id: theirs, outcome } if is_ours(&theirs, id, &outcome) => outcome,
        _ => Err(wrong_id()),
    }
}

/// The server's own error where it addresses our request, or else the status.
pub(super) async fn refusal(
    response: Response<Body>,
    id: u64,
    limits: ReplyLimits,
) -> VerticalError {
    let status = response.status().as_u16();
    let body = LimitedBody::new(response.into_body(), MAX_ERROR_BYTES);
    if is_about_access_or_load(status) {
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

pub(super) fn stream_error(error: sse_stream::Error) -> VerticalError {
    let from_body = error.source().and_then(|source| source.downcast_ref().cloned());
    from_body.unwrap_or_else(|| garbled("its event stream is not UTF-8"))
}
