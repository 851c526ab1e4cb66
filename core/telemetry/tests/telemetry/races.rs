//! Reads and writes that overlap, which only a store with atomic writes can pass.

use std::{collections::BTreeSet, time::Duration};

use futures_util::future::join_all;
use portico_embedded::Embedded;
use portico_store::Store;
use portico_telemetry::{CallWriter, Masker, Mode, Settings};
use portico_testkit::eventually;
use serde_json::json;
use tempfile::TempDir;

use crate::{
    relay::Fault,
    rig::{Call, Rig},
};

/// Each has its own connection and lock, as a process does.
#[tokio::test]
async fn writes_stay_atomic_across_stores_that_share_a_folder() {
    let folder = TempDir::new().unwrap();
    let mut servers: Vec<_> = std::thread::scope(|scope| {
        let opening = [(); 4].map(|()| scope.spawn(|| Embedded::open(folder.path()).unwrap()));
        opening.map(|thread| thread.join().unwrap()).into()
    });
    let stores: Vec<_> = servers.iter().map(|server| Store::local(&server.url())).collect();

    // They race to make the tables, and then for one conditional write.
    let keys = join_all(stores.iter().map(Store::id_key)).await;
    assert_eq!(keys.into_iter().map(Result::unwrap).collect::<BTreeSet<_>>().len(), 1);

    let writers: Vec<_> =
        stores.into_iter().map(|store| CallWriter::new(store, 1, Duration::MAX)).collect();
    let adds = writers.iter().cycle().take(200).map(|writer| writer.add_to_rate_counter("a", 0, 1));
    let totals: BTreeSet<_> = join_all(adds).await.into_iter().map(Result::unwrap).collect();
    assert_eq!(totals, (1..=200).collect());

    servers.drain(..3);
    assert_eq!(writers[3].add_to_rate_counter("a", 0, 1).await.unwrap(), 201);
}

#[tokio::test]
async fn a_server_stores_calls_without_being_flushed() {
    let rig = Rig::new().await;
    let telemetry = rig.server(Settings::default()).await;
    Call::to("hotel_search").record(&telemetry);
    eventually("the call is counted", async || (rig.totals().await.calls == 1).then_some(())).await;
    assert_eq!(rig.all_calls().await.len(), 1);
}

#[tokio::test]
async fn a_full_queue_is_counted_and_shown() {
    let rig = Rig::new().await;
    let masker = Masker { mode: Mode::Masked, longest_text: 4000 };
    let telemetry = rig.server(Settings { masker, ..Settings::default() }).await;
    rig.relay.inject("BatchWriteItem", Fault::Hang, 1000);
    // Nothing is written meanwhile, because this test's runtime has one thread.
    let call = Call { arguments: json!({"city": "x ".repeat(2000)}), ..Call::to("hotel_search") };
    (0..4500).for_each(|_| call.record(&telemetry));
    let lost =
        eventually("losses are shown", async || Some(rig.totals().await.lost).filter(|n| *n > 0));
    assert!((500..1000).contains(&lost.await));
}
