//! Names, order, prompts and resources.

use portico_ledger::{Command, Refusal};
use portico_protocol::Namespace;

use portico_testkit::{Stub, tool};
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn another_order_is_no_change() {
    let shop = offering(&["get_a", "get_b"]);
    let world = World::new(&[("shop", &shop)]);
    let first = world.refresh().await;
    shop.set_tools([tool("get_b"), tool("get_a")]);
    let second = world.refresh().await;
    assert!(second.changes.is_empty());
    assert_eq!(second.status.verticals, first.status.verticals);
}

#[tokio::test]
async fn the_published_tool_wins_a_collision_within_its_vertical() {
    let shop = offering(&["shop_get"]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    shop.set_tools([tool("get"), tool("shop_get")]);
    assert_eq!(world.refresh().await.status.catalog_version.0, 1);
    assert!(world.has_finding("shop", "public_name_collision").await);

    // With the old one gone, the same public name leads to the new one.
    shop.set_tools([tool("get")]);
    world.refresh().await;
    assert_eq!(&*world.release("shop").await.tools[0].source, "get");
    assert!(!world.has_finding("shop", "public_name_collision").await);
}

#[tokio::test]
async fn a_name_belongs_to_one_vertical_until_it_is_retired() {
    let (early, late) = (offering(&["get_a"]), offering(&["get_b"]));
    let mut world = World::new(&[("early", &early), ("late", &late)]);
    world.plan.verticals.iter_mut().for_each(|it| it.profile.namespace = Namespace::default());
    world.refresh().await;
    early.set_tools([tool("get_a"), tool("get_b")]);
    late.set_tools([]);
    world.refresh().await;
    assert_eq!(world.tools("early").await, ["get_a"]);
    assert_eq!(world.status("early").await.withheld, ["get_b".into()]);

    world.run(Command::Retire("get_b".into())).await;
    world.refresh().await;
    assert_eq!(world.tools("early").await, ["get_a", "get_b"]);

    let ambiguous = world.refusal(Command::Resume("get_b".into())).await;
    assert!(matches!(ambiguous, Refusal::Ambiguous { .. }));
    let subject = portico_ledger::Subject { name: "get_b".into(), within: Some("late".into()) };
    assert!(matches!(world.refusal(Command::Resume(subject)).await, Refusal::Collision { .. }));
}

#[tokio::test]
async fn entries_that_are_no_tools_cost_their_neighbours_nothing() {
    let shop =
        Stub::modern().with_tools([json!(7), json!({}), broken(tool("get_a")), tool("get_b")]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    assert_eq!(world.tools("shop").await, ["shop_get_b"]);
    assert_eq!(world.status("shop").await.summary.withheld, 3);
}

#[tokio::test]
async fn a_definition_that_could_not_be_read_back_is_never_stored() {
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    let mut odd = tool("get_b");
    odd["_meta"] = json!({"$serde_json::private::RawValue": "{"});
    shop.set_tools([tool("get_a"), odd]);
    world.refresh().await;
    assert_eq!(world.tools("shop").await, ["shop_get_a"]);
    assert!(world.status("shop").await.down.unwrap().reason.contains("reserved key"));
}

#[tokio::test]
async fn prompts_follow_the_table_and_resources_their_server() {
    let shop = offering(&[]);
    let prompt =
        |required| json!({"name": "plan", "arguments": [{"name": "day", "required": required}]});
    shop.set_prompts([prompt(false)]);
    shop.set_resource(json!({"uri": "file:///terms", "mimeType": "text/plain", "text": "Terms"}));
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;

    shop.set_prompts([prompt(true), json!({"name": "sum_up"})]);
    shop.remove_resource("file:///terms");
    world.refresh().await;
    let release = world.release("shop").await;
    assert_eq!((release.prompts.len(), world.served("shop").await.resources().count()), (2, 0));
    assert_eq!(release.prompts[0].definition["arguments"][0]["required"], false);
    assert_eq!(world.held("shop").await, ["shop_plan Breaking"]);

    assert!(matches!(world.refusal(publish("shop", &[], false)).await, Refusal::NeedsForce(_)));
    world.run(publish("shop", &[], true)).await;
    assert!(world.held("shop").await.is_empty());
}

#[tokio::test]
async fn a_servers_version_waits_with_the_change_that_came_with_it() {
    let shop = offering(&["get_a"]);
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    shop.set_version("1.1.0");
    world.refresh().await;
    shop.set_version("2.0.0");
    shop.set_tools([taking(tool("get_a"), "id")]);
    world.refresh().await;
    let status = world.status("shop").await;
    assert_eq!(status.server_version.unwrap(), "1.1.0");
    assert_eq!(status.live_server_version.unwrap(), "2.0.0");
    assert_eq!(world.held("shop").await, ["shop_get_a Breaking"]);
}
