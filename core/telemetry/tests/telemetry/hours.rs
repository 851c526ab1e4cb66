//! Hours are made from minutes, and say the same before and after.

use std::time::Duration;

use portico_protocol::FailureKind;
use portico_telemetry::{CallReader, Period, Settings, Tally, close_hours};

use crate::{
    relay::Fault,
    rig::{ALL, Call, Rig},
};

/// One call every seven minutes for five hours, of which each third fails.
fn morning() -> impl Iterator<Item = Call> {
    (0..43).map(|n| {
        let call = Call { latency: Duration::from_millis(10 * n), ..Call::to("hotel_search") };
        let call = call.ago(Duration::from_mins(7 * n));
        if n % 3 == 0 { call.failing(FailureKind::Timeout, "") } else { call }
    })
}

async fn read(rig: &Rig, period: Period) -> Vec<(i64, Tally)> {
    let table = CallReader::new(&rig.store);
    let rollups = table.rollups(&table.shards(ALL).await.unwrap(), period, 0).await.unwrap();
    rollups.into_iter().map(|rollup| (rollup.start, rollup.tally)).collect()
}

#[tokio::test]
async fn closing_hours_changes_no_figure_and_leaves_the_minutes_that_are_shown() {
    let rig = Rig::new().await;
    rig.record(Settings { shards: 2, ..Settings::default() }, morning()).await;
    let hours = read(&rig, Period::Hour).await;
    assert_eq!(hours.iter().map(|(_, tally)| tally.calls).sum::<u64>(), 43);

    // The first attempt is carried out, and says that it was not.
    rig.relay.inject("TransactWriteItems", Fault::LoseReply, 1);
    for _ in 0..2 {
        close_hours(&rig.relayed).await.unwrap();
        assert_eq!(read(&rig, Period::Hour).await, hours);
    }
    // Those of the last 65 minutes stay, with the rest of the hour in which they begin.
    let minutes = read(&rig, Period::Minute).await.len();
    assert!((10..=18).contains(&minutes), "{minutes}");
}

#[tokio::test]
async fn a_call_that_is_stored_after_its_hour_was_closed_still_counts() {
    let rig = Rig::new().await;
    let old = Call::to("hotel_search").ago(Duration::from_hours(5));
    for calls in 1..=3 {
        rig.record(Settings::default(), [Call { time: old.time, ..Call::to("hotel_search") }])
            .await;
        for _ in 0..2 {
            let hours = read(&rig, Period::Hour).await;
            assert_eq!(hours.iter().map(|(_, tally)| tally.calls).collect::<Vec<_>>(), [calls]);
            close_hours(&rig.store).await.unwrap();
        }
    }
    assert!(read(&rig, Period::Minute).await.is_empty());
}

#[tokio::test]
async fn a_count_does_not_wait_for_its_call_and_is_taken_back_if_that_is_not_stored() {
    let rig = Rig::new().await;
    let telemetry = rig.lambda(Settings::default()).await;
    rig.relay.inject("BatchWriteItem", Fault::Hang, 1000);
    Call::to("hotel_search").record(&telemetry);
    let mut updates = 0;
    portico_testkit::eventually("the count is added and taken back", async || {
        telemetry.flush().await;
        let operations = rig.relay.take_usage().operations;
        updates += operations.iter().filter(|it| *it == "UpdateItem").count();
        (updates >= 2 && read(&rig, Period::Minute).await.is_empty()).then_some(())
    })
    .await;
    assert!(rig.all_calls().await.is_empty());
}
