//! A tool and its widget are published or held together.

use portico_ledger::{Command, Publish};
use portico_testkit::{Reply, Stub};
use serde_json::{Value, json};

use crate::harness::*;

const CARD: &str = "ui://card.html";
const PUBLIC_CARD: &str = "ui://shop/card.html";

/// With an `outputSchema`, without which a widget's body is not held.
fn widget_tool(name: &str, uri: &str) -> Value {
    let mut tool = portico_testkit::widget_tool(name, uri);
    tool["outputSchema"] = json!({"type": "object"});
    tool
}

async fn shop_with(tools: &[&str]) -> (Stub, World) {
    let tools = tools.iter().map(|name| widget_tool(name, CARD));
    let shop = Stub::modern().with_tools(tools).with_widget(CARD, "<p>one</p>");
    let world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    (shop, world)
}

#[tokio::test]
async fn a_new_body_is_a_compatible_change() {
    let (shop, world) = shop_with(&["get_a"]).await;
    shop.set_widget(CARD, "<p>two</p>");
    assert_eq!(world.refresh().await.status.catalog_version.0, 2);
    assert_eq!(world.html("shop", PUBLIC_CARD).await, "<p>two</p>");
}

#[tokio::test]
async fn a_held_tool_keeps_its_widget_and_holds_those_that_share_it() {
    let (shop, world) = shop_with(&["get_a", "get_b"]).await;
    shop.set_tools([taking(widget_tool("get_a", CARD), "id"), widget_tool("get_b", CARD)]);
    shop.set_widget(CARD, "<p>two</p>");
    assert_eq!(world.refresh().await.status.catalog_version.0, 1);
    assert_eq!(world.html("shop", PUBLIC_CARD).await, "<p>one</p>");
    let held =
        ["shop_get_a Breaking", "shop_get_b SharedWidget", "ui://shop/card.html SharedWidget"];
    assert_eq!(world.held("shop").await, held);
    let refusal = world.refusal(publish("shop", &["shop_get_b"], false)).await;
    assert!(refusal.to_string().contains("shares a widget"), "{refusal}");

    // The command that `status` gives for the breaking tool must work, and brings the others along.
    world.run(publish("shop", &["shop_get_a"], true)).await;
    assert_eq!(world.html("shop", PUBLIC_CARD).await, "<p>two</p>");
    assert!(world.held("shop").await.is_empty());
}

#[tokio::test]
async fn a_held_tool_does_not_hold_a_neighbour_while_their_widget_is_unchanged() {
    let (shop, world) = shop_with(&["get_a", "get_b"]).await;
    shop.set_tools([
        taking(widget_tool("get_a", CARD), "id"),
        reworded(widget_tool("get_b", CARD)),
    ]);
    world.refresh().await;
    assert_eq!(world.held("shop").await, ["shop_get_a Breaking"]);
}

#[tokio::test]
async fn a_replaced_uri_is_unlisted_and_stays_readable() {
    let (shop, world) = shop_with(&["get_a"]).await;
    shop.set_tools([widget_tool("get_a", "ui://card-2.html")]);
    shop.set_widget("ui://card-2.html", "<p>two</p>");
    shop.remove_resource(CARD);
    world.refresh().await;
    let release = world.release("shop").await;
    assert_eq!(Vec::from_iter(release.resources.iter().map(|it| &it.source)), ["ui://card-2.html"]);
    assert!(world.held("shop").await.is_empty());
    assert_eq!(world.html("shop", PUBLIC_CARD).await, "<p>one</p>");

    world.run(rollback("shop")).await;
    assert_eq!(world.html("shop", "ui://shop/card-2.html").await, "<p>two</p>");
}

#[tokio::test]
async fn the_new_widget_of_a_held_tool_waits_with_it() {
    let (shop, mut world) = shop_with(&["get_a"]).await;
    shop.set_tools([taking(widget_tool("get_a", "ui://card-2.html"), "id")]);
    shop.set_widget("ui://card-2.html", "<p>two</p>");
    assert_eq!(world.refresh().await.status.catalog_version.0, 1);

    world.first().publish = Publish::Manual;
    world.refresh().await;
    // `publish` ships what was stored, without the server.
    shop.stop();
    world.run(publish("shop", &["get_a"], true)).await;
    assert_eq!(world.html("shop", "ui://shop/card-2.html").await, "<p>two</p>");
    assert_eq!(world.release("shop").await.resources.len(), 2);
}

#[tokio::test]
async fn a_retired_tool_holds_no_widget() {
    let (shop, world) = shop_with(&["get_a", "get_b"]).await;
    world.run(Command::Retire("shop_get_a".into())).await;
    shop.set_tools([taking(widget_tool("get_a", CARD), "id"), widget_tool("get_b", CARD)]);
    shop.set_widget(CARD, "<p>two</p>");
    world.refresh().await;
    assert_eq!(world.html("shop", PUBLIC_CARD).await, "<p>two</p>");
}

#[tokio::test]
async fn a_failed_widget_request_affects_only_that_widgets_tools() {
    let (shop, world) = shop_with(&["get_a"]).await;
    shop.set_tools([
        widget_tool("get_a", CARD),
        widget_tool("get_b", CARD),
        portico_testkit::tool("get_c"),
    ]);
    shop.always("resources/read", Reply::status(500));
    world.refresh().await;
    assert_eq!(world.tools("shop").await, ["shop_get_a", "shop_get_c"]);
    assert!(world.served("shop").await.widget("ui://shop/card.html").is_some());
    assert!(world.has_finding("shop", "part_unreadable").await);
}
