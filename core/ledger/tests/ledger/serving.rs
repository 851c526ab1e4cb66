//! What the proxy gets from [`Catalogs`], and what that asks of the store.

use std::{sync::Arc, time::Duration};

use portico_ledger::{Catalogs, Reader};
use portico_proxy::{CatalogError, CatalogSource, View};
use portico_releases::CatalogVersion;
use portico_testkit::{eventually, tool};

use crate::{
    harness::*,
    tap::{Fate, Tap},
};

const PUBLISHED: &View = &View::Published;

#[tokio::test]
async fn a_cold_start_takes_two_round_trips_and_a_warm_call_none() {
    let (tap, shop) = (Tap::start().await, offering(&["get_a"]));
    let verticals = ["a", "b", "c", "d", "e"].map(|id| (id, &shop));
    World::new(&verticals).on(&tap.store()).refresh().await;
    tap.seen();

    let catalogs = Catalogs::new(Reader::new(&tap.store()), Duration::MAX);
    let (first, second) = tokio::join!(catalogs.catalog(PUBLISHED), catalogs.catalog(PUBLISHED));
    assert!(Arc::ptr_eq(&first.unwrap(), &second.unwrap()));
    assert_eq!(catalogs.catalog(PUBLISHED).await.unwrap().verticals.len(), 5);
    assert_eq!(tap.seen(), ["GetItem", "BatchGetItem"]);
}

#[tokio::test]
async fn a_refresh_that_finds_nothing_writes_one_attribute_and_keeps_the_catalog() {
    let (tap, shop, down) = (Tap::start().await, offering(&["get_a"]), offering(&[]));
    down.stop();
    let world = World::new(&[("shop", &shop), ("down", &down)]).on(&tap.store());
    world.refresh().await;
    shop.set_tools([taking(tool("get_a"), "id"), broken(tool("get_b"))]);
    world.refresh().await;
    let catalogs = Catalogs::new(Reader::new(&tap.store()), Duration::ZERO);
    let before = catalogs.catalog(PUBLISHED).await.unwrap();

    tap.seen();
    let refreshed_at = world.on(&tap.store()).refresh().await.status.refreshed_at;
    assert_eq!(tap.seen(), ["GetItem", "GetItem", "BatchGetItem", "UpdateItem"]);
    eventually("the new time", async || {
        assert!(Arc::ptr_eq(&catalogs.catalog(PUBLISHED).await.unwrap(), &before));
        (catalogs.refreshed_at() == refreshed_at).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_instance_outlasts_the_store_and_recovers() {
    let (tap, shop) = (Tap::start().await, offering(&["get_a"]));
    let world = World::new(&[("shop", &shop)]).on(&tap.store());
    let catalogs = Catalogs::new(Reader::new(&tap.store()), Duration::ZERO);
    let version = async || catalogs.catalog(PUBLISHED).await.map(|catalog| catalog.version.0);
    assert!(matches!(version().await, Err(CatalogError::Unavailable(_))));
    world.refresh().await;
    tap.judge(|_| Fate::Refuse);
    assert!(matches!(version().await, Err(CatalogError::Unavailable(_))));
    tap.judge(|_| Fate::Pass);
    assert_eq!(version().await.unwrap(), 1);

    tap.judge(|_| Fate::Refuse);
    tap.seen();
    for _ in 0..100 {
        assert_eq!(version().await.unwrap(), 1);
    }
    assert!(tap.seen().len() < 10, "it backs off");

    tap.judge(|_| Fate::Pass);
    shop.set_tools([tool("get_a"), tool("get_b")]);
    world.refresh().await;
    eventually("version 2", async || (version().await.unwrap() == 2).then_some(())).await;

    tap.judge(|_| Fate::Hang);
    tap.seen();
    for _ in 0..100 {
        assert_eq!(version().await.unwrap(), 2);
    }
    assert!(tap.seen().len() < 10, "requests share one read");
}

#[tokio::test]
async fn every_view_has_the_controls_in_force_now() {
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    let catalogs = Catalogs::new(world.ledger.reader(), Duration::MAX);
    world.refresh().await;
    shop.set_tools([tool("get_a"), tool("get_b"), broken(tool("get_c"))]);
    world.refresh().await;
    let version = |number| View::Version(CatalogVersion(number));
    let views = [
        (version(1), 1),
        (View::Published, 2),
        (View::Candidate("shop".into()), 2),
        (View::Bypass, 3),
    ];
    for (view, tools) in &views {
        let catalog = catalogs.catalog(view).await.unwrap();
        assert_eq!(catalog.verticals[0].contract.tools.len(), *tools, "{view:?}");
        assert!(Arc::ptr_eq(&catalog, &catalogs.catalog(view).await.unwrap()));
    }
    world.run(suspend("shop_get_a")).await;
    for (view, _) in &views {
        let catalog = catalogs.catalog(view).await.unwrap();
        assert!(catalog.verticals[0].policy.suspension(&"get_a".into()).is_some(), "{view:?}");
    }
    for missing in [version(0), version(3), View::Candidate("other".into())] {
        assert!(matches!(catalogs.catalog(&missing).await, Err(CatalogError::NotFound)));
    }
}
