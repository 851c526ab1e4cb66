//! Writers that die or race, a store that throttles, and documents past its item limit.

use std::time::{Duration, SystemTime};

use futures_util::future::join_all;
use portico_conformance::RuleSet;
use portico_embedded::Embedded;
use portico_ledger::{Actor, Publish, RefreshOptions, Refresher};
use portico_store::Store;
use portico_testkit::{Reply, Stub, eventually, tool, widget_tool};
use serde_json::json;

use crate::{
    harness::*,
    tap::{Fate, Tap},
};

#[tokio::test]
async fn a_writer_that_dies_at_any_step_leaves_one_whole_version() {
    let (tap, large) = (Tap::start().await, noise(1_000_000));
    let shop =
        Stub::modern().with_tools([widget_tool("get_a", "ui://a")]).with_widget("ui://a", "old");
    let world = World::new(&[("shop", &shop)]);
    world.on(&tap.store()).refresh().await;
    shop.set_tools([widget_tool("get_a", "ui://a"), tool("get_b")]);
    shop.set_widget("ui://a", &large);

    let mut versions = Vec::new();
    for steps in 0.. {
        let mut left = 0..steps;
        tap.judge(move |_| left.next().map_or(Fate::Refuse, |_| Fate::Pass));
        let outcome = world.on(&tap.store()).try_refresh(RefreshOptions::default()).await;

        let survivor = world.on(&Store::local(&tap.embedded.url()));
        let version = survivor.catalog().await.version.0;
        assert_eq!(survivor.tools("shop").await.len() as u64, version);
        assert!(
            survivor.html("shop", "ui://shop/a").await == if version == 1 { "old" } else { &large }
        );
        assert_eq!(survivor.ledger.reader().audit(None, 10).await.unwrap().len() as u64, version);
        versions.push(version);
        if outcome.is_ok() {
            break;
        }
    }
    assert!(versions.starts_with(&[1; 5]) && versions.ends_with(&[2]), "{versions:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_publishers_lose_none_of_each_others_changes() {
    let (embedded, shop) = (Embedded::in_memory().unwrap(), offering(&["get_a"]));
    let ids = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let mut world = World::new(&ids.map(|id| (id, &shop)));
    world.plan.verticals.iter_mut().for_each(|vertical| vertical.publish = Publish::Manual);
    let process = || world.on(&Store::local(&embedded.url()));
    process().refresh().await;
    shop.set_tools([tool("get_a"), tool("get_b")]);
    process().refresh().await;

    let publishers = ids.map(|id| {
        let world = process();
        tokio::spawn(
            async move { world.run(publish(id, &[], false)).await.status.catalog_version.0 },
        )
    });
    let mut versions: Vec<_> = join_all(publishers).await.into_iter().map(Result::unwrap).collect();
    versions.sort_unstable();
    assert_eq!(versions, [2, 3, 4, 5, 6, 7, 8, 9]);
    assert!(
        process().catalog().await.verticals.iter().all(|served| served.contract.tools.len() == 2)
    );
}

#[tokio::test]
async fn a_slow_refresh_does_not_undo_a_later_one() {
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    let stale = json!({"resultType": "complete", "tools": [tool("get_a")]});
    shop.clear_seen();
    shop.once("tools/list", Reply::Result(stale).after(Duration::from_secs(2)));
    let later = async {
        eventually("the slow probe", async || shop.seen("tools/list").pop()).await;
        shop.set_tools([reworded(tool("get_a"))]);
        world.refresh().await;
    };
    tokio::join!(world.refresh(), later);
    assert_eq!(
        world.release("shop").await.tools[0].definition.0["description"],
        reworded(tool(""))["description"]
    );
}

#[tokio::test]
async fn throttled_batches_are_tried_again() {
    let (tap, shop) = (Tap::start().await, offering(&["get_a"]));
    let mut turns = [true, true, false].into_iter().cycle();
    tap.judge(move |operation| {
        let throttled = operation.starts_with("Batch") && turns.next() == Some(true);
        if throttled { Fate::Unprocessed } else { Fate::Pass }
    });
    let world = World::new(&[("shop", &shop)]);
    world.on(&tap.store()).refresh().await;
    assert_eq!(world.on(&tap.store()).tools("shop").await, ["shop_get_a"]);
}

#[tokio::test]
async fn five_thousand_held_tools_fit_the_store() {
    let tools = |argument: &str| -> Vec<_> {
        let unique = |n: usize| portico_protocol::json::content_hash(&(argument, n));
        (0..5000).map(|n| taking(tool(&format!("get_{n}")), &unique(n))).collect()
    };
    let (embedded, shop) = (Embedded::in_memory().unwrap(), Stub::modern().with_tools(tools("a")));
    let mut world = World::new(&[("shop", &shop)]);
    world.first().profile.rulebook = RuleSet::OFF.into();
    let process = || world.on(&Store::local(&embedded.url()));
    process().refresh().await;
    shop.set_tools(tools("b"));
    assert_eq!(process().refresh().await.status.verticals[0].held.len(), 5000);
    assert_eq!(process().served("shop").await.bindings.tools.len(), 5000);
}

#[tokio::test]
async fn a_store_that_fails_at_any_step_of_a_refresh_loses_no_message() {
    for steps in 0.. {
        let (tap, shop, hook) = (Tap::start().await, offering(&["get_a"]), Stub::modern());
        hook.always("*", Reply::status(200));
        let mut world = World::new(&[("shop", &shop)]);
        world.first().notify = Some(hook.url().parse().unwrap());
        world.on(&tap.store()).refresh().await;
        shop.always("*", Reply::status(500));
        let mut left = 0..steps;
        tap.judge(move |_| left.next().map_or(Fate::Refuse, |_| Fate::Pass));
        let outcome = world.on(&tap.store()).try_refresh(RefreshOptions::default()).await;
        tap.judge(|_| Fate::Pass);
        world.on(&tap.store()).refresh().await;
        assert_eq!(hook.seen("*").len(), 1, "after {steps} steps");
        if outcome.is_ok() {
            break;
        }
    }
}

#[tokio::test]
async fn a_probe_that_hangs_ends_in_time_for_the_others_to_be_published() {
    let (shop, slow) = (offering(&["get_a"]), offering(&["get_b"]));
    slow.always("*", Reply::Hang);
    let mut world = World::new(&[("slow", &slow), ("shop", &shop)]);
    world.first().timeout = Duration::from_hours(1);
    let refresher = Refresher::new(world.plan.clone(), world.ledger.clone());
    let refresher = refresher.until(SystemTime::now() + Duration::from_secs(6));
    refresher.refresh(&Actor::new("schedule"), RefreshOptions::default()).await.unwrap();
    assert_eq!(world.tools("shop").await, ["shop_get_a"]);
}
