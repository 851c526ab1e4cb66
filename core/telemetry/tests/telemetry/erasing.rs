use std::{cell::RefCell, time::Duration};

use portico_proxy::Caller;
use portico_telemetry::{Settings, UserRecords};

use crate::{
    relay::Fault,
    rig::{Call, Rig},
};

fn by(user: &str, tool: &str) -> Call {
    Call { caller: Caller { user: Some(user.into()), conversation: None }, ..Call::to(tool) }
}

#[tokio::test]
async fn a_users_calls_are_found_in_every_shard_and_page_and_no_others_are_erased() {
    let rig = Rig::new().await;
    // A hundred at a time, since a flush has a deadline.
    for _ in 0..21 {
        let crowd = (0..100).map(|n| by(if n == 0 { "jane" } else { "john" }, "hotel_search"));
        rig.record(Settings::default(), crowd).await;
    }
    let others = [
        by("jane", "flug_search"),
        by("jane", "unknown"),
        by("jane", "bank_pay").ago(Duration::from_hours(31 * 24)),
        by("john", "flug_search").within("jane"),
    ];
    rig.record(Settings { shards: 3, ..Settings::default() }, others).await;

    let jane = UserRecords::of(&rig.store, "jane").await.unwrap();
    let reports = RefCell::new(Vec::new());
    let calls = jane.read(|progress| reports.borrow_mut().push(progress)).await.unwrap();
    assert_eq!(calls.len(), 24);
    let last = reports.borrow_mut().pop().unwrap();
    assert_eq!((last.examined, last.shards_done), (2104, last.shards));
    assert!(reports.borrow().len() >= last.shards);

    let by_hash = UserRecords::of(&rig.store, calls[0].user.as_ref().unwrap()).await.unwrap();
    assert_eq!(by_hash.erase(drop).await.unwrap().found, 24);
    assert!(jane.read(drop).await.unwrap().is_empty());
    assert_eq!((rig.all_calls().await.len(), rig.totals().await.calls), (2080, 2103));
}

#[tokio::test]
async fn an_erasure_that_broke_off_is_finished_by_the_next() {
    let rig = Rig::new().await;
    rig.record(Settings::default(), (0..30).map(|_| by("jane", "hotel_search"))).await;
    let jane = UserRecords::of(&rig.relayed, "jane").await.unwrap();
    rig.relay.inject("DeleteItem", Fault::Refuse, 1);
    jane.erase(drop).await.unwrap_err();
    jane.erase(drop).await.unwrap();
    assert!(rig.all_calls().await.is_empty());
}
