use portico_testkit::{Answer, Project, Reply, Stub, eventually, http, tool};
use scraper::Html;
use serde_json::{Value, json};

use super::{HTML, Site, attribute, escaped, reviewer, texts};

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
    let older = site.page(&attribute(&page, "[rel=next]", "href")).await;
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
    let lights = texts(&page, ".card > header .dot");
    assert!(lights[0].starts_with("failing since ") && lights[1] == "healthy", "{lights:?}");
    assert_eq!(texts(&page, "#shop dd.bad"), ["50%"]);
    assert_eq!(texts(&page, "#shop .badge"), ["1 result guard hit"]);
    assert_eq!(texts(&site.page("/logs").await, ".calls .badge"), ["guard: card"]);
}

#[tokio::test]
async fn an_unknown_parameter_stops_a_script_and_is_named_to_a_person() {
    let site = Site::start();
    let script = site.json("/logs?vertcal=shop").await;
    assert!(script.status == 400 && script.text.contains("`vertcal`"), "{}", script.text);
    assert_eq!(texts(&site.page("/logs?vertcal=shop").await, ".notice code"), ["vertcal"]);
    assert_eq!(site.json("/logs/health?utm_source=mail").await.status, 200);
}

#[tokio::test]
async fn a_call_is_found_by_its_time_as_any_page_spells_it() {
    let site = Site::start();
    let call = site.call("shop_search_items", json!({})).await;
    let detail = site.page(&format!("/logs/calls/{}", call["key"].as_str().unwrap())).await;
    for time in [texts(&site.page("/logs").await, "td time"), texts(&detail, "time")].concat() {
        let time = escaped(&time);
        let found = site.json(&format!("/logs?since={time}&until={time}")).await.json;
        assert_eq!(tools(&found), ["shop_search_items"]);
    }
    let wrong = site.fetch("/logs?tool=kept&until=25:61", HTML, Some(&reviewer())).await;
    assert_eq!(attribute(&Html::parse_document(&wrong.text), "[name=tool]", "value"), "kept");
}

#[tokio::test]
async fn a_conversation_is_found_by_a_raw_id_with_a_slash() {
    let site = Site::start();
    let client = site.portico.client().with_header("openai-conversation-id", "v1/abc");
    client.request("tools/call", json!({"name": "shop_search_items"})).await;
    for id in ["v1/abc", "v1%2Fabc", "v1/abc/"] {
        let path = format!("/logs/conversations/{id}");
        eventually(id, async || (site.json(&path).await.status == 200).then_some(())).await;
    }
}

#[tokio::test]
async fn the_live_list_looks_back_as_far_as_a_call_can_last() {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let portico = Project::new(&format!("{}timeout = \"2m\"\n", shop.config("shop"))).dev();
    let page = Answer::to(http().get(portico.url("/logs"))).await.text;
    let feed = attribute(&Html::parse_document(&page), "tbody", "data-feed").replace("%3A", ":");
    let since: jiff::Timestamp = feed.rsplit('=').next().unwrap().parse().unwrap();
    assert!(jiff::Timestamp::now().duration_since(since).as_secs() > 120);
}
