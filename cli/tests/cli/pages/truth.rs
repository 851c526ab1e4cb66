//! States that the pages must not confuse.

use portico_testkit::{Stub, tool, widget_tool};
use serde_json::json;

use super::{HTML, Site, attribute, reviewer, texts};

impl Site {
    fn run(&self, arguments: &[&str]) {
        self.portico.project.run(arguments).exits(0);
    }
}

#[tokio::test]
async fn a_change_with_errors_is_the_teams_to_fix_and_its_tool_stays_exposed() {
    let site = Site::with(Stub::legacy().with_tools([tool("get_item")]), "");
    site.shop.set_tools([json!({"name": "get_item"})]);
    site.run(&["refresh"]);
    let overview = site.page("/dashboard").await;
    assert!(texts(&overview, ".withheld")[0].starts_with("shop_get_itempublished definition kept"));
    assert!(texts(&overview, ".figures a").contains(&"1 for a team to fix".into()));
    let page = site.page("/conformance?vertical=shop").await;
    assert_eq!(texts(&page, ".figures dd")[..2], ["1", "0"]);
    assert!(texts(&page, ".notice")[0].contains("portico check"));
}

#[tokio::test]
async fn suspended_and_refused_tools_do_not_look_like_working_ones() {
    let site = Site::with(Stub::legacy().with_tools(["get_a", "get_b"].map(tool)), "");
    let mut writer = tool("get_b");
    writer["annotations"]["readOnlyHint"] = json!(false);
    site.shop.set_tools([tool("get_a"), writer]);
    site.run(&["refresh"]);
    site.run(&["suspend", "shop_get_a"]);
    let page = site.page("/dashboard").await;
    assert_eq!(texts(&page, "#row-shop .badge.bad"), ["1 tool suspended", "1 tool refused"]);
    assert_eq!(texts(&page, ".tools .badge.bad"), ["suspended", "calls are refused"]);
}

#[tokio::test]
async fn only_the_loser_of_a_name_collision_is_withheld() {
    let site = Site::with(Stub::legacy().with_tools([tool("get_a")]), "");
    let mut winner = tool("get_a");
    winner["description"] = "Gets.".into();
    site.shop.set_tools([winner, tool("get.a"), tool("get/a")]);
    site.run(&["refresh"]);
    let withheld = site.json("/feedback/shop").await.json["withheldCount"].clone();
    let page = site.page("/conformance?vertical=shop").await;
    assert!(withheld != 0 && withheld == texts(&page, ".subjects .badge.bad").len());
}

#[tokio::test]
async fn a_finding_that_returns_is_open_and_retirement_resolves_none() {
    let site = Site::with(Stub::legacy().with_tools([tool("get_a")]), "");
    let resolved =
        async || texts(&site.page("/conformance?severity=error").await, "#resolved li").len();
    let mut counts = Vec::new();
    for is_faulty in [true, false, true] {
        let faulty = is_faulty.then(|| json!({"name": "get_b"}));
        site.shop.set_tools([tool("get_a")].into_iter().chain(faulty));
        site.run(&["refresh"]);
        counts.push(resolved().await > 0);
    }
    assert_eq!(counts, [false, true, false]);
    site.run(&["retire", "vault"]);
    assert_eq!(resolved().await, 0);
    assert_eq!(site.json("/widgets/preview").await.json["widgets"], json!([]));
}

#[tokio::test]
async fn a_teams_trail_outlasts_the_changes_of_others_and_pages() {
    let site = Site::start();
    site.run(&["suspend", "shop", "--reason", "stocktaking"]);
    for _ in 0..21 {
        site.run(&["suspend", "vault"]);
        site.run(&["resume", "vault"]);
    }
    assert!(
        texts(&site.page("/dashboard/verticals/shop").await, "#trail tbody tr")[0]
            .contains("stocktaking")
    );
    assert_eq!(texts(&site.page("/versioning?q=stocktaking").await, "#trail tbody tr").len(), 1);

    let (mut path, mut rows) = ("/versioning?q=resume".to_owned(), Vec::new());
    for _ in 0..2 {
        let page = site.page(&path).await;
        rows.push(texts(&page, "#trail tbody tr").len());
        path = attribute(&page, "#trail nav a", "href");
    }
    assert_eq!(rows, [20, 1]);
}

#[tokio::test]
async fn links_keep_the_filters_and_stray_addresses_get_pages() {
    let site = Site::start();
    let page = site.page("/conformance?vertical=shop&severity=error&utm_source=mail").await;
    assert!(
        attribute(&page, ".finding a", "href")
            .starts_with("/conformance?vertical=shop&severity=error&rule=")
    );
    assert_eq!(
        attribute(&page, ".page-head a", "href"),
        "/conformance?vertical=shop&severity=error&format=json"
    );
    let typed = site.fetch("/conformance/shop", HTML, Some(&reviewer())).await;
    assert_eq!(typed.header("location"), Some("/conformance?vertical=shop"));
    assert!(
        site.fetch("/widgets/x", HTML, Some(&reviewer())).await.text.contains("<h1>Nothing here")
    );
}

#[tokio::test]
async fn a_previews_address_is_its_teams_and_a_sample_is_used_or_named() {
    let uri = "ui://vault-card.html";
    let shop = Stub::legacy().with_tools([widget_tool("get_a", uri)]).with_widget(uri, "<p>");
    let samples = "samples.vault-card = { tool = \"shop_get_a\", output = { n = 1 } }\nsamples.typo.tool = \"get_z\"\n";
    let site = Site::with(shop, samples);
    assert_eq!(site.json("/widgets/preview/vault-card").await.status, 404);
    assert_eq!(site.json("/widgets/preview/vault/vault-card").await.json["vertical"], "vault");
    let own = site.json("/widgets/preview/shop/vault-card").await.json;
    assert_eq!(own["result"]["structuredContent"], json!({"n": 1}));
    assert!(
        texts(&site.page("/widgets/preview").await, ".notice.warn")[0].contains("samples.typo")
    );
}

#[tokio::test]
async fn every_page_says_who_froze_the_app_and_what_waits() {
    let site = Site::with(Stub::legacy().with_tools([tool("get_a")]), "");
    assert_eq!(texts(&site.page("/logs").await, "#freeze"), [""]);
    site.run(&["freeze", "--actor", "dana"]);
    site.shop.set_tools(["get_a", "get_b"].map(tool));
    site.run(&["refresh"]);
    for path in super::markup::PAGES.into_iter().chain(["/dashboard/verticals/vault", "/sandbox"]) {
        let notice = &texts(&site.page(path).await, "#freeze")[0];
        assert!(
            notice.starts_with("Frozen by dana since ") && notice.contains("shop_get_b"),
            "{path}: {notice}"
        );
    }
}
