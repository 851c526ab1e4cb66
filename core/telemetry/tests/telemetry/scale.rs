//! Too much for any but the embedded store.

use std::time::Duration;

use portico_protocol::{CallStatus, FailureKind};
use portico_telemetry::{
    CallKey, CallQuery, CallRecord, CallWriter, EncodedCall, Reader, Rollups, Settings, Telemetry,
    Window, parse_query,
};
use portico_testkit::eventually;
use serde_json::json;

use crate::rig::{ALL, Call, Rig, period};

const TOOLS: [&str; 4] = ["hotel_search", "flug_search", "hotel_book", "bahn_search"];

fn call(n: usize) -> Call {
    let latency = Duration::from_micros(500 + (n * n % 9973 * 173) as u64);
    match (n % 25, Call { latency, ..Call::to(TOOLS[n % 4]) }) {
        (0, call) => call.failing(FailureKind::Timeout, ""),
        (1 | 2, call) => call.refused_for(json!({})),
        (_, call) => call,
    }
}

#[tokio::test]
async fn two_instances_store_every_call_and_their_rollups_match_the_records() {
    let rig = Rig::new().await;
    let settings = |shards| Settings { shards, ..Settings::default() };
    let instances =
        [2, 3].map(|n| Telemetry::for_server(settings(n), Some(rig.store.clone()), None));
    for n in 0..10_000 {
        call(n).record(&instances[n / 7 % 2]);
        tokio::task::yield_now().await;
    }
    eventually("all are counted", async || (rig.totals().await.calls >= 10_000).then_some(()))
        .await;

    let records = rig.all_calls().await;
    assert_eq!(records.len(), 10_000);
    assert!(records.is_sorted_by(|newer, older| newer.key > older.key && newer.time >= older.time));
    for window in [Window::Hour, Window::Day] {
        let health = rig.reader.health(ALL, window, &[]).await.unwrap();
        assert_eq!(health.verticals.len(), 3);
        for row in health.verticals {
            let own =
                || records.iter().filter(|call| call.vertical.as_ref() == Some(&row.vertical));
            let count = |status| own().filter(|call| call.status == status).count() as u64;
            let (totals, errors) = (row.totals, count(CallStatus::Error));
            assert_eq!((totals.calls, totals.errors), (own().count() as u64, errors));
            assert_eq!((totals.blocked, totals.lost), (count(CallStatus::Blocked), 0));

            let routed = own().filter(|call| call.status != CallStatus::Blocked);
            let mut latencies: Vec<_> = routed.map(|call| call.latency_ms).collect();
            latencies.sort_by(f64::total_cmp);
            assert_eq!(totals.error_rate, Some(errors as f64 / latencies.len() as f64));
            for (percent, shown) in [(50, totals.p50_ms), (95, totals.p95_ms)] {
                let exact = latencies[(latencies.len() * percent).div_ceil(100) - 1];
                assert!((shown.unwrap() / exact - 1.0).abs() < 0.12, "{shown:?} for {exact}");
            }
        }
    }
}

/// Stores call `n`, for each of `numbers`, `n` milliseconds before `model`.
async fn store_older(rig: &Rig, model: &CallRecord, numbers: std::ops::Range<usize>) {
    let writer = CallWriter::new(rig.store.clone(), 1, Settings::default().retention);
    let encode = |n: usize| {
        let (id, time) = (format!("call-{n}"), model.time - Duration::from_millis(n as u64));
        let dated =
            uuid::Builder::from_unix_timestamp_millis(time.as_millisecond() as u64, &[0; 10]);
        let id = if n.is_multiple_of(100) { id } else { dated.into_uuid().to_string() };
        EncodedCall::from(CallRecord {
            key: CallKey::new(&id, time),
            vertical: TOOLS[n % 4].split('_').next().map(Into::into),
            tool: TOOLS[n % 4].into(),
            status: if n.is_multiple_of(25) { CallStatus::Error } else { CallStatus::Ok },
            conversation: n.is_multiple_of(3).then(|| format!("h_{:024x}", n / 15)),
            id,
            time,
            ..model.clone()
        })
    };
    let mut rollups = Rollups::default();
    for batch in Vec::from_iter(numbers).chunks(CallWriter::BATCH) {
        let calls: Vec<_> = batch.iter().copied().map(encode).collect();
        assert!(writer.put(&calls).await.unwrap().is_empty());
        calls.iter().for_each(|call| writer.count_stored(&mut rollups, call));
    }
    writer.add_rollups(&mut rollups).await.unwrap();
}

/// How many items each page reads.
async fn items_read(rig: &Rig) -> Vec<(&'static str, u64)> {
    let reader = Reader::new(Some(&rig.relayed), Default::default());
    let mut counts = Vec::new();
    let mut note = |page| {
        let usage = rig.relay.take_usage();
        assert!(usage.operations.iter().all(|operation| operation == "Query"), "{usage:?}");
        counts.push((page, usage.items_read));
    };
    for (page, filter) in [
        ("newest", ("limit", "50")),
        ("idle poll", ("since", "35s")),
        ("errors", ("status", "error")),
        ("one request", ("id", "call-500")),
        ("one conversation", ("conversation", "h_000000000000000000000007")),
        ("no such tool", ("tool", "hotel_nothing")),
    ] {
        reader.calls(ALL, &parse_query([filter]).unwrap()).await.unwrap();
        note(page);
    }
    reader.conversations(ALL, &CallQuery::default()).await.unwrap();
    note("conversations");
    reader.insights(ALL, &Default::default(), &period()).await.unwrap();
    // It stops at its limit, and each of the three shards may have read one page past that.
    assert!(rig.relay.take_usage().items_read <= 3 + 10_000 + 3 * 1001);
    counts
}

#[tokio::test]
async fn pages_read_as_many_items_among_15_000_calls_as_among_10_000() {
    assert_reads_stay_the_same_up_to(15_000).await;
}

#[tokio::test]
#[ignore = "storing this many calls takes minutes in a debug build"]
async fn pages_read_as_many_items_among_100_000_calls_as_among_10_000() {
    assert_reads_stay_the_same_up_to(100_000).await;
}

async fn assert_reads_stay_the_same_up_to(calls: usize) {
    let rig = Rig::new().await;
    rig.record(Settings::default(), [Call::to("hotel_search").ago(Duration::from_mins(5))]).await;
    let model = rig.all_calls().await.remove(0);
    store_older(&rig, &model, 1..10_000).await;
    rig.relay.take_usage();
    let among_few = items_read(&rig).await;
    let expected = [
        ("newest", 102),
        ("idle poll", 3),
        ("errors", 102),
        ("one request", 1),
        ("one conversation", 5),
        ("no such tool", 7076),
        ("conversations", 1305),
    ];
    assert_eq!(among_few, expected);

    store_older(&rig, &model, 10_000..calls).await;
    assert_eq!(items_read(&rig).await, among_few);

    // Health reads an item for each vertical and each minute or hour with calls: here, up to six.
    // Since each has errors, it also looks at its newest 100 calls, and reads a page ahead.
    let reader = Reader::new(Some(&rig.relayed), Default::default());
    for window in [Window::Hour, Window::Day] {
        assert_eq!(reader.health(ALL, window, &[]).await.unwrap().totals.calls, calls as u64);
        let read = rig.relay.take_usage().items_read;
        assert!(read <= 3 + 3 * (6 + 2 * 101), "{read}");
    }
}
