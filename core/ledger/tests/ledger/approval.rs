//! `publish = "approve_new"`.

use portico_ledger::Publish;
use portico_testkit::{Stub, tool, widget_tool};
use serde_json::{Value, json};

use crate::harness::*;

fn approving(shop: &Stub) -> World {
    let mut world = World::new(&[("shop", shop)]);
    world.first().publish = Publish::ApproveNew;
    world
}

fn returning(mut tool: Value, item: Value) -> Value {
    let items = json!({"type": "array", "items": {"type": "object", "properties": item}});
    tool["outputSchema"] = json!({"type": "object", "properties": {"items": items}});
    tool
}

#[tokio::test]
async fn wording_flows_and_a_new_tool_or_result_field_waits() {
    let shop =
        Stub::modern().with_tools([tool("get_a"), returning(tool("get_b"), json!({"id": {}}))]);
    let world = approving(&shop);
    world.refresh().await;
    let wider = returning(tool("get_b"), json!({"id": {}, "margin": {}}));
    shop.set_tools([reworded(tool("get_a")), wider, tool("get_c")]);
    world.refresh().await;
    assert_eq!(world.held("shop").await, ["shop_get_b Compatible", "shop_get_c New"]);
    let details = world.status("shop").await.held.remove(0).change.details;
    assert_eq!(details[0], "results may now have `items.margin`");
    world.run(publish("shop", &[], false)).await;
    assert_eq!(world.held("shop").await, [""; 0]);
}

#[tokio::test]
async fn a_widgets_body_flows_and_a_new_domain_waits() {
    const CARD: &str = "ui://card.html";
    let shop = Stub::modern().with_tools([returning(widget_tool("get_a", CARD), json!({}))]);
    let deploy = |html: &str, domains: &[&str]| {
        let meta = json!({"ui": {"csp": {"connectDomains": domains}}});
        shop.set_resource(json!({"uri": CARD, "mimeType": "text/html;profile=mcp-app", "text": html, "_meta": meta}));
    };
    let world = approving(&shop);
    let (own, other) = ("https://api.shop.example", "https://ads.example");
    for (html, domains, published) in [
        ("<p>1", &[own][..], "<p>1"),
        ("<p>2", &[own], "<p>2"),
        ("<p>3", &[own, other], "<p>2"),
        ("<p>4", &[own], "<p>4"),
    ] {
        deploy(html, domains);
        world.refresh().await;
        assert_eq!(world.html("shop", "ui://shop/card.html").await, published);
    }
}

#[tokio::test]
async fn a_new_vertical_waits_unless_the_catalog_is_empty() {
    let (shop, news) = (offering(&["get_a"]), offering(&["get_story", "get_topic"]));
    let mut world = approving(&shop);
    world.refresh().await;
    assert_eq!(world.tools("shop").await, ["shop_get_a"]);

    world.plan.verticals.push(vertical("news", &news));
    world.plan.verticals[1].publish = Publish::ApproveNew;
    world.refresh().await;
    world.run(suspend("news_get_topic")).await;
    assert!(world.catalog().await.vertical("news").is_none());
    world.run(publish("news", &["news_get_story"], false)).await;
    world.refresh().await;
    assert_eq!(world.tools("news").await, ["news_get_story"]);
}
