//! Things that share a name, or take one over.

use portico_testkit::{Stub, eventually, tool};
use serde_json::json;

use super::{SEARCH, SETTINGS, Site, search};

impl Site {
    pub(super) fn reconfigured(self, verticals: &str) -> Self {
        self.project.write("portico.toml", format!("{SETTINGS}{verticals}"));
        self.restart()
    }
}

#[tokio::test]
async fn retiring_a_prompt_leaves_the_tool_of_its_name() {
    let site = Site::start([search(&["q"])], "");
    site.shop.set_prompts([json!({"name": "search_items"})]);
    site.run("refresh").await;
    site.shop.set_prompts([]);
    site.run("refresh").await;
    let prompts = async || site.host.request("prompts/list", json!({})).await.result();
    assert_eq!(prompts().await["prompts"][0]["name"], SEARCH);

    site.resolve().await;
    assert_eq!(prompts().await["prompts"], json!([]));
    site.forwarded(SEARCH, json!({"q": "sofa"})).await;
}

#[tokio::test]
async fn retiring_a_tool_leaves_the_vertical_of_its_name() {
    let site = Site::start([tool("shop"), tool("get_item")], "prefix = \"\"\nrules = \"mcp\"");
    site.deploy([tool("get_item")]).await;
    site.resolve().await;
    assert_eq!(site.host.tool_names().await, ["get_item"]);
}

#[tokio::test]
async fn a_retired_name_is_free_for_another_vertical() {
    let depot = Stub::legacy();
    let more = format!("prefix = \"\"\n{}prefix = \"\"\n", depot.config("depot"));
    let site = Site::start([tool("get_item")], &more);
    site.deploy([]).await;
    site.resolve().await;
    depot.set_tools([tool("get_item")]);
    site.run("refresh").await;
    site.host.call("get_item", json!({})).await;
    assert_eq!(depot.seen("tools/call").len(), 1);
}

#[tokio::test]
async fn an_alias_takes_over_the_name_of_a_tool_that_is_gone() {
    let site = Site::start([tool("find_item"), search(&["q"])], "");
    site.shop.set_tools([search(&["q"])]);
    let alias = "[verticals.shop.aliases.shop_find_item]\ntool = \"search_items\"";
    let config = site.shop.config("shop") + alias;
    let site = site.reconfigured(&config);
    let called = async || site.forwarded("shop_find_item", json!({"q": "sofa"})).await[0].take();
    assert_eq!(called().await, "search_items");
    site.resolve().await;
    assert_eq!(site.host.tool_names().await, [SEARCH]);
    assert_eq!(called().await, "search_items");
}

#[tokio::test]
async fn resources_stay_readable_under_their_earlier_prefix() {
    let site = Site::start([], "");
    site.shop.set_resource(json!({"uri": "docs://guide", "text": "Read me."}));
    site.shop.set_resource_templates([json!({"name": "page", "uriTemplate": "page://n/{id}"})]);
    site.run("refresh").await;
    let config = site.shop.config("shop") + "prefix = \"store\"";
    let site = site.reconfigured(&config);
    site.run("publish shop").await;
    eventually("the new prefix", async || {
        let list = site.host.request("resources/list", json!({})).await;
        list.text.contains("docs://store/guide").then_some(())
    })
    .await;
    for (public, own) in [("docs://shop/guide", "docs://guide"), ("page://shop/n/7", "page://n/7")]
    {
        site.host.request("resources/read", json!({"uri": public})).await;
        assert_eq!(site.shop.seen("resources/read").pop().unwrap().params()["uri"], own);
    }
}

#[tokio::test]
async fn an_alias_follows_its_tool_through_a_rename() {
    let alias = "[verticals.shop.aliases.old_search]\ntool = \"search_items\"";
    let site = Site::start([search(&["q"])], alias);
    let mut renamed = search(&["query"]);
    renamed["name"] = "find_items".into();
    let adapter = json!({"renamed_from": "search_items", "rename_arguments": {"q": "query"}});
    renamed["_meta"] = json!({"portico/adapter": adapter});
    site.deploy([renamed]).await;
    site.run("retire shop_search_items").await;
    let arrived = site.forwarded("old_search", json!({"q": "sofa"})).await;
    assert_eq!(arrived, json!(["find_items", {"query": "sofa"}]));
    site.run("retire shop_find_items").await;
    assert!(site.is_unknown("old_search").await);
}
