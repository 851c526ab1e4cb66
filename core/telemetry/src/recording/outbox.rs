//! The calls that wait for the store.
//!
//! A write may be cancelled at any point, so a call leaves only once it is known to be stored, and
//! only then is it counted toward the rollups.

use std::{
    collections::VecDeque,
    mem,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use crate::table::{CallWriter, EncodedCall, Rollups};
use futures_util::future::join_all;
use portico_store::StoreError;
use tokio::{sync::Notify, time::sleep};

use super::lock;

/// About 30,000 ordinary calls.
const MOST_QUEUED_BYTES: usize = 16 * 1024 * 1024;
const PARALLEL_BATCHES: usize = 16;
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// After this many refusals in a row, calls are given up, so that they cannot hold up the rest.
const MOST_REFUSALS: u32 = 5;

pub(super) struct Outbox {
    writer: CallWriter,
    queue: Mutex<Queue>,
    filled: Notify,
    sending: tokio::sync::Mutex<Vec<EncodedCall>>,
    adding: tokio::sync::Mutex<Rollups>,
    is_failing: AtomicBool,
}

#[derive(Default)]
struct Queue {
    calls: VecDeque<EncodedCall>,
    bytes: usize,
    rollups: Rollups,
    /// Recorded and not stored, whether waiting or lost.
    missing: usize,
    reported_missing: usize,
}

impl Outbox {
    pub(super) fn new(writer: CallWriter) -> Self {
        Self {
            writer,
            queue: Mutex::default(),
            filled: Notify::new(),
            sending: tokio::sync::Mutex::default(),
            adding: tokio::sync::Mutex::default(),
            is_failing: AtomicBool::new(false),
        }
    }

    pub(super) fn writer(&self) -> &CallWriter {
        &self.writer
    }

    pub(super) fn push(&self, call: EncodedCall) {
        let mut queue = lock(&self.queue);
        queue.missing += 1;
        if queue.bytes > MOST_QUEUED_BYTES {
            return self.writer.count_lost(&mut queue.rollups, &call);
        }
        queue.bytes += call.json().len();
        queue.calls.push_back(call);
        if queue.calls.len() == 1 {
            self.filled.notify_one();
        }
    }

    pub(super) async fn filled(&self) {
        while lock(&self.queue).calls.is_empty() {
            self.filled.notified().await;
        }
    }

    /// How many more calls are missing from the store than when this was last asked.
    pub(super) fn newly_missing(&self) -> usize {
        let mut queue = lock(&self.queue);
        let missing = queue.missing;
        missing.saturating_sub(mem::replace(&mut queue.reported_missing, missing))
    }

    /// Writes the calls that wait now, for as long as that takes.
    pub(super) async fn write_calls(&self) {
        let mut sending = self.sending.lock().await;
        let mut waiting = lock(&self.queue).calls.len();
        let (mut pause, mut refusals) = (FIRST_PAUSE, 0);
        while waiting > 0 || !sending.is_empty() {
            waiting -= self.take(waiting, &mut sending);
            let batches = sending.chunks(CallWriter::BATCH).map(|batch| self.writer.put(batch));
            let outcomes = join_all(batches).await;

            let error = outcomes.iter().find_map(|outcome| outcome.as_ref().err());
            self.note(error);
            refusals = if matches!(error, Some(StoreError::Refused(_))) { refusals + 1 } else { 0 };
            self.settle(&mut sending, &outcomes, refusals >= MOST_REFUSALS);
            if sending.is_empty() {
                pause = FIRST_PAUSE;
            } else {
                sleep(pause).await;
                pause = (pause * 2).min(LONGEST_PAUSE);
            }
        }
    }

    fn take(&self, most: usize, sending: &mut Vec<EncodedCall>) -> usize {
        let count = most.min(PARALLEL_BATCHES * CallWriter::BATCH - sending.len());
        let Queue { calls, bytes, .. } = &mut *lock(&self.queue);
        sending.extend(calls.drain(..count).inspect(|call| *bytes -= call.json().len()));
        count
    }

    /// Keeps only the calls that have to be sent again.
    fn settle(
        &self,
        sending: &mut Vec<EncodedCall>,
        outcomes: &[Result<Vec<usize>, StoreError>],
        gives_up: bool,
    ) {
        let (mut rollups, mut stored) = (Rollups::default(), 0);
        for (index, call) in mem::take(sending).into_iter().enumerate() {
            match &outcomes[index / CallWriter::BATCH] {
                Ok(unprocessed) if !unprocessed.contains(&(index % CallWriter::BATCH)) => {
                    self.writer.count_stored(&mut rollups, &call);
                    stored += 1;
                }
                Err(StoreError::Refused(_)) if gives_up => {
                    self.writer.count_lost(&mut rollups, &call)
                }
                _ => sending.push(call),
            }
        }
        let mut queue = lock(&self.queue);
        queue.rollups.absorb(&mut rollups);
        queue.missing -= stored;
    }

    pub(super) async fn write_rollups(&self) {
        let mut adding = self.adding.lock().await;
        adding.absorb(&mut lock(&self.queue).rollups);
        let mut pause = FIRST_PAUSE;
        while let Err(error) = self.writer.add_rollups(&mut adding).await {
            self.note(Some(&error));
            sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Says so when writes start and stop failing, not for each one.
    fn note(&self, error: Option<&StoreError>) {
        match (self.is_failing.swap(error.is_some(), Ordering::Relaxed), error) {
            (false, Some(error)) => tracing::warn!(%error, "calls are logged but not being stored"),
            (true, None) => tracing::info!("calls are being stored again"),
            _ => {}
        }
    }
}
