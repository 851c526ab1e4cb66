//! The one loop that sends a request again, and the one rule for when it may.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use backon::{BackoffBuilder, ExponentialBuilder};
use portico_protocol::{Effect, Method, VerticalError, VerticalFailure, VerticalRequest};
use tokio::time::{Instant, sleep, timeout_at};

use super::{Channel, channel::Exchange};

const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_factor(3.0)
    .with_max_times(2)
    .with_jitter();

/// Why one attempt has no result.
pub(super) enum Setback {
    Failed(VerticalError),
    /// It met a handshake or a session that has been replaced since.
    Outdated(VerticalError),
}

impl From<VerticalError> for Setback {
    fn from(error: VerticalError) -> Self {
        Self::Failed(error)
    }
}

/// A request, and whether it has left this process in any attempt.
pub(super) struct Delivery<'a> {
    pub(super) request: &'a VerticalRequest,
    is_sent: AtomicBool,
}

impl<'a> Delivery<'a> {
    pub(super) fn new(request: &'a VerticalRequest) -> Self {
        Self { request, is_sent: false.into() }
    }

    /// The only way in which the request itself goes out.
    pub(super) async fn send(&self, channel: &Channel) -> Result<Exchange, VerticalError> {
        let was_sent = self.is_sent.swap(true, Ordering::Relaxed);
        let exchange = channel.exchange(self.request).await;
        if let Err(VerticalError::Unreachable(_)) = exchange {
            self.is_sent.store(was_sent, Ordering::Relaxed);
        }
        exchange
    }

    pub(super) async fn run<T, F: Future<Output = Result<T, Setback>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T, VerticalFailure> {
        let deadline = self.request.deadline;
        let mut delays = None;
        loop {
            let setback = match timeout_at(deadline, attempt()).await {
                Ok(Ok(result)) => return Ok(result),
                Ok(Err(setback)) => setback,
                Err(_) => VerticalError::Timeout.into(),
            };
            let delay = delays.get_or_insert_with(|| BACKOFF.build()).next();
            // An attempt with no time left would only turn the real cause into a timeout.
            match delay.filter(|delay| Instant::now() + 2 * *delay < deadline) {
                Some(delay) if self.may_repeat() && self.may_pass(&setback) => sleep(delay).await,
                _ => {
                    let (Setback::Failed(error) | Setback::Outdated(error)) = setback;
                    return Err(VerticalFailure { error, effect: self.effect() });
                }
            }
        }
    }

    fn effect(&self) -> Effect {
        if self.is_sent.load(Ordering::Relaxed) { Effect::MayHaveRun } else { Effect::NotRun }
    }

    fn may_repeat(&self) -> bool {
        self.request.repeatable || self.effect() == Effect::NotRun
    }

    /// Whether another attempt stands a chance.
    fn may_pass(&self, setback: &Setback) -> bool {
        use VerticalError::{Interrupted, Status, Unreachable};
        match setback {
            Setback::Outdated(_) | Setback::Failed(Unreachable(_) | Interrupted(_)) => true,
            // An overloaded server is not helped by more calls, and the model can ask again.
            Setback::Failed(Status(502..=504)) => self.request.method != Method::CallTool,
            Setback::Failed(_) => false,
        }
    }
}
