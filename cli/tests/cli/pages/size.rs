//! A catalog that fills every list of every page several times over.

use portico_testkit::{Answer, Project, Stub, eventually, http, tool};
use serde_json::json;

const VERTICALS: usize = 40;

#[tokio::test]
async fn no_page_grows_with_the_catalog() {
    // A fifth of the tools is withheld, with several findings each.
    let tools = (0..25).map(|n| match format!("get_item_number_{n}") {
        name if n % 5 == 0 => json!({"name": name}),
        name => tool(&name),
    });
    let stub = Stub::modern().with_tools(tools);
    let tables: Vec<_> = (0..VERTICALS).map(|n| stub.config(&format!("team{n}"))).collect();
    let portico = Project::new(&format!("rules = \"mcp\"\n{}", tables.join("\n"))).dev();
    for n in 0..VERTICALS {
        let client =
            portico.client().with_header("openai-conversation-id", &format!("chat-{}", n / 8));
        client.request("tools/call", json!({"name": format!("team{n}_get_item_number_1")})).await;
    }
    eventually("the calls are counted", async || {
        (portico.get("/logs/health?q=none").await.json["totals"]["calls"] == VERTICALS)
            .then_some(())
    })
    .await;

    for path in super::markup::PAGES.into_iter().chain(["/dashboard/verticals/team7", "/sandbox"]) {
        let page = Answer::to(http().get(portico.url(path))).await;
        assert!(
            page.status == 200 && page.text.len() < 150_000,
            "{path}: {} bytes",
            page.text.len()
        );
    }
    let found = Answer::to(http().get(portico.url("/dashboard?q=team39_get_item_number_24"))).await;
    assert!(found.text.contains("<code>team39_get_item_number_24</code>"));
}
