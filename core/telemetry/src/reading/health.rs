//! Whether a vertical is the problem, from rollups.

use std::{cmp::Reverse, collections::BTreeMap};

use super::Condition;
use crate::table::{Period, Rollup, Tally};
use jiff::Timestamp;
use portico_protocol::VerticalId;
use serde::{Deserialize, Serialize};

/// From where a vertical shows yellow and red.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Thresholds {
    pub yellow_error_rate: f64,
    pub red_error_rate: f64,
    pub yellow_p95_ms: f64,
    pub red_p95_ms: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            yellow_error_rate: 0.01,
            red_error_rate: 0.05,
            yellow_p95_ms: 2000.0,
            red_p95_ms: 5000.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Window {
    /// This minute and the 59 before it.
    #[default]
    Hour,
    /// This hour and the 23 before it.
    Day,
}

impl Window {
    fn period(self) -> Period {
        match self {
            Self::Hour => Period::Minute,
            Self::Day => Period::Hour,
        }
    }

    fn points(self) -> usize {
        match self {
            Self::Hour => 60,
            Self::Day => 24,
        }
    }

    pub(super) fn start(self, now: Timestamp) -> i64 {
        self.period().start(now) - (self.points() as i64 - 1) * self.period().seconds()
    }
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Light {
    /// No call reached the vertical in the last hour.
    #[default]
    Idle,
    Green,
    Yellow,
    Red,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub calls: u64,
    pub errors: u64,
    /// Refused by the proxy. These count toward neither the error rate nor the latencies.
    pub blocked: u64,
    /// Calls in whose result the guard found something.
    pub guarded: u64,
    /// Calls that were logged but not stored. They are in no other figure.
    pub lost: u64,
    /// From 0 to 1.
    pub error_rate: Option<f64>,
    pub p50_ms: Option<f64>,
    pub p95_ms: Option<f64>,
}

impl From<&Tally> for Figures {
    fn from(tally: &Tally) -> Self {
        let routed = tally.routed();
        Self {
            calls: tally.calls,
            errors: tally.errors,
            blocked: tally.blocked,
            guarded: tally.guarded,
            lost: tally.lost,
            error_rate: (routed > 0).then(|| tally.errors as f64 / routed as f64),
            p50_ms: tally.percentile_ms(0.5),
            p95_ms: tally.percentile_ms(0.95),
        }
    }
}

impl Figures {
    pub(super) fn sum<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> Self {
        let mut total = Tally::default();
        tallies.into_iter().for_each(|tally| total += tally);
        Self::from(&total)
    }
}

impl Thresholds {
    pub fn error_light(&self, figures: &Figures) -> Light {
        grade(figures.error_rate, self.yellow_error_rate, self.red_error_rate)
    }

    pub fn latency_light(&self, figures: &Figures) -> Light {
        grade(figures.p95_ms, self.yellow_p95_ms, self.red_p95_ms)
    }

    pub(super) fn light(&self, figures: &Figures) -> Light {
        self.error_light(figures).max(self.latency_light(figures))
    }

    /// The trouble that both sets of figures show.
    pub(super) fn milder_light(&self, one: &Figures, other: &Figures) -> Light {
        let errors = self.error_light(one).min(self.error_light(other));
        errors.max(self.latency_light(one).min(self.latency_light(other)))
    }
}

fn grade(value: Option<f64>, yellow: f64, red: f64) -> Light {
    match value {
        None => Light::Idle,
        Some(value) if value > 0.0 && value >= red => Light::Red,
        Some(value) if value > 0.0 && value >= yellow => Light::Yellow,
        Some(_) => Light::Green,
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// When its minute or hour starts.
    pub time: Timestamp,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Debug, Serialize)]
pub struct VerticalHealth {
    pub vertical: VerticalId,
    /// Now, whatever the window.
    #[serde(flatten)]
    pub condition: Condition,
    #[serde(flatten)]
    pub totals: Figures,
    /// Oldest first, with a point for every minute or hour.
    pub series: Vec<Point>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub as_of: Timestamp,
    pub window: Window,
    pub thresholds: Thresholds,
    /// Of all verticals, and of calls to unknown tools.
    pub totals: Figures,
    /// The worst first: by light, then by error rate, then by latency.
    pub verticals: Vec<VerticalHealth>,
}

impl Health {
    pub(super) fn of<'a>(
        rollups: &'a [Rollup],
        mut conditions: BTreeMap<VerticalId, Condition>,
        known: impl Iterator<Item = &'a VerticalId>,
        window: Window,
        now: Timestamp,
        thresholds: Thresholds,
    ) -> Self {
        let (start, step) = (window.start(now), window.period().seconds());
        let empty = || vec![Tally::default(); window.points()];
        let mut series: BTreeMap<_, _> = known.map(|vertical| (vertical, empty())).collect();
        for rollup in rollups {
            if let Some(vertical) = &rollup.vertical {
                // An instance whose clock is ahead counts toward the newest point.
                let point = (((rollup.start - start) / step) as usize).min(window.points() - 1);
                series.entry(vertical).or_insert_with(empty)[point] += &rollup.tally;
            }
        }
        let describe = |(vertical, tallies): (&VerticalId, Vec<Tally>)| {
            let totals = Figures::sum(&tallies);
            let points = tallies.iter().zip(0..).map(|(tally, index)| Point {
                time: Timestamp::from_second(start + index * step).unwrap_or(now),
                figures: tally.into(),
            });
            let condition = conditions.remove(vertical).unwrap_or_default();
            VerticalHealth {
                vertical: vertical.clone(),
                condition,
                totals,
                series: points.collect(),
            }
        };
        let mut verticals: Vec<_> = series.into_iter().map(describe).collect();
        verticals.sort_by_key(|vertical| Reverse(vertical.badness()));
        let totals = Figures::sum(rollups.iter().map(|one| &one.tally));
        Self { as_of: now, window, thresholds, totals, verticals }
    }
}

impl VerticalHealth {
    fn badness(&self) -> (Light, [u64; 3]) {
        let now = self.condition.failing.as_ref().map(|it| it.failed as f64 / it.out_of as f64);
        // The bits of numbers that are not negative sort as the numbers do.
        let figures = [now, self.totals.error_rate, self.totals.p95_ms];
        (self.condition.light, figures.map(|figure| figure.unwrap_or(0.0).to_bits()))
    }
}

#[cfg(test)]
mod tests {
    use portico_protocol::CallStatus::{self, Blocked, Error, Ok};

    use super::*;

    fn light(calls: &[(usize, CallStatus, f64)]) -> Light {
        let mut tally = Tally::default();
        for &(count, status, latency_ms) in calls {
            (0..count).for_each(|_| tally.count(status, Some(latency_ms)));
        }
        Thresholds::default().light(&Figures::from(&tally))
    }

    #[test]
    fn the_worse_of_errors_and_latency_decides() {
        assert_eq!(light(&[(999, Ok, 40.0), (1, Error, 40.0)]), Light::Green);
        assert_eq!(light(&[(99, Ok, 40.0), (1, Error, 40.0)]), Light::Yellow);
        assert_eq!(light(&[(95, Ok, 40.0), (5, Error, 40.0)]), Light::Red);
        assert_eq!(light(&[(95, Ok, 40.0), (5, Ok, 9000.0)]), Light::Green);
        assert_eq!(light(&[(94, Ok, 40.0), (6, Ok, 3000.0)]), Light::Yellow);
        assert_eq!(light(&[(94, Ok, 40.0), (6, Ok, 9000.0)]), Light::Red);
    }

    #[test]
    fn refused_calls_neither_blame_nor_excuse_a_vertical() {
        assert_eq!(light(&[(500, Blocked, 0.1)]), Light::Idle);
        assert_eq!(light(&[(500, Blocked, 0.1), (1, Ok, 40.0)]), Light::Green);
        assert_eq!(light(&[(500, Blocked, 0.1), (1, Error, 40.0)]), Light::Red);
        assert_eq!(light(&[(500, Blocked, 0.1), (1, Ok, 9000.0)]), Light::Red);
    }
}
