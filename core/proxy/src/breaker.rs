//! A circuit breaker, so that callers do not queue up behind a vertical that is down.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::Instant;

use crate::Limits;
use portico_protocol::VerticalError;

pub(crate) struct Breaker {
    threshold: u32,
    pause: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    outages_in_a_row: u32,
    open_until: Option<Instant>,
}

impl Breaker {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self {
            threshold: limits.breaker_failures,
            pause: limits.breaker_pause,
            state: Mutex::default(),
        }
    }

    /// Lets a request through, or says how long until the next trial.
    pub(crate) fn admit(&self, now: Instant) -> Result<(), Duration> {
        match &mut self.state().open_until {
            None => Ok(()),
            Some(until) if now < *until => Err(*until - now),
            Some(until) => {
                // This request is the trial. The others wait another pause, even if it never ends.
                *until = now + self.pause;
                Ok(())
            }
        }
    }

    pub(crate) fn observe(&self, error: Option<&VerticalError>, now: Instant) {
        let mut state = self.state();
        if !error.is_some_and(is_outage) {
            *state = State::default();
            return;
        }
        state.outages_in_a_row = state.outages_in_a_row.saturating_add(1);
        // A failed trial starts a new pause, however long it took.
        if self.threshold > 0 && state.outages_in_a_row >= self.threshold {
            state.open_until = Some(now + self.pause);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A server that answers at all, however wrongly, is up.
fn is_outage(error: &VerticalError) -> bool {
    match error {
        VerticalError::Unreachable(_) | VerticalError::Timeout | VerticalError::Interrupted(_) => {
            true
        }
        VerticalError::Status(status) => *status >= 500 || *status == 429,
        VerticalError::Rpc(_) | VerticalError::Garbled(_) | VerticalError::TooLarge { .. } => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_opens_tries_once_a_pause_and_closes_on_success() {
        let pause = Duration::from_secs(5);
        let breaker = Breaker::new(&Limits {
            breaker_failures: 2,
            breaker_pause: pause,
            ..Limits::default()
        });
        let start = Instant::now();
        breaker.observe(Some(&VerticalError::Timeout), start);
        assert_eq!(breaker.admit(start), Ok(()));
        breaker.observe(Some(&VerticalError::Status(503)), start);
        assert_eq!(breaker.admit(start), Err(pause));

        let later = start + pause;
        assert_eq!([breaker.admit(later), breaker.admit(later)], [Ok(()), Err(pause)]);
        let after_a_slow_trial = later + 3 * pause;
        breaker.observe(Some(&VerticalError::Timeout), after_a_slow_trial);
        assert_eq!(breaker.admit(after_a_slow_trial), Err(pause));
        breaker.observe(None, after_a_slow_trial);
        assert_eq!(breaker.admit(after_a_slow_trial), Ok(()));
    }
}
