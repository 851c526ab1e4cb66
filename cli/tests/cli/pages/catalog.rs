use portico_testkit::{Answer, Project, eventually, http, tool};
use scraper::Html;
use serde_json::json;

use super::{HTML, Site, attribute, reviewer, texts};

#[tokio::test]
async fn feedback_is_json_however_it_is_asked_for() {
    let site = Site::start();
    for (path, accept) in
        [("/feedback", "*/*"), ("/feedback/", HTML), ("/conformance?format=json", HTML)]
    {
        let report = site.fetch(path, accept, Some(&reviewer())).await.json;
        assert_eq!(report["withheldTools"], json!(["shop_get_nothing", "vault_get_nothing"]));
        assert_eq!(report["summary"]["exposed"], 4);
    }
    let own = site.json("/feedback/shop").await.json;
    assert_eq!(own["withheldCount"], 1);
    assert!(own["findings"].as_array().unwrap().iter().all(|it| it["vertical"] == "shop"));

    let unknown = site.json("/feedback/shoe").await;
    assert_eq!(unknown.status, 404);
    assert_eq!(
        unknown.json["error"],
        "There is no vertical \"shoe\". Known verticals: shop, vault."
    );
}

#[tokio::test]
async fn the_overview_shows_withheld_tools_with_their_fixes() {
    let site = Site::start();
    assert_eq!(site.fetch("/", HTML, None).await.header("location"), Some("/dashboard"));
    let page = site.page("/dashboard").await;
    assert_eq!(texts(&page, ".withheld h3"), ["shop_get_nothing", "vault_get_nothing"]);
    let errors = site.json("/feedback/shop?severity=error").await.json;
    let fix = errors["findings"][0]["fix"].as_str().unwrap().replace('`', "");
    assert!(texts(&page, ".withheld")[0].contains(&fix));
}

#[tokio::test]
async fn a_finding_shows_since_when_it_is_open_and_then_that_it_was_resolved() {
    let site = Site::start();
    let page = site.page("/conformance?vertical=shop&severity=error").await;
    assert!(texts(&page, ".finding time")[0].starts_with("first seen"));
    assert!(texts(&page, "#resolved").is_empty());

    site.shop.set_tools([tool("get_item"), tool("get_nothing")]);
    site.portico.project.run(&["refresh"]).exits(0);
    let resolved =
        async |query: &str| texts(&site.page(&format!("/conformance?{query}")).await, "#resolved");
    assert!(resolved("vertical=shop").await[0].contains("shop_get_nothing"));
    assert!(resolved("vertical=vault").await.is_empty());
}

#[tokio::test]
async fn a_held_change_is_shown_until_it_is_published_and_then_its_old_calls() {
    let site = Site::start();
    let mut stricter = tool("get_item");
    stricter["inputSchema"] =
        json!({"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]});
    stricter["_meta"] = json!({"portico/adapter": {"rename_arguments": {"id": "sku"}}});
    site.shop.set_tools([stricter]);
    site.portico.project.run(&["refresh"]).exits(0);

    let page = site.page("/versioning").await;
    assert!(texts(&page, "#held .badge").contains(&"a breaking change".into()));
    let commands = texts(&page, "#held pre");
    assert!(commands.iter().any(|it| it.starts_with("portico publish shop --tool shop_get_item")));
    let published = site.json("/versioning/shop").await.json;
    assert_eq!(published["tools"], json!(site.portico.client().tools().await[..2]));

    site.portico.project.run(&["publish", "shop", "--tool", "shop_get_item"]).exits(0);
    eventually("a call in the earlier shape is counted", async || {
        site.call("shop_get_item", json!({"id": "7"})).await;
        let used = &site.json("/versioning").await.json["previousUse"]["shop_get_item"];
        (used["lastDay"].as_u64()? > 0).then_some(())
    })
    .await;
    assert!(
        texts(&site.page("/dashboard/verticals/shop").await, "#switched")[0]
            .contains("in an earlier shape in")
    );
}

#[tokio::test]
async fn a_widget_is_sandboxed_also_when_opened_directly() {
    let portico = Project::demo().dev();
    let preview = portico.get("/widgets/preview/hotel-results").await.json;
    assert_eq!(preview["result"]["structuredContent"]["destination"], "Berlin");

    let document = portico.get(preview["src"].as_str().unwrap()).await;
    let policy = document.header("content-security-policy").unwrap();
    assert!(policy.starts_with("sandbox allow-scripts allow-forms;"), "{policy}");
    assert!(!policy.contains("allow-same-origin"));
    assert_eq!(portico.get("/logs").await.json["calls"], json!([]));
}

#[tokio::test]
async fn every_file_that_a_page_links_is_served_below_its_own_function() {
    let site = Site::start();
    for (path, base) in [("/widgets/preview", "/dashboard/"), ("/logs", "/logs/")] {
        let page = site.page(path).await;
        for (selector, name) in [("link[rel=stylesheet]", "href"), ("script", "src")] {
            let file = attribute(&page, selector, name);
            assert!(file.starts_with(base), "{file}");
            assert_eq!(site.fetch(&file, "*/*", None).await.status, 200);
        }
    }
}

#[tokio::test]
async fn with_no_vertical_every_page_says_what_to_do_next() {
    let portico = Project::new("").dev();
    for path in super::markup::PAGES {
        let answer = Answer::to(http().get(portico.url(path))).await;
        assert_eq!(answer.status, 200, "{path}");
        assert!(!texts(&Html::parse_document(&answer.text), ".empty p").is_empty(), "{path}");
    }
}
