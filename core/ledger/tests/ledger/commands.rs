use portico_ledger::{Action, Actor, Command, Publish, Refusal};
use portico_testkit::{Stub, tool};
use serde_json::{Value, json};

use crate::harness::*;

fn renaming(from: &str, to: &str) -> Value {
    let mut tool = taking(tool("get_a"), to);
    tool["_meta"] = json!({"portico/adapter": {"rename_arguments": {from: to}}});
    tool
}

#[tokio::test]
async fn publish_takes_one_tool_and_only_the_candidate_that_was_named() {
    let shop = offering(&["get_a"]);
    let mut world = World::new(&[("shop", &shop)]);
    world.first().publish = Publish::Manual;
    world.refresh().await;
    shop.set_tools([tool("get_a"), tool("get_b")]);
    let reviewed = world.refresh().await.status.verticals[0].candidate.clone();
    shop.set_tools([tool("get_a"), tool("get_b"), tool("get_c")]);
    let current = world.refresh().await.status.verticals[0].candidate.clone();

    let only = vec!["shop_get_b".into()];
    let named = |candidate| Command::Publish {
        vertical: "shop".into(),
        only: only.clone(),
        candidate,
        force: false,
    };
    assert!(matches!(world.refusal(named(reviewed)).await, Refusal::CandidateChanged { .. }));
    world.run(named(current)).await;
    assert_eq!(world.tools("shop").await, ["shop_get_a", "shop_get_b"]);
    assert_eq!(world.held("shop").await, ["shop_get_c New"]);
}

#[tokio::test]
async fn not_even_force_publishes_an_error() {
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    shop.set_tools([broken(tool("get_a")), broken(tool("get_b"))]);
    world.refresh().await;
    for name in ["shop_get_a", "shop_get_b"] {
        let refusal = world.refusal(publish("shop", &[name], true)).await;
        assert!(refusal.to_string().contains("error finding"), "{refusal}");
    }
    assert_eq!(world.run(publish("shop", &[], true)).await.status.catalog_version.0, 1);
}

#[tokio::test]
async fn earlier_shapes_pile_up_and_a_rollback_takes_off_the_newest() {
    let shop = Stub::modern().with_tools([taking(tool("get_a"), "a")]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    for (from, to) in [("a", "b"), ("b", "c")] {
        shop.set_tools([renaming(from, to)]);
        world.refresh().await;
        world.run(publish("shop", &[], false)).await;
    }
    let shapes = async || -> Vec<Value> {
        let previous = world.link("shop", "shop_get_a").await.previous;
        previous.iter().map(|shape| shape.input_schema.json()["required"][0].clone()).collect()
    };
    assert_eq!(shapes().await, ["b", "a"]);
    assert!(world.release("shop").await.tools[0].definition.0.get("_meta").is_none());

    world.run(rollback("shop")).await;
    assert_eq!(shapes().await, ["a"]);
    assert!(world.link("shop", "shop_get_a").await.live.unwrap().adapter.is_some());

    // No adapter leads on from "b", so none that leads to it is of any use.
    shop.set_tools([taking(tool("get_a"), "d")]);
    world.refresh().await;
    world.run(publish("shop", &[], true)).await;
    assert!(shapes().await.is_empty());
}

#[tokio::test]
async fn each_rollback_goes_one_further_back_and_leaves_the_others_alone() {
    let (shop, other) = (offering(&[]), offering(&["get_x"]));
    let world = World::new(&[("shop", &shop), ("other", &other)]);
    let all = ["get_a", "get_b", "get_c", "get_d"];
    for count in 1..=all.len() {
        shop.set_tools(all[..count].iter().map(|name| tool(name)));
        world.refresh().await;
    }
    other.set_tools([tool("get_x"), tool("get_y")]);
    world.refresh().await;

    world.run(rollback("shop")).await;
    assert_eq!(world.tools("shop").await.len(), 3);
    let history = world.status("shop").await.history;
    let to = |at: usize| Command::Rollback {
        vertical: "shop".into(),
        to: Some(history[at].release.0[..6].into()),
    };
    assert!(matches!(world.refusal(to(0)).await, Refusal::UnknownRelease { .. }));
    world.run(to(3)).await;
    assert_eq!(world.refusal(rollback("shop")).await, Refusal::NoEarlierRelease("shop".into()));

    assert_eq!(world.refresh().await.status.catalog_version.0, 7);
    assert_eq!(world.tools("shop").await, ["shop_get_a"]);
    assert_eq!(world.tools("other").await.len(), 2);

    world.run(publish("shop", &[], false)).await;
    world.run(rollback("shop")).await;
    assert_eq!(world.tools("shop").await, ["shop_get_a"]);
}

#[tokio::test]
async fn a_dry_run_says_what_a_real_one_does_and_writes_nothing() {
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    let before = world.refresh().await.status;
    let actor = Actor { why: Some("recall".into()), ..Actor::new("ada") };
    let retire = Command::Retire("shop_get_a".into());
    let dry = world.ledger.apply(&retire, &actor, true).await.unwrap();
    assert_eq!(world.ledger.reader().status().await.unwrap(), before);

    let real = world.ledger.apply(&retire, &actor, false).await.unwrap();
    assert_eq!(dry.status, real.status);
    // Doing it again changes nothing, and so is not in the trail.
    assert!(world.run(retire).await.changes.is_empty());
    let audit = world.ledger.reader().audit(None, 10).await.unwrap();
    let trail: Vec<_> = audit.iter().map(|it| (it.action, &*it.who, it.why.as_deref())).collect();
    assert_eq!(
        trail,
        [(Action::Retire, "ada", Some("recall")), (Action::Refresh, "schedule", None)]
    );
}

#[tokio::test]
async fn a_mistyped_name_gets_the_nearest() {
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    for (typed, meant) in [("get_a", "shop_get_a"), ("shpo", "shop")] {
        let refusal = world.refusal(suspend(typed)).await.to_string();
        assert!(refusal.ends_with(&format!("did you mean {meant}?")), "{refusal}");
    }
}
