//! The calls that wait for the store.
//!
//! A write may be cancelled at any point, so a call leaves only once it is known to be stored, and
//! only then is it counted toward the rollups for good.

use std::{
    collections::VecDeque,
    mem,
    pin::pin,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, SystemTime},
};

use crate::table::{CallWriter, EncodedCall, Rollups};
use arc_swap::ArcSwap;
use futures_util::future::{join, join_all};
use portico_store::StoreError;
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use super::lock;

/// About 30,000 ordinary calls.
const MOST_QUEUED_BYTES: usize = 16 * 1024 * 1024;
const PARALLEL_BATCHES: usize = 16;
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// After this many refusals in a row, calls are given up, so that they cannot hold up the rest.
const MOST_REFUSALS: u32 = 5;
/// Once flushes have failed for this long, the instance may well end before the store is back.
const OVERDUE_AFTER: Duration = Duration::from_mins(1);
/// How long a call may be in the rollups without being stored. Half of a flush's time on Lambda.
const AHEAD_FOR: Duration = Duration::from_millis(500);

pub(super) struct Outbox {
    writer: ArcSwap<CallWriter>,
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
    /// How many calls were ever queued, and how many of those are stored or given up.
    queued: usize,
    settled: usize,
    /// Given up, and not yet reported.
    lost: usize,
    /// Of the calls ever queued, the first so many need no report as late, or as overdue.
    late_up_to: usize,
    overdue_up_to: usize,
    /// By the wall clock, which also counts the time spent frozen.
    behind_since: Option<SystemTime>,
}

/// The calls that the store lacks after a flush. Each is counted once as late, and once as lost.
#[derive(Debug, Default, Eq, PartialEq)]
pub(super) struct Arrears {
    /// Waiting for the next flush.
    pub(super) late: usize,
    /// Given up, or overdue.
    pub(super) lost: usize,
}

impl Queue {
    /// `due` is what `queued` was when the flush began: later calls have a flush of their own.
    fn arrears(&mut self, due: usize, now: SystemTime) -> Arrears {
        let settled = self.settled;
        let report = |up_to: &mut usize| {
            let reported = settled.max(*up_to);
            *up_to = reported.max(due);
            *up_to - reported
        };
        let mut arrears = Arrears { late: 0, lost: mem::take(&mut self.lost) };
        if settled >= due {
            self.behind_since = None;
            return arrears;
        }
        arrears.late = report(&mut self.late_up_to);
        let since = *self.behind_since.get_or_insert(now);
        if now.duration_since(since).is_ok_and(|behind| behind >= OVERDUE_AFTER) {
            arrears.lost += report(&mut self.overdue_up_to);
        }
        arrears
    }
}

impl Outbox {
    pub(super) fn new(writer: CallWriter) -> Self {
        Self {
            writer: ArcSwap::from_pointee(writer),
            queue: Mutex::default(),
            filled: Notify::new(),
            sending: tokio::sync::Mutex::default(),
            adding: tokio::sync::Mutex::default(),
            is_failing: AtomicBool::new(false),
        }
    }

    pub(super) fn writer(&self) -> Arc<CallWriter> {
        self.writer.load_full()
    }

    pub(super) fn set_writer(&self, writer: CallWriter) {
        self.writer.store(Arc::new(writer));
    }

    pub(super) fn push(&self, call: EncodedCall) {
        let mut queue = lock(&self.queue);
        if queue.bytes > MOST_QUEUED_BYTES {
            queue.lost += 1;
            return self.writer().count_lost(&mut queue.rollups, &call);
        }
        queue.queued += 1;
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

    /// How many calls were ever queued.
    pub(super) fn queued(&self) -> usize {
        lock(&self.queue).queued
    }

    /// What has newly gone missing of the first `due` calls.
    pub(super) fn arrears(&self, due: usize) -> Arrears {
        lock(&self.queue).arrears(due, SystemTime::now())
    }

    /// Writes the first `due` calls and their rollups in one round trip, since on Lambda that time
    /// is billed. The calls are counted ahead, and that count is then taken back: storing a call
    /// counts it again, so all that is left to write is a correction for those that are not stored.
    pub(super) async fn write_all(&self, due: usize) {
        let ahead = self.count_ahead();
        let mut writes = pin!(join(self.write_calls(due), self.write_rollups()));
        let is_written = timeout(AHEAD_FOR, &mut writes).await.is_ok();
        lock(&self.queue).rollups.take_back(ahead);
        if !is_written {
            join(writes, self.write_rollups()).await;
        }
        self.write_rollups().await;
    }

    fn count_ahead(&self) -> Rollups {
        let (writer, mut ahead) = (self.writer(), Rollups::default());
        let mut queue = lock(&self.queue);
        // Calls that are on their way already mean a slow store, or a flush that overlaps this one.
        let is_idle = queue.settled + queue.calls.len() == queue.queued;
        if is_idle && !writer.counts_as_it_puts() {
            queue.calls.iter().for_each(|call| writer.count_stored(&mut ahead, call));
            queue.rollups.absorb(&mut ahead.clone());
        }
        ahead
    }

    /// Writes the first `due` calls, for as long as that takes.
    pub(super) async fn write_calls(&self, due: usize) {
        let mut sending = self.sending.lock().await;
        let (mut pause, mut refusals) = (FIRST_PAUSE, 0);
        while lock(&self.queue).settled < due {
            // A batch whose reply was lost must be sent again as it was.
            if sending.is_empty() {
                self.take(&mut sending);
            }
            let writer = self.writer();
            let batches = sending.chunks(CallWriter::BATCH).map(|batch| writer.put(batch));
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

    fn take(&self, sending: &mut Vec<EncodedCall>) {
        let Queue { calls, bytes, .. } = &mut *lock(&self.queue);
        let count = calls.len().min(PARALLEL_BATCHES * CallWriter::BATCH);
        sending.extend(calls.drain(..count).inspect(|call| *bytes -= call.json().len()));
    }

    /// Keeps only the calls that have to be sent again.
    fn settle(
        &self,
        sending: &mut Vec<EncodedCall>,
        outcomes: &[Result<Vec<usize>, StoreError>],
        gives_up: bool,
    ) {
        let (writer, sent) = (self.writer(), sending.len());
        let (mut rollups, mut lost) = (Rollups::default(), 0);
        for (index, call) in mem::take(sending).into_iter().enumerate() {
            match &outcomes[index / CallWriter::BATCH] {
                Ok(unprocessed) if !unprocessed.contains(&(index % CallWriter::BATCH)) => {
                    if !writer.counts_as_it_puts() {
                        writer.count_stored(&mut rollups, &call);
                    }
                }
                Err(StoreError::Refused(_)) if gives_up => {
                    writer.count_lost(&mut rollups, &call);
                    lost += 1;
                }
                _ => sending.push(call),
            }
        }
        let mut queue = lock(&self.queue);
        queue.rollups.absorb(&mut rollups);
        queue.settled += sent - sending.len();
        queue.lost += lost;
    }

    pub(super) async fn write_rollups(&self) {
        let mut adding = self.adding.lock().await;
        adding.absorb(&mut lock(&self.queue).rollups);
        let mut pause = FIRST_PAUSE;
        while let Err(error) = self.writer().add_rollups(&mut adding).await {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_late_at_first_and_lost_only_once_it_is_overdue() {
        let mut queue = Queue { queued: 3, ..Queue::default() };
        let at = |second| SystemTime::UNIX_EPOCH + Duration::from_secs(second);
        assert_eq!(queue.arrears(2, at(0)), Arrears { late: 2, lost: 0 });
        assert_eq!(queue.arrears(3, at(59)), Arrears { late: 1, lost: 0 });
        assert_eq!(queue.arrears(3, at(60)), Arrears { late: 0, lost: 3 });
        assert_eq!(queue.arrears(3, at(61)), Arrears::default());

        // The fourth came during this flush, and the store is back.
        (queue.queued, queue.settled) = (4, 3);
        assert_eq!(queue.arrears(3, at(62)), Arrears::default());
        assert_eq!(queue.arrears(4, at(200)), Arrears { late: 1, lost: 0 });
    }
}
