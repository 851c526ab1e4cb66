//! Blobs that nothing refers to are removed.

use portico_embedded::Embedded;
use portico_ledger::Publish;
use portico_proxy::View;
use portico_releases::CatalogVersion;
use portico_store::{Store, StoreError, Swap};
use portico_testkit::{Stub, widget_tool};
use serde_json::json;

use crate::harness::*;

const CARD: &str = "ui://card.html";

#[tokio::test]
async fn the_table_keeps_what_was_published_and_stops_growing_with_the_rest() {
    let embedded = Embedded::in_memory().unwrap();
    let store = Store::local(&embedded.url());
    let shop =
        Stub::modern().with_tools([widget_tool("get_a", CARD)]).with_widget(CARD, "<p>0</p>");
    let mut world = World::new(&[("shop", &shop)]).on(&store);
    world.refresh().await;
    shop.set_widget(CARD, "<p>1</p>");
    world.refresh().await;
    world.first().publish = Publish::Manual;
    let mut most = 0;
    for turn in 0..60 {
        shop.remove_resource(&format!("order://{turn}"));
        shop.set_resource(json!({"uri": format!("order://{}", turn + 1), "text": "Paid."}));
        world.refresh().await;
        most = most.max(store.chunks().await.unwrap().len());
    }
    // Each turn writes three blobs.
    assert!(most < 70, "{most}");

    let reader = world.on(&store).ledger.reader();
    let first = reader.catalog(&View::Version(CatalogVersion(1))).await.unwrap().unwrap();
    let body = reader.widget_body(&first.verticals[0].contract.widgets[0].body).await.unwrap();
    assert_eq!(body.unwrap()["contents"][0]["text"], "<p>0</p>");
    assert_eq!(reader.audit(None, 100).await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_blob_is_not_deleted_from_under_a_writer() {
    let embedded = Embedded::in_memory().unwrap();
    let store = Store::local(&embedded.url());
    let blobs = [("reused".to_owned(), b"{}".to_vec())].into();
    store.put_blobs(&blobs).await.unwrap();
    store.swap(Swap::default()).await.unwrap();
    let sweep = Swap { from: 1, delete: store.chunks().await.unwrap(), ..Swap::default() };

    // The writer comes first, and the sweep deletes nothing.
    store.swap(Swap { from: 1, ..Swap::default() }).await.unwrap();
    assert!(matches!(store.swap(sweep.clone()).await, Err(StoreError::Conflict)));
    assert_eq!(store.blobs(&["reused"]).await.unwrap(), blobs);

    // The sweep comes first, and the writer has to start over.
    store.swap(Swap { from: 2, ..sweep }).await.unwrap();
    assert!(matches!(
        store.swap(Swap { from: 2, ..Swap::default() }).await,
        Err(StoreError::Conflict)
    ));
    assert!(store.chunks().await.unwrap().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_refreshes_and_their_sweeps_leave_a_whole_ledger() {
    let embedded = Embedded::in_memory().unwrap();
    let store = Store::local(&embedded.url());
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    let writers = [(); 3].map(|()| world.on(&store));
    for turn in 0..40 {
        // The same few states come back, so writers store again what a sweep has found unused.
        (0..3).for_each(|order| shop.remove_resource(&format!("order://{order}")));
        shop.set_resource(json!({"uri": format!("order://{}", turn % 3), "text": "Paid."}));
        futures_util::future::join_all(writers.iter().map(World::refresh)).await;
        let listed = world.on(&store).served("shop").await.resources.listed.clone();
        assert_eq!(listed[0].source, format!("order://{}", turn % 3));
    }
}
