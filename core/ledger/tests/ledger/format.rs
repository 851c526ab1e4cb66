//! What format 1 has stored must stay readable for ever.

use portico_embedded::Embedded;
use portico_ledger::Command;
use portico_proxy::View;
use portico_releases::CatalogVersion;
use portico_store::Store;
use serde_json::{Value, json};

use crate::{harness::*, tap::dynamo};

/// A scan of the control table, an item a line. Never write it again: add a file for a new format.
const FORMAT_1: &str = include_str!("../fixtures/format-1.jsonl");

async fn restored(edit: impl Fn(&mut Value)) -> (Embedded, World) {
    let embedded = Embedded::in_memory().unwrap();
    let store = Store::local(&embedded.url());
    assert_eq!(store.pointer().await.unwrap(), None);
    for line in FORMAT_1.lines() {
        let mut item = serde_json::from_str(line).unwrap();
        edit(&mut item);
        let put = json!({"TableName": store.table_names().control, "Item": item});
        dynamo(&embedded, "PutItem", put).await;
    }
    (embedded, World::new(&[]).on(&store))
}

#[tokio::test]
async fn format_1_is_served_shown_and_changed() {
    let (_embedded, world) = restored(|_| {}).await;
    let reader = world.ledger.reader();
    assert_eq!(world.tools("shop").await, ["shop_search", "shop_get_item", "shop_get_card"]);
    assert_eq!(world.held("shop").await, ["shop_get_item Breaking"]);
    assert_eq!(world.html("shop", "ui://shop/card.html").await, "<p>one</p>");
    assert_eq!(world.html("shop", "ui://shop/card-2.html").await, "<p>two</p>");
    let search = world.controls("shop", "shop_search").await;
    assert_eq!(search.suspended.as_deref(), Some("Back at noon."));
    let mut arguments = json!({"q": "sofa"});
    search.previous[0].adapter.adapt_arguments(&mut arguments).unwrap();
    assert_eq!(arguments, json!({"query": "sofa"}));
    for view in [View::Version(CatalogVersion(1)), View::Bypass, View::Candidate("shop".into())] {
        assert!(reader.catalog(&view).await.unwrap().is_some(), "{view:?}");
    }
    assert_eq!(reader.audit(None, 1).await.unwrap()[0].who, "ada");
    assert!(reader.findings().await.unwrap().iter().any(|it| it.resolved_at.is_some()));

    world.run(publish("shop", &[], true)).await;
    world.run(rollback("shop")).await;
    world.run(Command::RetirePrevious("shop_search".into())).await;
}

#[tokio::test]
async fn a_newer_format_is_refused() {
    let (_embedded, world) = restored(|item| item["fmt"] = json!({"N": "2"})).await;
    let error = world.try_refresh(Default::default()).await.unwrap_err();
    assert!(error.to_string().contains("upgrade Portico"), "{error}");
}

#[tokio::test]
async fn a_damaged_blob_is_an_error_and_never_a_shorter_catalog() {
    let (_embedded, world) = restored(|item| {
        item.get_mut("data").into_iter().for_each(|data| *data = json!({"B": "AAAA"}));
    })
    .await;
    let error = world.ledger.reader().catalog(&View::Published).await.unwrap_err();
    assert!(error.to_string().contains("damaged"), "{error}");
}
