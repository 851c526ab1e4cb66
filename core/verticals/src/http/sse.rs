//! The HTTP+SSE transport of 2024-11-05: one long GET carries every response, and is the session.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use http::Method as Verb;
use hyper::body::Incoming as Body;
use portico_protocol::VerticalError;
use sse_stream::{Sse, SseByteStream};
use tokio::task::AbortHandle;

use super::{
    Channel,
    body::LimitedBody,
    pool::within_origin,
    response::{message_in, stream_error},
};
use crate::{
    ReplyLimits,
    incoming::{Incoming, garbled},
    waiting::{Expected, Waiting},
};

const MISDIRECTED: &str = "its event stream names an endpoint on another scheme, host or port";

/// A gateway on the way may drop a connection that has been quiet for this long, and tell nobody.
const QUIET: Duration = Duration::from_mins(1);

type Events = BoxStream<'static, Result<Sse, VerticalError>>;

/// An open stream. Dropping it closes the connection, which ends the session.
pub(super) struct EventStream {
    waiting: Arc<Waiting>,
    traffic: Traffic,
    reader: AbortHandle,
}

/// The bytes since the last whole event, and when the last of any came.
#[derive(Clone)]
struct Traffic(Arc<Mutex<(usize, SystemTime)>>);

impl Traffic {
    fn lock(&self) -> MutexGuard<'_, (usize, SystemTime)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A channel that posts to the endpoint which a new stream names, and hears back on that stream.
pub(super) async fn connect(opening: Channel) -> Result<Channel, VerticalError> {
    let (response, uri) = opening.listen(None).await?;
    let traffic = Traffic(Arc::new(Mutex::new((0, SystemTime::now()))));
    let limit = opening.limits().for_lists().max_bytes;
    let mut events = events(response.into_body(), limit, traffic.clone());
    let endpoint = loop {
        let event = events.try_next().await?;
        let event = event.ok_or_else(|| garbled("its event stream names no endpoint"))?;
        if event.event.as_deref() == Some("endpoint") {
            break event.data.unwrap_or_default();
        }
    };
    let endpoint = within_origin(&uri, endpoint.trim()).ok_or_else(|| garbled(MISDIRECTED))?;
    let (mut channel, waiting) = (opening.at(endpoint), Arc::new(Waiting::new()));
    let reader = tokio::spawn(read(events, channel.clone(), waiting.clone())).abort_handle();
    channel.stream = Some(Arc::new(EventStream { waiting, traffic, reader }));
    Ok(channel)
}

/// Whether [`connect`] found this transport, and could not use it.
pub(super) fn is_misdirected(error: &VerticalError) -> bool {
    *error == garbled(MISDIRECTED)
}

impl EventStream {
    pub(super) fn has_ended(&self) -> bool {
        !self.waiting.is_open()
    }

    /// Whether it may have died unnoticed, as it can while Lambda freezes us.
    pub(super) fn may_be_dead(&self) -> bool {
        self.waiting.is_empty() && self.traffic.lock().1.elapsed().is_ok_and(|quiet| quiet > QUIET)
    }

    pub(super) fn expect(
        &self,
        id: u64,
        limits: ReplyLimits,
    ) -> Result<Expected<'_>, VerticalError> {
        let ended = || VerticalError::Unreachable("its event stream has ended".to_owned());
        self.waiting.expect(id, limits).ok_or_else(ended)
    }
}

impl Drop for EventStream {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// The stream never ends by itself, so the limit is on each event.
fn events(body: Body, limit: usize, traffic: Traffic) -> Events {
    let counted = traffic.clone();
    let chunks = LimitedBody::new(body, usize::MAX).map(move |chunk| {
        let (chunk, mut traffic) = (chunk?, counted.lock());
        *traffic = (traffic.0 + chunk.len(), SystemTime::now());
        if traffic.0 > limit { Err(VerticalError::TooLarge { limit }) } else { Ok(chunk) }
    });
    let events = SseByteStream::new(chunks).map_err(stream_error);
    events.inspect(move |_| traffic.lock().0 = 0).boxed()
}

async fn read(mut events: Events, channel: Channel, waiting: Arc<Waiting>) {
    let max_depth = channel.limits().for_lists().max_depth;
    let ending = loop {
        let data = match events.try_next().await {
            Ok(Some(event)) => message_in(event),
            Ok(None) => break VerticalError::Interrupted("its event stream ended".to_owned()),
            Err(error) => break error,
        };
        let Some(data) = data else { continue };
        match Incoming::parse(data.as_bytes(), max_depth) {
            Ok(Incoming::Response { id, outcome }) => waiting.deliver(&id, outcome, data.len()),
            Ok(Incoming::Request { answer }) => drop(channel.tell(Verb::POST, answer.into()).await),
            Err(error) if data.contains("jsonrpc") => waiting.fail_only(|_| error),
            // Servers keep their streams open with all sorts of text.
            Ok(Incoming::Notification) | Err(_) => {}
        }
    };
    waiting.close().fail(&ending);
}
