use portico_telemetry::{CallWriter, EncodedCall, Settings, read_log};
use portico_testkit::eventually;

use crate::{
    relay::Fault,
    rig::{Call, Rig},
};

fn calls(count: usize) -> impl Iterator<Item = Call> {
    (0..count).map(|_| Call::to("hotel_search"))
}

async fn import(rig: &Rig, shards: u16) -> usize {
    let records = read_log(&rig.log.text()).into_iter().map(|(_, call)| call.unwrap());
    let calls: Vec<_> = records.map(EncodedCall::from).collect();
    let writer = CallWriter::new(rig.store.clone(), shards, Settings::default().retention);
    writer.put_missing(&calls).await.unwrap()
}

#[tokio::test]
async fn each_call_is_stored_and_counted_once_whatever_the_store_does() {
    // Four in a row are more than the SDK retries by itself.
    for (operation, fault, times) in [
        ("BatchWriteItem", Fault::Throttle, 12),
        ("BatchWriteItem", Fault::LeaveHalfUnprocessed, 8),
        ("BatchWriteItem", Fault::LoseReply, 12),
        ("PutItem", Fault::Throttle, 10),
        ("UpdateItem", Fault::Throttle, 8),
        ("UpdateItem", Fault::LoseReply, 8),
    ] {
        let rig = Rig::new().await;
        rig.relay.inject(operation, fault, times);
        rig.record(Settings::default(), calls(60)).await;
        assert_eq!(rig.relay.heal(), 0, "{operation} {fault:?}");
        let counts = (rig.all_calls().await.len(), rig.totals().await.calls);
        assert_eq!(counts, (60, 60), "{operation} {fault:?}");
    }
}

#[tokio::test]
async fn a_flush_gives_up_on_a_hung_store_without_an_alarm_and_the_next_one_catches_up() {
    let rig = Rig::new().await;
    let telemetry = rig.lambda(Settings::default()).await;
    rig.relay.inject("BatchWriteItem", Fault::Hang, 1);
    calls(2).for_each(|call| call.record(&telemetry));
    telemetry.flush().await;
    assert_eq!(rig.log.lines().last().unwrap()["LateRecords"], 2);
    assert!(rig.all_calls().await.is_empty());

    rig.relay.heal();
    eventually("both calls are counted", async || {
        telemetry.flush().await;
        (rig.totals().await.calls == 2).then_some(())
    })
    .await;
    assert_eq!(rig.all_calls().await.len(), 2);
    assert!(!rig.log.text().contains("LostRecords"));
}

#[tokio::test]
async fn log_lines_restore_what_an_outage_lost_without_doubles() {
    let rig = Rig::new().await;
    rig.record(Settings { shards: 3, ..Settings::default() }, calls(20)).await;
    let ended_before_its_flush = rig.lambda(Settings::default()).await;
    calls(5).for_each(|call| call.record(&ended_before_its_flush));

    assert_eq!(import(&rig, 1).await, 5);
    assert_eq!(import(&rig, 2).await, 0);
    assert_eq!((rig.all_calls().await.len(), rig.totals().await.calls), (25, 25));
}

#[tokio::test]
async fn calls_that_the_store_refuses_are_counted_as_lost_and_hold_up_no_others() {
    let rig = Rig::new().await;
    rig.relay.inject("BatchWriteItem", Fault::Refuse, 5);
    let telemetry = rig.server(Settings::default()).await;
    for count in [3, 1] {
        calls(count).for_each(|call| call.record(&telemetry));
        telemetry.flush().await;
    }
    let totals = rig.totals().await;
    assert_eq!((totals.calls, totals.lost), (1, 3));

    assert_eq!(import(&rig, 1).await, 3);
    let totals = rig.totals().await;
    assert_eq!((totals.calls, totals.lost), (4, 0));
}
