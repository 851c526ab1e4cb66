//! What teams and callers write is shown as text.

use portico_testkit::{Reply, Stub, tool, widget_tool};
use scraper::Html;
use serde_json::{Value, json};

use super::{HTML, Site, escaped, reviewer, texts};

/// Unescaped, it would make an element in text, in an attribute, and in a `<title>`.
const MARKUP: &str = "\"'></title><blink>";

pub const PAGES: [&str; 8] = [
    "/dashboard",
    "/conformance",
    "/versioning",
    "/widgets/preview",
    "/logs",
    "/logs/conversations",
    "/logs/health",
    "/logs/insights",
];

fn search_tool(uri: &str) -> Value {
    let mut search = widget_tool("search_items", uri);
    search["description"] = format!("Searches the range by keyword. {MARKUP}").into();
    search["inputSchema"]["properties"] = json!({MARKUP: {"type": "string", "enum": [MARKUP]}});
    search
}

#[tokio::test]
async fn markup_is_text_on_every_page() {
    let uri = "ui://card.html?\"'><blink>";
    let shop = Stub::legacy().with_tools([search_tool(uri), tool(MARKUP)]).with_widget(uri, "<p>");
    shop.set_version(MARKUP);
    let site = Site::with(shop, "tools.search_items.waive.input_name_invalid = \"A test.\"\n");
    site.shop.once("tools/call", Reply::error(-32000, MARKUP));
    let mut paths: Vec<String> = PAGES.map(Into::into).into();
    for (tool, arguments) in [
        ("shop_search_items", json!({})),
        ("shop_search_items", json!({MARKUP: MARKUP})),
        ("shop_search_items", json!({MARKUP: "another value"})),
        (MARKUP, json!({"note": MARKUP})),
    ] {
        let call = site.call(tool, arguments).await;
        paths.push(format!("/logs/calls/{}", call["key"].as_str().unwrap()));
    }
    let typed = escaped(MARKUP);
    paths.extend([
        "/dashboard/verticals/shop".into(),
        "/logs/feed".into(),
        "/logs/conversations/chat".into(),
        format!("/logs?vertical={typed}&tool={typed}"),
        format!("/logs?{typed}=1"),
        format!("/conformance?rule={typed}"),
        format!("/feedback/{typed}"),
        format!("/widgets/preview/{typed}"),
    ]);

    for path in paths {
        let answer = site.fetch(&path, HTML, Some(&reviewer())).await;
        let policy = answer.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe"), "{path}");
        let page = Html::parse_document(&answer.text);
        assert!(texts(&page, "blink").is_empty(), "{path}: {}", answer.text);
        // Health has only counts, and the names that the operator gave the verticals.
        let shows_it = texts(&page, "body")[0].contains("<blink>");
        assert_eq!(shows_it, path != "/logs/health", "{path}");
    }
}
