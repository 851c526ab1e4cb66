use portico_testkit::{Reply, eventually};
use scraper::Html;
use serde_json::{Value, json};

use super::{HTML, Site, attribute, reviewer, texts};

fn tools(page: &Value) -> Vec<&str> {
    page["calls"].as_array().unwrap().iter().map(|call| call["tool"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn calls_are_filtered_and_paged_newest_first() {
    let site = Site::start();
    for tool in ["shop_search_items", "shop_get_item", "vault_search_items"] {
        site.call(tool, json!({})).await;
    }
    let first = site.json("/logs?limit=2").await.json;
    assert_eq!(tools(&first), ["vault_search_items", "shop_get_item"]);
    let cursor = first["next"].as_str().unwrap();
    let rest = site.json(&format!("/logs?limit=2&cursor={cursor}")).await.json;
    assert_eq!((tools(&rest), &rest["next"]), (vec!["shop_search_items"], &Value::Null));

    let as_a_form_sends_it = "/logs?vertical=shop&status=blocked&tool=&conversation=chat&since=5m";
    assert_eq!(tools(&site.json(as_a_form_sends_it).await.json), ["shop_get_item"]);

    let page = site.page("/logs?vertical=shop&limit=1").await;
    assert_eq!(texts(&page, "[name=vertical] [selected]"), ["shop"]);
    let older = site.page(&attribute(&page, "#older", "href")).await;
    assert_eq!(texts(&older, "td.tool"), ["shop_search_items"]);
    assert!(texts(&older, "[data-feed]").is_empty(), "only the first page is live");
}

#[tokio::test]
async fn a_bad_parameter_is_a_400_that_names_it() {
    let site = Site::start();
    for (path, named) in [
        ("/logs?limit=many", "`limit`"),
        ("/logs?limit=0", "`limit`"),
        ("/logs?status=fine", "`status`"),
        ("/logs?since=yesterday", "`since`"),
        ("/logs?cursor=7", "`cursor`"),
        ("/logs?vertcal=shop", "`vertcal`"),
        ("/logs?format=xml", "`format`"),
        ("/logs/health?window=week", "`hour` or `day`"),
        ("/conformance?severity=fatal", "`warning`"),
    ] {
        let script = site.json(path).await;
        assert_eq!(script.status, 400, "{path}");
        assert!(script.json["error"].as_str().unwrap().contains(named), "{}", script.text);
        let browser = site.fetch(path, HTML, Some(&reviewer())).await;
        assert_eq!(browser.status, 400, "{path}");
        assert!(
            texts(&Html::parse_document(&browser.text), ".empty p")[0]
                .contains(&named.replace('`', ""))
        );
    }
}

#[tokio::test]
async fn health_shows_the_failing_vertical_first_and_what_the_guard_found() {
    let site = Site::start();
    site.call("vault_search_items", json!({})).await;
    site.shop.once("tools/call", Reply::text("Paid with 4111 1111 1111 1111"));
    site.call("shop_search_items", json!({})).await;
    site.shop.once("tools/call", Reply::status(500));
    site.call("shop_search_items", json!({})).await;
    eventually("the rollups are stored", async || {
        (site.json("/logs/health").await.json["totals"]["calls"] == 3).then_some(())
    })
    .await;

    let page = site.page("/logs/health").await;
    assert_eq!(texts(&page, ".card h2"), ["shop", "vault"]);
    assert_eq!(texts(&page, ".card > header .dot"), ["failing", "healthy"]);
    assert_eq!(texts(&page, "#shop dd.bad"), ["50%"]);
    assert_eq!(texts(&page, "#shop .badge"), ["1 result guard hit"]);
    assert_eq!(texts(&site.page("/logs").await, ".calls .badge"), ["guard: card"]);
}
