//! Counts that can be added up across instances, shards and periods without losing accuracy.

use std::{collections::BTreeMap, ops::AddAssign};

use jiff::Timestamp;
use portico_protocol::CallStatus;

use super::EncodedCall;

/// A tally as attributes. Each is a top-level one, since `ADD` cannot start a map, and negative
/// where a count is taken back.
pub(super) type Counts = BTreeMap<String, i64>;

/// Latency buckets end at 0.2 ms, and then at 1.25 times the one before, up to about 43 s.
const FIRST_BUCKET_MS: f64 = 0.2;
const GROWTH: f64 = 1.25;
const LAST_BUCKET: u8 = 55;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Period {
    Minute,
    Hour,
}

impl Period {
    pub fn seconds(self) -> i64 {
        match self {
            Self::Minute => 60,
            Self::Hour => 3600,
        }
    }

    /// The start of the period that holds `time`, in epoch seconds.
    pub fn start(self, time: Timestamp) -> i64 {
        self.round_down(time.as_second())
    }

    pub(super) fn round_down(self, second: i64) -> i64 {
        second - second.rem_euclid(self.seconds())
    }
}

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Tally {
    /// Stored calls of every status, but for previews and the bypass.
    pub calls: u64,
    pub errors: u64,
    pub blocked: u64,
    /// Calls in whose result the guard found something.
    pub guarded: u64,
    /// Calls that were logged but given up, and not imported since. They are in no other count.
    pub lost: u64,
    /// Calls that were stored from their log lines.
    pub(super) imported: u64,
    /// For each tool, the calls that fitted only its previous definition.
    pub previous: BTreeMap<String, u64>,
    /// Calls that the vertical was asked, by latency bucket.
    latencies: BTreeMap<u8, u64>,
}

impl Tally {
    /// `latency_ms` is `None` when the vertical was not asked.
    pub fn count(&mut self, status: CallStatus, latency_ms: Option<f64>) {
        self.calls += 1;
        self.blocked += u64::from(status == CallStatus::Blocked);
        self.errors += u64::from(status == CallStatus::Error);
        if let Some(latency_ms) = latency_ms.filter(|_| status != CallStatus::Blocked) {
            let bucket = (latency_ms / FIRST_BUCKET_MS).log(GROWTH).ceil() as u8;
            *self.latencies.entry(bucket.min(LAST_BUCKET)).or_default() += 1;
        }
    }

    /// The calls that were not blocked.
    pub fn routed(&self) -> u64 {
        self.calls.saturating_sub(self.blocked)
    }

    pub(super) fn count_call(&mut self, call: &EncodedCall) {
        self.count(call.status, call.latency_ms);
        self.guarded += u64::from(call.guarded);
        if let Some(tool) = &call.outdated_tool {
            *self.previous.entry(tool.clone()).or_default() += 1;
        }
    }

    /// The latency that this share of the routed calls stayed within, give or take 12%.
    pub fn percentile_ms(&self, share: f64) -> Option<f64> {
        let rank = (self.latencies.values().sum::<u64>() as f64 * share).ceil() as u64;
        let mut seen = 0;
        let (&bucket, _) = self.latencies.iter().find(|(_, count)| {
            seen += **count;
            seen >= rank
        })?;
        let middle = FIRST_BUCKET_MS * GROWTH.powf(f64::from(bucket) - 0.5);
        Some((middle * 100.0).round() / 100.0)
    }

    pub(super) fn counts(&self) -> Counts {
        let totals = [
            ("calls", self.calls),
            ("errors", self.errors),
            ("blocked", self.blocked),
            ("guarded", self.guarded),
            ("lost", self.lost),
            ("imported", self.imported),
        ];
        (totals.into_iter().map(|(name, count)| (name.to_owned(), count)))
            .chain(self.latencies.iter().map(|(bucket, &count)| (format!("b{bucket:02}"), count)))
            .chain(self.previous.iter().map(|(tool, &count)| (format!("p#{tool}"), count)))
            .map(|(name, count)| (name, count.cast_signed()))
            .collect()
    }

    pub(super) fn of(counts: &Counts) -> Self {
        let mut tally = Self::default();
        for (name, &count) in counts.iter().filter(|(_, count)| **count > 0) {
            let count = count.unsigned_abs();
            match name.as_str() {
                "calls" => tally.calls = count,
                "errors" => tally.errors = count,
                "blocked" => tally.blocked = count,
                "guarded" => tally.guarded = count,
                "lost" => tally.lost = count,
                "imported" => tally.imported = count,
                name => {
                    if let Some(tool) = name.strip_prefix("p#") {
                        tally.previous.insert(tool.into(), count);
                    } else if let Some(Ok(bucket)) = name.strip_prefix('b').map(str::parse) {
                        tally.latencies.insert(bucket, count);
                    }
                }
            }
        }
        tally.lost = tally.lost.saturating_sub(tally.imported);
        tally
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.calls += other.calls;
        self.errors += other.errors;
        self.blocked += other.blocked;
        self.guarded += other.guarded;
        self.lost += other.lost;
        self.imported += other.imported;
        for (tool, count) in &other.previous {
            *self.previous.entry(tool.clone()).or_default() += count;
        }
        for (&bucket, count) in &other.latencies {
            *self.latencies.entry(bucket).or_default() += count;
        }
    }
}
