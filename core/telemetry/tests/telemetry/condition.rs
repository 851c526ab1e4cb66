//! Whether a vertical is failing now, and since when.

use std::time::Duration;

use jiff::Timestamp;
use portico_protocol::FailureKind::{self, CircuitOpen, Timeout, ToolError};
use portico_telemetry::{Condition, Light, Settings, Window};

use crate::rig::{ALL, Call, Rig};

const OK: Option<FailureKind> = None;

/// Runs of calls that end alike, oldest first, the last of them `gap` seconds old. Also gives the time
/// at which each run starts.
fn history(
    vertical: &str,
    gap: u64,
    runs: &[(usize, Option<FailureKind>)],
) -> (Vec<Call>, Vec<Timestamp>) {
    let count: usize = runs.iter().map(|(calls, _)| calls).sum();
    let now = Timestamp::from_second(Timestamp::now().as_second() - 1).unwrap();
    let (mut calls, mut starts) = (Vec::new(), Vec::new());
    for &(length, failure) in runs {
        let time = |n: usize| now - Duration::from_secs((count - n) as u64 * gap);
        starts.push(time(calls.len()));
        for _ in 0..length {
            let call = Call { time: time(calls.len()), ..Call::to(&format!("{vertical}_get")) };
            calls.push(failure.into_iter().fold(call, |call, kind| call.failing(kind, "")));
        }
    }
    (calls, starts)
}

async fn condition_after(calls: Vec<Call>) -> Condition {
    let rig = Rig::new().await;
    rig.record(Settings { shards: 2, ..Settings::default() }, calls).await;
    rig.reader.health(ALL, Window::Hour, &[]).await.unwrap().verticals.remove(0).condition
}

#[tokio::test]
async fn an_outage_shows_at_once_and_from_its_first_call_however_long_it_lasts() {
    for (gap, good, refused) in [(1, 600, 0), (1, 50, 400), (60, 5, 130)] {
        let (calls, starts) =
            history("shop", gap, &[(good, OK), (3, Some(Timeout)), (refused, Some(CircuitOpen))]);
        let condition = condition_after(calls).await;
        let failing = condition.failing.unwrap();
        assert_eq!(
            (condition.light, failing.since, failing.confirmed),
            (Light::Red, starts[1], true)
        );
        assert_eq!(failing.reason, "The vertical timed out");
    }
}

#[tokio::test]
async fn an_outage_ends_with_the_next_good_call_also_the_second_time() {
    let (calls, starts) =
        history("shop", 1, &[(2, OK), (30, Some(Timeout)), (2, OK), (9, Some(Timeout)), (1, OK)]);
    let Condition { light, failing, recovered_at } = condition_after(calls).await;
    assert_eq!((light, failing, recovered_at), (Light::Green, None, Some(starts[4])));
}

#[tokio::test]
async fn every_other_call_failing_is_failing_and_a_stray_error_is_not() {
    let runs = [[(20, OK)].as_slice(), &[(1, Some(ToolError)), (1, OK)].repeat(10)].concat();
    let (calls, starts) = history("shop", 1, &runs);
    let failing = condition_after(calls).await.failing.unwrap();
    assert_eq!((failing.since, failing.failed, failing.out_of), (starts[1], 10, 40));

    let stray = condition_after(history("shop", 1, &[(150, OK), (1, Some(Timeout))]).0).await;
    assert_eq!((stray.light, stray.failing), (Light::Green, None));
    let quiet =
        condition_after(history("shop", 1, &[(5, OK), (2, Some(ToolError)), (1, OK)]).0).await;
    assert_eq!((quiet.light, quiet.failing), (Light::Yellow, None));
    let retries = condition_after(history("shop", 1, &[(9, OK), (3, Some(ToolError))]).0).await;
    assert!(!retries.failing.unwrap().confirmed);
}

#[tokio::test]
async fn the_worst_is_first_whatever_its_name_and_its_past() {
    let rig = Rig::new().await;
    let recovered = history("a", 20, &[(60, Some(Timeout)), (45, OK)]).0;
    let partly = history("b", 1, &[(1, Some(Timeout)), (1, OK)].repeat(5)).0;
    let wholly = history("c", 1, &[(500, OK), (4, Some(Timeout))]).0;
    rig.record(Settings::default(), [recovered, partly, wholly].concat()).await;
    for window in [Window::Hour, Window::Day] {
        let health = rig.reader.health(ALL, window, &[]).await.unwrap();
        let rows = health.verticals.iter().map(|it| (it.vertical.as_str(), it.condition.light));
        assert_eq!(
            Vec::from_iter(rows),
            [("c", Light::Red), ("b", Light::Red), ("a", Light::Green)]
        );
    }
}

#[tokio::test]
async fn previews_count_for_nothing_and_the_breaker_for_no_latency() {
    let rig = Rig::new().await;
    let (mut calls, _) =
        history("shop", 1, &[(1, Some(Timeout)), (9, Some(CircuitOpen)), (20, OK)]);
    calls[1..10].iter_mut().for_each(|call| call.latency = Duration::from_micros(180));
    calls[10..].iter_mut().for_each(|call| call.bypass = true);
    let lambda = rig.lambda(Settings::default()).await;
    calls.iter().for_each(|call| call.record(&lambda));
    assert_eq!(rig.log.lines().iter().filter(|line| line["Calls"] == 1).count(), 10);

    rig.record(Settings::default(), calls).await;
    let health = rig.reader.health(ALL, Window::Hour, &[]).await.unwrap();
    assert_eq!((health.totals.calls, health.verticals[0].condition.light), (10, Light::Red));
    assert!(health.totals.p50_ms.unwrap() > 30.0);
}
