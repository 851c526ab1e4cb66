//! What format 1 has stored must stay readable for ever.

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::{Credentials, provider::SharedCredentialsProvider};
use portico_embedded::Embedded;
use portico_ledger::{Command, Error};
use portico_proxy::View;
use portico_releases::CatalogVersion;
use portico_store::{Store, TableNames};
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
    let search = world.link("shop", "shop_search").await;
    assert_eq!(
        world.state("shop", "shop_search").await.suspended.as_deref(),
        Some("Back at noon.")
    );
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

/// All that hosts and operators are shown.
async fn shown(world: &World) -> Value {
    let reader = world.ledger.reader();
    let mut catalogs = Vec::new();
    let versions =
        (1..=world.catalog().await.version.0).map(|it| View::Version(CatalogVersion(it)));
    for view in versions.chain([View::Published]) {
        let catalog = reader.catalog(&view).await.unwrap().unwrap();
        let shop = &catalog.verticals[0];
        let tools: Vec<_> =
            shop.tools().map(|it| (it, shop.policy.suspension(&it.source))).collect();
        catalogs.push(json!([catalog.version, shop.release, tools, shop.resources_for(None)]));
    }
    json!([catalogs, world.status("shop").await.history, world.status("shop").await.tools])
}

#[tokio::test]
async fn the_first_write_raises_the_format_and_changes_nothing_that_is_shown() {
    let (embedded, world) = restored(|_| {}).await;
    let store = Store::local(&embedded.url());
    let (before, trail) =
        (shown(&world).await, world.ledger.reader().audit(None, 99).await.unwrap());
    assert_eq!(store.pointer().await.unwrap().unwrap().format, 1);

    world.refresh().await;
    assert_eq!(store.pointer().await.unwrap().unwrap().format, 2);
    let restarted = world.on(&store);
    assert_eq!(shown(&restarted).await, before);
    assert!(restarted.ledger.reader().audit(None, 99).await.unwrap().ends_with(&trail));
}

#[tokio::test]
async fn a_stack_keeps_its_format_until_its_endpoint_is_deployed() {
    let (embedded, world) = restored(|_| {}).await;
    let keys = Credentials::new("local", "local", None, None, "test");
    let config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .http_client(portico_store::https_client())
        .endpoint_url(embedded.url())
        .region(Region::from_static("eu-central-1"))
        .credentials_provider(SharedCredentialsProvider::new(keys));
    let stack = Store::aws(&config.build(), TableNames::default());
    let mut world = world.on(&stack);
    assert!(matches!(world.try_refresh(Default::default()).await, Err(Error::NotDeployed)));
    assert_eq!(stack.pointer().await.unwrap().unwrap().format, 1);

    world.ledger = world.ledger.upgrading();
    world.refresh().await;
    world.on(&stack).run(suspend("shop")).await;
}

#[tokio::test]
async fn a_newer_format_is_refused() {
    let (_embedded, world) = restored(|item| item["fmt"] = json!({"N": "3"})).await;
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
