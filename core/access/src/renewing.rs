//! Something that is fetched from elsewhere and kept: an issuer's keys, a token, the signing keys.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use futures_util::future::{BoxFuture, FutureExt, Shared};
use tokio::time::{Instant, timeout_at};

/// How long a renewal may hold up callers who have a usable value. They wait at all because Lambda
/// freezes whatever is unfinished once they have been answered.
const PATIENCE: Duration = Duration::from_millis(200);
/// The pause after a failure, and between renewals on demand: no caller can flood the source.
const PAUSE: Duration = Duration::from_secs(1);
/// The pause after a failure while the old value still serves.
const LONG_PAUSE: Duration = Duration::from_secs(15);

pub(crate) struct Lease<T> {
    pub(crate) value: T,
    pub(crate) renew_after: Duration,
    pub(crate) usable_for: Duration,
}

type Fetch<T, E> = Box<dyn Fn() -> BoxFuture<'static, Result<Lease<T>, E>> + Send + Sync>;

/// One fetch serves all the callers that need it, and outlives those who give up.
pub(crate) struct Renewing<T, E> {
    fetch: Fetch<T, E>,
    state: Arc<Mutex<State<T, E>>>,
}

/// Ages are by the wall clock, which also counts the time spent frozen.
struct State<T, E> {
    known: Option<(SystemTime, Lease<Arc<T>>)>,
    failed: Option<(SystemTime, E)>,
    demanded: Option<SystemTime>,
    under_way: Option<Renewal<T, E>>,
}

struct Renewal<T, E> {
    began: Instant,
    done: Done<T, E>,
}

type Done<T, E> = Shared<BoxFuture<'static, Result<Arc<T>, E>>>;

impl<T: Send + Sync + 'static, E: Clone + Send + Sync + 'static> Renewing<T, E> {
    pub(crate) fn new<F>(fetch: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Lease<T>, E>> + Send + 'static,
    {
        let state = State { known: None, failed: None, demanded: None, under_way: None };
        Self { fetch: Box::new(move || fetch().boxed()), state: Arc::new(Mutex::new(state)) }
    }

    pub(crate) async fn get(&self) -> Result<Arc<T>, E> {
        let (usable, began, done) = {
            let mut state = lock(&self.state);
            if let Some(fresh) = state.younger_than(|lease| lease.renew_after) {
                return Ok(fresh);
            }
            let usable = state.younger_than(|lease| lease.usable_for);
            let pause = if usable.is_some() { LONG_PAUSE } else { PAUSE };
            if let Some((_, error)) = state.failed.as_ref().filter(|(at, _)| within(*at, pause)) {
                return usable.ok_or_else(|| error.clone());
            }
            let renewal = self.renewal(&mut state);
            (usable, renewal.began, renewal.done.clone())
        };
        let Some(usable) = usable else { return done.await };
        Ok(timeout_at(began + PATIENCE, done).await.ok().and_then(Result::ok).unwrap_or(usable))
    }

    /// A newer value than one that has turned out to be of no use. Asked again within a second, it
    /// repeats its answer.
    pub(crate) async fn replace(&self, useless: &Arc<T>) -> Result<Arc<T>, E> {
        let done = {
            let mut state = lock(&self.state);
            let known = state.known.as_ref().map(|(_, lease)| &lease.value);
            if let Some(newer) = known.filter(|known| !Arc::ptr_eq(known, useless)) {
                return Ok(newer.clone());
            }
            if state.under_way.is_none() {
                if state.demanded.is_some_and(|at| within(at, PAUSE)) {
                    return state.failed.clone().map_or(Ok(useless.clone()), |(_, it)| Err(it));
                }
                state.demanded = Some(SystemTime::now());
            }
            self.renewal(&mut state).done.clone()
        };
        done.await
    }

    fn renewal<'a>(&self, state: &'a mut State<T, E>) -> &'a Renewal<T, E> {
        state.under_way.get_or_insert_with(|| {
            let (asked_at, fetching, state) =
                (SystemTime::now(), (self.fetch)(), self.state.clone());
            let done = async move {
                let outcome = fetching.await;
                lock(&state).settle(asked_at, outcome)
            };
            let done = done.boxed().shared();
            tokio::spawn(done.clone());
            Renewal { began: Instant::now(), done }
        })
    }
}

impl<T, E: Clone> State<T, E> {
    fn younger_than(&self, limit: impl Fn(&Lease<Arc<T>>) -> Duration) -> Option<Arc<T>> {
        let (at, lease) = self.known.as_ref()?;
        within(*at, limit(lease)).then(|| lease.value.clone())
    }

    fn settle(&mut self, asked_at: SystemTime, outcome: Result<Lease<T>, E>) -> Result<Arc<T>, E> {
        self.under_way = None;
        self.failed = outcome.as_ref().err().map(|error| (SystemTime::now(), error.clone()));
        let Lease { value, renew_after, usable_for } = outcome?;
        let value = Arc::new(value);
        self.known = Some((asked_at, Lease { value: value.clone(), renew_after, usable_for }));
        Ok(value)
    }
}

fn within(since: SystemTime, limit: Duration) -> bool {
    since.elapsed().unwrap_or_else(|set_back| set_back.duration()) < limit
}

fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use futures_util::future::{join_all, pending};

    use super::*;

    /// Counts its fetches. After the first, it does what `then` does.
    fn source(
        renew_after: Duration,
        then: fn(u32) -> BoxFuture<'static, Result<u32, ()>>,
    ) -> (Renewing<u32, ()>, Arc<AtomicU32>) {
        let fetches = Arc::new(AtomicU32::new(0));
        let counter = fetches.clone();
        let renewing = Renewing::new(move || {
            let number = counter.fetch_add(1, SeqCst) + 1;
            async move {
                tokio::task::yield_now().await;
                let value = if number == 1 { 1 } else { then(number).await? };
                Ok(Lease { value, renew_after, usable_for: Duration::MAX })
            }
        });
        (renewing, fetches)
    }

    #[tokio::test]
    async fn many_callers_share_one_fetch_and_one_replacement() {
        let (renewing, fetches) = source(Duration::MAX, |number| async move { Ok(number) }.boxed());
        let first = join_all((0..50).map(|_| renewing.get())).await.remove(0).unwrap();
        let replaced = join_all((0..50).map(|_| renewing.replace(&first))).await;
        assert!(replaced.iter().all(|value| value.as_deref() == Ok(&2)));
        assert_eq!(fetches.load(SeqCst), 2);
    }

    #[tokio::test]
    async fn an_aged_value_serves_while_the_source_hangs_or_fails() {
        let hangs = source(Duration::ZERO, |_| pending().boxed());
        let fails = source(Duration::ZERO, |_| async { Err(()) }.boxed());
        for (renewing, fetches) in [hangs, fails] {
            for _ in 0..5 {
                assert_eq!(renewing.get().await.as_deref(), Ok(&1));
            }
            assert_eq!(fetches.load(SeqCst), 2);
        }
    }
}
