//! The HTTP+SSE transport of MCP 2024-11-05: replies and notices travel on one long GET.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::response::{
    IntoResponse, Response,
    sse::{Event, Sse},
};
use futures_util::stream;
use http::StatusCode;
use portico_proxy::{Context, Proxy, Transport, View};
use serde_json::Value;
use tokio::{
    sync::mpsc,
    time::{Instant, interval_at},
};

use crate::{Endpoint, http_error::HttpError};

const MAX_STREAMS: usize = 256;
/// Requests in flight and replies unread. A client that stops reading has its POSTs wait.
const MAX_PENDING: usize = 32;
const PING_EVERY: Duration = Duration::from_secs(15);

/// The process's, not the router's: `dev` replaces that at each edit of the config.
static STREAMS: Mutex<BTreeMap<String, Stream>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub(crate) struct Stream {
    events: mpsc::Sender<Event>,
    /// Chosen by the URL that opened the stream.
    view: View,
    /// What opened that view, if it took a token. The view ends with it.
    pub(crate) token: Option<String>,
    /// Stands for the connection, as a Streamable HTTP host's session id does.
    session: String,
}

pub(crate) fn find(id: &str) -> Option<Stream> {
    streams().get(id).cloned()
}

fn streams() -> MutexGuard<'static, BTreeMap<String, Stream>> {
    STREAMS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Stream {
    /// Accepts the POST at once, and sends the reply down the stream when it is ready.
    pub(crate) async fn answer(
        self,
        proxy: Arc<Proxy>,
        message: Value,
        context: Context,
    ) -> Response {
        let Ok(slot) = self.events.reserve_owned().await else {
            return HttpError::new(
                StatusCode::GONE,
                "The event stream has closed.",
                "Open a new one with GET /mcp.",
            )
            .into_response();
        };
        let context = Context { transport: Transport::Stream, view: self.view, ..context };
        let context = context.in_session(&self.session);
        tokio::spawn(async move {
            if let Some(reply) = proxy.handle_parsed(message, &context).await.body {
                slot.send(event("message", &reply));
            }
        });
        StatusCode::ACCEPTED.into_response()
    }
}

pub(crate) fn open(
    endpoint: Arc<Endpoint>,
    context: Context,
    token: Option<String>,
) -> Result<Response, HttpError> {
    let busy = || {
        HttpError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "No more event streams can be opened.",
            "POST to /mcp instead.",
        )
    };
    // Whoever knows the id is served in the stream's view, so it must be as hard to guess as a token.
    let id = portico_access::new_secret().map_err(|_| busy())?;
    let (events, mut receiver) = mpsc::channel(MAX_PENDING);
    {
        let mut streams = streams();
        if streams.len() >= MAX_STREAMS {
            return Err(busy());
        }
        streams.insert(
            id.clone(),
            Stream {
                events: events.clone(),
                view: context.view.clone(),
                token,
                session: id.clone(),
            },
        );
    }
    tokio::spawn(async move {
        tokio::select! {
            () = events.closed() => {}
            _ = keep_informed(&endpoint.proxy, &context, &id, &events) => {}
        }
        streams().remove(&id);
    });
    let body = stream::poll_fn(move |task| {
        receiver.poll_recv(task).map(|event| event.map(Ok::<_, Infallible>))
    });
    Ok(Sse::new(body).into_response())
}

/// Sends the endpoint, then pings and list-changed notices until the client has gone.
async fn keep_informed(
    proxy: &Proxy,
    context: &Context,
    id: &str,
    events: &mpsc::Sender<Event>,
) -> Result<(), mpsc::error::SendError<Event>> {
    let mut watch = proxy.watch(context).await;
    let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
    events.send(event("endpoint", format!("/mcp/messages?sessionId={id}").as_bytes())).await?;
    loop {
        let next = tokio::select! {
            _ = pings.tick() => Event::default().comment("ping"),
            notice = watch.next_notice() => event("message", &notice),
        };
        events.send(next).await?;
    }
}

fn event(name: &str, data: &[u8]) -> Event {
    Event::default().event(name).data(String::from_utf8_lossy(data))
}
