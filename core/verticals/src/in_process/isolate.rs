//! Runs a team's code so that its panic or its hang costs only that call.

use std::sync::Arc;

use tokio::{
    runtime::Handle,
    sync::Semaphore,
    task::spawn_blocking,
    time::{Instant, timeout_at},
};

use super::ToolError;

/// A thread that blocks for good cannot be ended. This keeps one such tool from taking all 512
/// of tokio's, which the other tools and DNS need.
const CALLS_AT_ONCE: usize = 128;

/// One tool's share of the threads.
pub(super) struct Threads(Arc<Semaphore>);

impl Threads {
    pub(super) fn new() -> Self {
        Self(Arc::new(Semaphore::new(CALLS_AT_ONCE)))
    }

    /// A task would not do: one that blocks would stop a function's only worker, and its timers.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        deadline: Instant,
        work: impl Future<Output = Result<T, ToolError>> + Send + 'static,
    ) -> Result<T, ToolError> {
        let on_a_thread = async {
            let (permit, runtime) = (self.0.clone().acquire_owned().await?, Handle::current());
            let thread = spawn_blocking(move || {
                let _held_until_the_end = permit;
                runtime.block_on(within(deadline, work))
            });
            // The panic hook has logged its message.
            thread.await.or(Err("it panicked"))?
        };
        within(deadline, on_a_thread).await
    }
}

async fn within<T>(
    deadline: Instant,
    work: impl Future<Output = Result<T, ToolError>>,
) -> Result<T, ToolError> {
    timeout_at(deadline, work).await.unwrap_or_else(|_| Err(ToolError::timeout()))
}
