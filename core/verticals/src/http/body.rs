use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use hyper::body::{Body, Incoming};
use portico_protocol::VerticalError;

use super::pool::cause;

/// The chunks of a reply, which fail as soon as they pass a limit.
pub(super) struct LimitedBody {
    body: Incoming,
    limit: usize,
    received: usize,
}

impl LimitedBody {
    pub(super) fn new(body: Incoming, limit: usize) -> Self {
        Self { body, limit, received: 0 }
    }

    pub(super) async fn read_all(mut self) -> Result<Bytes, VerticalError> {
        let announced = usize::try_from(self.body.size_hint().lower()).unwrap_or(usize::MAX);
        if announced > self.limit {
            return Err(VerticalError::TooLarge { limit: self.limit });
        }
        let first = self.try_next().await?.unwrap_or_default();
        if self.body.is_end_stream() {
            return Ok(first);
        }
        let mut all = Vec::with_capacity(announced.max(first.len()));
        all.extend_from_slice(&first);
        while let Some(chunk) = self.try_next().await? {
            all.extend_from_slice(&chunk);
        }
        Ok(all.into())
    }

    /// Reads the rest in the background, since a connection is reused only once its reply has ended.
    pub(super) fn finish(mut self) {
        if !self.body.is_end_stream() {
            let rest = async move { while let Ok(Some(_)) = self.try_next().await {} };
            tokio::spawn(tokio::time::timeout(Duration::from_millis(500), rest));
        }
    }
}

impl Stream for LimitedBody {
    type Item = Result<Bytes, VerticalError>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        Poll::Ready(frame.map(|frame| {
            let frame = frame.map_err(|error| VerticalError::Interrupted(cause(&error)))?;
            let chunk = frame.into_data().unwrap_or_default();
            self.received += chunk.len();
            if self.received > self.limit {
                return Err(VerticalError::TooLarge { limit: self.limit });
            }
            Ok(chunk)
        }))
    }
}
