//! The unanswered requests on a stream that carries the responses to many.

use std::{
    collections::HashMap,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use portico_protocol::VerticalError;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::{
    ReplyLimits,
    incoming::{Answer, garbled},
};

pub(crate) struct Waiting {
    /// `None` once the stream has ended.
    waiters: Mutex<Option<Waiters>>,
    responses: AtomicU64,
}

/// By the id of their request.
#[derive(Default)]
pub(crate) struct Waiters(HashMap<u64, Waiter>);

struct Waiter {
    reply: oneshot::Sender<Answer>,
    limits: ReplyLimits,
}

/// A response that is yet to come. Dropping it forgets the request.
pub(crate) struct Expected<'a> {
    waiting: &'a Waiting,
    id: u64,
    answer: oneshot::Receiver<Answer>,
}

impl Waiting {
    pub(crate) fn new() -> Self {
        Self { waiters: Mutex::new(Some(Waiters::default())), responses: AtomicU64::new(0) }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.lock().is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lock().as_ref().is_none_or(|waiters| waiters.0.is_empty())
    }

    /// How many responses have come, late ones included. While it grows, the server is alive.
    pub(crate) fn responses(&self) -> u64 {
        self.responses.load(Ordering::Relaxed)
    }

    /// `None` if the stream has ended.
    pub(crate) fn expect(&self, id: u64, limits: ReplyLimits) -> Option<Expected<'_>> {
        let (reply, answer) = oneshot::channel();
        self.lock().as_mut()?.0.insert(id, Waiter { reply, limits });
        Some(Expected { waiting: self, id, answer })
    }

    /// Hands over a response of `size` bytes, which was read before its own limits were known.
    pub(crate) fn deliver(&self, id: &Value, outcome: Answer, size: usize) {
        self.responses.fetch_add(1, Ordering::Relaxed);
        let waiter = match id.as_u64() {
            Some(id) => self.take(id),
            None if matches!(outcome, Err(VerticalError::Rpc(_))) => self.take_only(),
            None => None,
        };
        let Some(Waiter { reply, limits }) = waiter else { return };
        let _ = reply.send(match outcome {
            _ if size > limits.max_bytes => {
                Err(VerticalError::TooLarge { limit: limits.max_bytes })
            }
            Ok(result) if 1 + result.depth() > limits.max_depth => {
                Err(garbled("it is nested too deeply"))
            }
            outcome => outcome,
        });
    }

    /// For a message that cannot be read, and so does not say whose it is. `error` gets the size limit.
    pub(crate) fn fail_only(&self, error: impl FnOnce(usize) -> VerticalError) {
        self.responses.fetch_add(1, Ordering::Relaxed);
        if let Some(Waiter { reply, limits }) = self.take_only() {
            let _ = reply.send(Err(error(limits.max_bytes)));
        }
    }

    /// Accepts no more requests, and gives up those that are left.
    pub(crate) fn close(&self) -> Waiters {
        self.lock().take().unwrap_or_default()
    }

    fn take(&self, id: u64) -> Option<Waiter> {
        self.lock().as_mut()?.0.remove(&id)
    }

    fn take_only(&self) -> Option<Waiter> {
        let mut waiters = self.lock();
        let only = waiters.as_mut().filter(|all| all.0.len() == 1)?;
        only.0.drain().next().map(|(_, waiter)| waiter)
    }

    fn lock(&self) -> MutexGuard<'_, Option<Waiters>> {
        self.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Waiters {
    pub(crate) fn fail(self, error: &VerticalError) {
        for waiter in self.0.into_values() {
            let _ = waiter.reply.send(Err(error.clone()));
        }
    }
}

impl Expected<'_> {
    pub(crate) async fn answer(mut self) -> Answer {
        let stopped = |_| Err(VerticalError::Interrupted("it was stopped".into()));
        (&mut self.answer).await.unwrap_or_else(stopped)
    }
}

impl Drop for Expected<'_> {
    fn drop(&mut self) {
        self.waiting.take(self.id);
    }
}
