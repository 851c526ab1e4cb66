use portico_ledger::{Actor, Command, Outcome, Publish, Refusal};
use portico_protocol::Namespace;
use portico_testkit::tool;

use crate::harness::*;

async fn freeze(world: &World) {
    world.ledger.freeze(&Actor::new("ada"), false).await.unwrap();
}

async fn unfreeze(world: &World, dry_run: bool) -> Outcome {
    world.ledger.unfreeze(&Actor::new("ada"), dry_run).await.unwrap()
}

#[tokio::test]
async fn changes_new_verticals_and_settings_wait_and_then_flow() {
    let (shop, news) = (offering(&["get_a"]), offering(&["get_story"]));
    let mut world = World::new(&[("shop", &shop)]);
    let version = world.refresh().await.status.catalog_version;
    freeze(&world).await;

    shop.set_tools([reworded(tool("get_a")), tool("get_b")]);
    world.plan.verticals.push(vertical("news", &news));
    world.plan.app.name = Some("Acme".into());
    let status = world.refresh().await.status;
    world.run(suspend("news_get_story")).await;
    assert_eq!(world.catalog().await.version, version);
    let waiting = status.frozen_changes().map(|(_, held)| held.change.name.as_str());
    assert_eq!(Vec::from_iter(waiting), ["shop_get_a", "shop_get_b", "news_get_story"]);
    assert_eq!(status.freeze.unwrap().settings, ["app.name"]);

    assert_eq!(unfreeze(&world, true).await.changes.len(), 3);
    assert_eq!(world.catalog().await.version, version);
    assert_eq!(unfreeze(&world, false).await.status.freeze, None);
    assert_eq!(world.tools("shop").await, ["shop_get_a", "shop_get_b"]);
    assert_eq!(world.tools("news").await, ["news_get_story"]);
    assert_eq!(world.catalog().await.app.unwrap().name.unwrap(), "Acme");
    assert_eq!(unfreeze(&world, false).await.changes, []);
}

#[tokio::test]
async fn only_protection_and_force_pass() {
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    freeze(&world).await;
    shop.set_tools([tool("get_a"), tool("get_b"), tool("get_c")]);
    world.refresh().await;

    let retire = || Command::Retire("shop_get_a".into());
    for command in [publish("shop", &[], false), publish("shop", &["shop_get_b"], false), retire()]
    {
        assert_eq!(world.refusal(command).await, Refusal::Frozen { who: "ada".into() });
    }
    world.run(suspend("shop_get_a")).await;
    assert!(world.state("shop", "shop_get_a").await.suspended.is_some());
    world.run(Command::Resume("shop_get_a".into())).await;

    world.run(publish("shop", &["shop_get_b"], true)).await;
    assert!(world.refresh().await.status.freeze.is_some());
    assert_eq!(world.tools("shop").await, ["shop_get_a", "shop_get_b"]);
    world.run(rollback("shop")).await;
    assert_eq!(world.tools("shop").await, ["shop_get_a"]);
    let forcing = world.ledger.clone().passing_freeze(true);
    forcing.apply(&retire(), &Actor::new("ada"), false).await.unwrap();
    assert!(world.state("shop", "shop_get_a").await.retired);
}

#[tokio::test]
async fn what_needs_a_publish_outlasts_the_freeze() {
    let shop = offering(&["get_a"]);
    let mut world = World::new(&[("shop", &shop)]);
    world.first().publish = Publish::Manual;
    world.refresh().await;
    freeze(&world).await;
    shop.set_tools([tool("get_a"), tool("get_b")]);
    assert_eq!(world.refresh().await.status.frozen_changes().count(), 0);
    assert!(world.status("shop").await.held[0].command.ends_with("--force"));
    unfreeze(&world, false).await;
    assert_eq!(world.held("shop").await, ["shop_get_b New"]);
}

#[tokio::test]
async fn of_two_tools_that_waited_for_one_name_the_first_gets_it() {
    let (a, b) = (offering(&["get_a"]), offering(&["get_b"]));
    let mut world = World::new(&[("a", &a), ("b", &b)]);
    world.plan.verticals.iter_mut().for_each(|it| it.profile.namespace = Namespace::default());
    world.refresh().await;
    freeze(&world).await;
    for (stub, own) in [(&a, "get_a"), (&b, "get_b")] {
        stub.set_tools([tool(own), tool("get_same")]);
        world.refresh().await;
    }
    unfreeze(&world, false).await;
    world.refresh().await;
    assert_eq!(world.tools("a").await, ["get_a", "get_same"]);
    assert_eq!(world.tools("b").await, ["get_b"]);
    assert!(world.has_finding("b", "public_name_collision").await);
}
