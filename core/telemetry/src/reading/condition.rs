//! How a vertical is doing now, as against over the last hour.
//!
//! Rollups say which verticals had errors in their last minutes. Only the order of the calls can
//! say whether those go on, so for these verticals the newest records are read too.

use std::collections::BTreeMap;

use jiff::Timestamp;
use portico_protocol::{CallStatus, FailureKind};
use portico_store::StoreError;
use serde::{Deserialize, Serialize};

use super::{Figures, Light, Thresholds};
use crate::table::{CallQuery, CallReader, CallRecord, Period, Rollup, Shard, Tally};

const RECENT_MINUTES: i64 = 5;
/// This many failures in a row are an outage, whatever went before.
const OUTAGE: usize = 3;
/// A model that retries a wrong id gets a few tool errors in a row from a sound server.
const OUTAGE_OF_TOOL_ERRORS: usize = 5;
const LONGEST_OUTAGE_TRACED: i64 = 7 * 24 * 3600;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    pub light: Light,
    /// Set while errors make the light red.
    pub failing: Option<Failing>,
    /// The first good call after an outage that has just ended.
    pub recovered_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failing {
    pub since: Timestamp,
    /// The newest failure, in the proxy's own words.
    pub reason: String,
    /// Set when no other tool is among the failures.
    pub tool: Option<String>,
    /// Of the newest calls, this many failed.
    pub failed: usize,
    pub out_of: usize,
    pub last_failure: Timestamp,
    /// Enough calls have failed to be worth a message to the team.
    pub confirmed: bool,
}

/// One vertical's tallies, by the start of their period.
pub(super) type Tallies = BTreeMap<i64, Tally>;

pub(super) fn tallies<'a>(rollups: impl IntoIterator<Item = &'a Rollup>) -> Tallies {
    let mut tallies = Tallies::new();
    for rollup in rollups.into_iter().filter(|rollup| rollup.tally.routed() > 0) {
        *tallies.entry(rollup.start).or_default() += &rollup.tally;
    }
    tallies
}

/// The minutes up to the vertical's newest call.
pub(super) fn recent(minutes: &Tallies) -> Figures {
    let newest = minutes.last_key_value().map_or(0, |(start, _)| *start);
    let first = newest - (RECENT_MINUTES - 1) * Period::Minute.seconds();
    Figures::sum(minutes.range(first..).map(|(_, tally)| tally))
}

pub(super) struct Examination<'a> {
    pub(super) table: &'a CallReader,
    pub(super) thresholds: Thresholds,
    pub(super) shards: Vec<Shard>,
    pub(super) minutes: &'a Tallies,
    /// How many calls may be read.
    pub(super) limit: usize,
}

impl Examination<'_> {
    pub(super) async fn condition(self) -> Result<Condition, StoreError> {
        let recent = recent(self.minutes);
        let by_rollups =
            Condition { light: self.thresholds.light(&recent), ..Condition::default() };
        if recent.errors == 0 {
            return Ok(by_rollups);
        }
        let since =
            self.minutes.keys().next().and_then(|start| Timestamp::from_second(*start).ok());
        let newest = CallQuery { limit: self.limit, since, ..CallQuery::default() };
        let calls = self.table.routed_calls(&self.shards, &newest).await?;
        let Some(sample) = Sample::of(&calls) else { return Ok(by_rollups) };

        let figures = sample.figures();
        let is_red = |figures: &Figures| self.thresholds.error_light(figures) == Light::Red;
        if !(sample.is_outage || is_red(&recent) && is_red(&figures)) {
            let light = self.thresholds.milder_light(&recent, &figures);
            return Ok(Condition { light, failing: None, recovered_at: sample.recovered_at });
        }
        // The sample may have begun in the middle of the trouble.
        let reaches_back = match sample.is_outage {
            true => sample.calls.len() == calls.len(),
            false => calls.len() == self.limit,
        };
        let first =
            if reaches_back { self.first_failures(sample.is_outage).await? } else { vec![] };
        // On a quiet vertical one or two errors make a high rate, which a good call puts in doubt.
        let failing =
            sample.failing(&first).filter(|it| it.confirmed || calls[0].status != CallStatus::Ok);
        let light = if failing.is_some() { Light::Red } else { Light::Yellow };
        Ok(Condition { light, failing, recovered_at: None })
    }

    /// The calls with which the trouble began, as nearly as rollups can place them.
    async fn first_failures(&self, is_outage: bool) -> Result<Vec<CallRecord>, StoreError> {
        let is_bad = |tally: &Tally| match is_outage {
            true => tally.errors == tally.routed(),
            false => self.thresholds.error_light(&tally.into()) == Light::Red,
        };
        // An outage began in the last period that had a good call, and a high rate after it.
        let onset = |tallies: &Tallies| {
            let (start, _) = tallies.iter().rfind(|(_, tally)| !is_bad(tally))?;
            if is_outage { Some(*start) } else { tallies.range(start + 1..).next().map(|it| *it.0) }
        };
        let start = if self.minutes.values().all(is_bad) {
            let earliest = Timestamp::now().as_second() - LONGEST_OUTAGE_TRACED;
            let hours = self.table.rollups(&self.shards, Period::Hour, earliest).await?;
            Some(onset(&tallies(&hours)).unwrap_or(earliest))
        } else {
            onset(self.minutes)
        };
        let Some(start) = start.and_then(|start| Timestamp::from_second(start).ok()) else {
            return Ok(Vec::new());
        };
        let failures =
            CallQuery { limit: OUTAGE, status: Some(CallStatus::Error), ..CallQuery::default() };
        self.table.routed_calls(&self.shards, &failures.starting_at(start)).await
    }
}

/// The calls that say how a vertical is now, newest first: those of the outage that goes on, or
/// else all but those of outages that have ended.
struct Sample<'a> {
    calls: Vec<&'a CallRecord>,
    is_outage: bool,
    recovered_at: Option<Timestamp>,
}

impl<'a> Sample<'a> {
    fn of(calls: &'a [CallRecord]) -> Option<Self> {
        let is_outage = |run: &[CallRecord]| run.len() >= OUTAGE && run[0].status != CallStatus::Ok;
        let runs: Vec<_> = calls.chunk_by(|one, other| one.status == other.status).collect();
        let newest = *runs.first()?;
        if is_outage(newest) {
            return Some(Self {
                calls: newest.iter().collect(),
                is_outage: true,
                recovered_at: None,
            });
        }
        let has_recovered = runs.get(1).is_some_and(|run| is_outage(run));
        Some(Self {
            recovered_at: newest.last().filter(|_| has_recovered).map(|call| call.time),
            calls: runs.into_iter().filter(|run| !is_outage(run)).flatten().collect(),
            is_outage: false,
        })
    }

    fn figures(&self) -> Figures {
        let mut tally = Tally::default();
        for call in &self.calls {
            tally.count(call.status, call.upstream_ms.map(|_| call.latency_ms));
        }
        Figures::from(&tally)
    }

    fn failing(&self, first: &[CallRecord]) -> Option<Failing> {
        let failures: Vec<_> =
            self.calls.iter().copied().filter(|it| it.status != CallStatus::Ok).collect();
        let all = || failures.iter().copied().chain(first);
        // That the breaker is open says nothing of why.
        let telling = all().find(|call| call.code != Some(FailureKind::CircuitOpen));
        let reason = telling.or(failures.first().copied())?.reason();
        let tool = &failures.first()?.tool;
        let are_tool_errors = all().all(|call| call.code == Some(FailureKind::ToolError));
        Some(Failing {
            since: all().map(|call| call.time).min()?,
            reason,
            tool: all().all(|call| call.tool == *tool).then(|| tool.clone()),
            failed: failures.len(),
            out_of: self.calls.len(),
            last_failure: failures.first()?.time,
            confirmed: failures.len()
                >= if are_tool_errors { OUTAGE_OF_TOOL_ERRORS } else { OUTAGE },
        })
    }
}
