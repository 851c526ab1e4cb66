use std::{io, time::Duration};

use axum::{
    body::Body,
    http::{HeaderName, StatusCode},
    response::Response,
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::sleep;

/// What a [`Stub`](crate::Stub) does with one request.
#[derive(Clone, Debug)]
pub enum Reply {
    /// What it would do without a hook.
    Normal,
    Result(Value),
    /// The `error` member of a response.
    Error(Value),
    Http {
        status: u16,
        headers: Vec<(String, String)>,
        body: Bytes,
    },
    After(Duration, Box<Reply>),
    /// Accepts the request and never answers.
    Hang,
    /// Sends a blank every 20 ms, for ever.
    Trickle,
    /// Drops the connection in the middle of a JSON reply.
    Reset,
    /// Sends `chunk` for ever, as fast as it is read.
    Endless {
        content_type: &'static str,
        chunk: Bytes,
    },
}

impl Reply {
    /// A tool result with one text block.
    pub fn text(text: &str) -> Self {
        Self::Result(json!({"content": [{"type": "text", "text": text}]}))
    }

    /// A tool result with `value` as its structured content, repeated as text.
    pub fn structured(value: Value) -> Self {
        let content = json!([{"type": "text", "text": value.to_string()}]);
        Self::Result(json!({"content": content, "structuredContent": value}))
    }

    pub fn error(code: i64, message: &str) -> Self {
        Self::Error(json!({"code": code, "message": message}))
    }

    /// An empty reply.
    pub fn status(status: u16) -> Self {
        Self::Http { status, headers: Vec::new(), body: Bytes::new() }
    }

    pub fn raw(status: u16, content_type: &str, body: impl Into<Bytes>) -> Self {
        let headers = vec![("content-type".to_owned(), content_type.to_owned())];
        Self::Http { status, headers, body: body.into() }
    }

    /// An event stream with exactly these bytes.
    pub fn events(body: impl Into<Bytes>) -> Self {
        Self::raw(200, "text/event-stream", body)
    }

    /// Adds a header to a [`Reply::Http`].
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        let Self::Http { headers, .. } = &mut self else { panic!("only raw replies take headers") };
        headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn after(self, delay: Duration) -> Self {
        Self::After(delay, Box::new(self))
    }

    /// `frame` wraps the `result` or `error` member in a response.
    pub(crate) async fn send(self, frame: impl Fn(&str, Value) -> Self) -> Response {
        let reply = match self {
            Self::Result(result) => frame("result", result),
            Self::Error(error) => frame("error", error),
            other => other,
        };
        match reply {
            Self::Http { status, headers, body } => whole(status, headers, body),
            Self::Hang => std::future::pending().await,
            Self::Trickle => {
                let blanks = stream::repeat(()).then(|()| slowly(Ok(" ".into())));
                streamed("application/json", Body::from_stream(blanks))
            }
            Self::Reset => {
                let start = Ok(r#"{"jsonrpc":"2.0","result":{"#.into());
                let parts = stream::iter([start, Err(io::Error::other("reset"))]).then(slowly);
                streamed("application/json", Body::from_stream(parts))
            }
            Self::Endless { content_type, chunk } => {
                let chunks = stream::repeat(chunk).map(io::Result::Ok);
                streamed(content_type, Body::from_stream(chunks))
            }
            Self::Normal | Self::After(..) | Self::Result(_) | Self::Error(_) => {
                unreachable!("replaced on the way here")
            }
        }
    }
}

async fn slowly(chunk: io::Result<Bytes>) -> io::Result<Bytes> {
    sleep(Duration::from_millis(20)).await;
    chunk
}

fn whole(status: u16, headers: Vec<(String, String)>, body: Bytes) -> Response {
    let mut response = Response::new(Body::from(body));
    *response.status_mut() = StatusCode::from_u16(status).unwrap();
    for (name, value) in headers {
        response.headers_mut().append(HeaderName::try_from(name).unwrap(), value.parse().unwrap());
    }
    response
}

fn streamed(content_type: &str, body: Body) -> Response {
    Response::builder().header("content-type", content_type).body(body).unwrap()
}
