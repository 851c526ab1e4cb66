//! A test for each row of the decision table, most of them across a restart.

use portico_testkit::{Reply, eventually, tool};
use serde_json::{Value, json};

use super::{SEARCH, SETTINGS, Site, search, with};

#[tokio::test]
async fn a_new_tool_is_published_unless_it_has_an_error() {
    let site = Site::start([search(&["q"])], "");
    let unhinted = with(tool("get_order"), "annotations", json!({}));
    site.deploy([search(&["q"]), unhinted, tool("get_item")]).await;
    assert_eq!(site.host.tool_names().await, [SEARCH, "shop_get_item"]);
    let site = site.restart();
    assert_eq!(site.forwarded("shop_get_item", json!({})).await, json!(["get_item", {}]));
    assert!(site.is_unknown("shop_get_order").await);
    assert_eq!(site.status()["withheld"], json!(["shop_get_order"]));
}

#[tokio::test]
async fn a_compatible_change_is_published_and_the_old_version_stays_callable() {
    let site = Site::start([search(&["q"])], "");
    site.deploy([search(&["q", "colour"])]).await;
    let site = site.restart();
    assert_eq!(
        site.host.tool(SEARCH).await["inputSchema"],
        search(&["q", "colour"])["inputSchema"]
    );
    let frozen = portico_testkit::Client::new(&site.dev.url("/mcp/v/1"));
    assert_eq!(frozen.tool(SEARCH).await["inputSchema"], search(&["q"])["inputSchema"]);
    assert_ne!(frozen.call(SEARCH, json!({"q": "sofa"})).await["isError"], true);
}

#[tokio::test]
async fn a_change_that_fails_the_rules_leaves_the_last_good_definition() {
    let site = Site::start([search(&["q"])], "");
    let good = site.host.tools().await;
    site.deploy([with(search(&["q"]), "inputSchema", Value::Null)]).await;
    let site = site.restart();
    assert_eq!(site.host.tools().await, good);
    assert_eq!(site.forwarded(SEARCH, json!({"q": "sofa"})).await[1], json!({"q": "sofa"}));
    assert_eq!(site.status()["held"][0]["reason"], "fails_rules");
}

#[tokio::test]
async fn a_breaking_change_is_held_and_calls_pass_if_they_fit() {
    let site = Site::start([search(&["q", "colour"])], "");
    let good = site.host.tools().await;
    site.deploy([search(&["q"])]).await;
    let site = site.restart();
    assert_eq!(site.host.tools().await, good);
    site.forwarded(SEARCH, json!({"q": "sofa"})).await;
    assert!(site.refused(SEARCH, json!({"q": "sofa", "colour": "red"})).await.contains("colour"));

    site.deploy([search(&["q", "colour"])]).await;
    site.forwarded(SEARCH, json!({"q": "sofa", "colour": "red"})).await;
    assert_eq!(site.status()["held"], json!([]));
}

#[tokio::test]
async fn an_adapter_carries_old_calls_from_the_hold_until_their_shape_is_retired() {
    let adapter =
        "[verticals.shop.tools.search_items]\nadapter = { rename_arguments = { q = \"query\" } }";
    let site = Site::start([search(&["q"])], adapter);
    let (old, new) = (json!({"q": "sofa"}), json!({"query": "sofa"}));
    assert_eq!(site.forwarded(SEARCH, old.clone()).await[1], old);
    site.deploy([search(&["query"])]).await;
    assert_eq!(site.host.tool(SEARCH).await["inputSchema"]["required"], json!(["q"]));
    assert_eq!(site.forwarded(SEARCH, old.clone()).await[1], new);

    site.resolve().await;
    let site = site.restart();
    assert_eq!(site.host.tool(SEARCH).await["inputSchema"]["required"], json!(["query"]));
    assert_eq!(site.forwarded(SEARCH, old.clone()).await[1], new);
    assert_eq!(site.forwarded(SEARCH, new.clone()).await[1], new);

    eventually("status to count the old call", async || {
        let status = site.project.run(&["status", "--format", "json"]).exits(0).json();
        (status["previousUse"][SEARCH]["lastDay"] == 1).then_some(())
    })
    .await;

    site.run("retire shop_search_items --previous").await;
    assert!(site.refused(SEARCH, old).await.contains("query"));
}

#[tokio::test]
async fn an_adapter_that_leaves_a_gap_is_not_used() {
    let site = Site::start([search(&["q", "colour"])], "");
    let declared = json!({"portico/adapter": {"rename_arguments": {"q": "query"}}});
    site.deploy([with(search(&["query"]), "_meta", declared)]).await;
    site.refused(SEARCH, json!({"q": "sofa"})).await;
    assert!(site.status()["held"][0]["adapterGaps"].to_string().contains("colour"));
    site.project.run(&["publish", "shop"]).exits(2);
}

#[tokio::test]
async fn a_renamed_tool_answers_under_both_names() {
    let site = Site::start([search(&["q"])], "");
    let adapter = json!({"renamed_from": "search_items", "rename_arguments": {"q": "query"}});
    let renamed = with(search(&["query"]), "name", "find_items".into());
    site.deploy([with(renamed, "_meta", json!({"portico/adapter": adapter}))]).await;
    assert_eq!(site.host.tool_names().await, [SEARCH, "shop_find_items"]);
    let expected = json!(["find_items", {"query": "sofa"}]);
    assert_eq!(site.forwarded(SEARCH, json!({"q": "sofa"})).await, expected);
    assert_eq!(site.forwarded("shop_find_items", json!({"query": "sofa"})).await, expected);

    site.run("suspend shop_find_items --message Stocktaking.").await;
    assert!(site.refused(SEARCH, json!({"q": "sofa"})).await.contains("Stocktaking."));
}

#[tokio::test]
async fn a_less_safe_hint_is_held_and_calls_are_refused() {
    let site = Site::start([search(&["q"])], "");
    let good = site.host.tools().await;
    // With no hints it also fails the rules, and the stricter row wins.
    let open = json!({"readOnlyHint": true, "destructiveHint": false, "openWorldHint": true});
    for hints in [json!({}), open] {
        site.deploy([with(search(&["q"]), "annotations", hints)]).await;
        assert_eq!(site.host.tools().await, good);
        site.refused(SEARCH, json!({"q": "sofa"})).await;
    }
    let site = site.restart();
    assert!(site.refused(SEARCH, json!({"q": "sofa"})).await.contains("openWorldHint"));

    assert!(site.project.run(&["publish", "shop"]).exits(2).stderr.contains("--force"));
    site.run("publish shop --force").await;
    assert_eq!(site.host.tool(SEARCH).await["annotations"]["openWorldHint"], true);
    site.forwarded(SEARCH, json!({"q": "sofa"})).await;
}

#[tokio::test]
async fn a_tool_that_is_gone_stays_listed_until_it_is_retired() {
    let site = Site::start([search(&["q"]), tool("get_item")], "");
    site.deploy([tool("get_item")]).await;
    let site = site.restart();
    assert_eq!(site.host.tool_names().await, [SEARCH, "shop_get_item"]);
    site.shop.always("tools/call", Reply::error(-32602, "Unknown tool"));
    assert_eq!(site.host.call(SEARCH, json!({"q": "sofa"})).await["isError"], true);
    assert_eq!(site.shop.seen("tools/call").len(), 1);

    site.run("retire shop_search_items").await;
    site.deploy([search(&["q"]), tool("get_item")]).await;
    assert_eq!(site.host.tool_names().await, ["shop_get_item"]);
    assert!(site.is_unknown(SEARCH).await);
    site.run("resume shop_search_items").await;
    assert_eq!(site.host.tool_names().await, [SEARCH, "shop_get_item"]);
}

#[tokio::test]
async fn everything_stays_while_a_vertical_is_down_slow_or_garbled() {
    let site = Site::start([search(&["q"])], "timeout = \"2s\"");
    let good = site.host.tools().await;
    for reply in [Reply::Hang, Reply::raw(200, "text/html", "<h1>Maintenance</h1>")] {
        site.shop.always("tools/list", reply);
        site.run("refresh").await;
        assert_eq!(site.host.tools().await, good);
        assert!(site.status()["down"]["since"].is_string());
        site.forwarded(SEARCH, json!({"q": "sofa"})).await;
    }
    site.shop.stop();
    let site = site.restart();
    assert_eq!(site.host.tools().await, good);
    let list = site.host.request("tools/list", json!({})).await.result();
    assert_eq!(list["_meta"]["conformance"]["findings"][0]["rule"], "vertical_unreachable");
}

#[tokio::test]
async fn manual_holds_every_change_and_still_guards_calls() {
    let site = Site::start([search(&["q"])], "publish = \"manual\"");
    let first = site.host.tools().await;
    site.deploy([search(&["query"]), tool("get_item")]).await;
    let site = site.restart();
    assert_eq!(site.host.tools().await, first);
    assert!(site.is_unknown("shop_get_item").await);
    site.refused(SEARCH, json!({"q": "sofa"})).await;

    site.run("publish shop --tool shop_get_item").await;
    assert_eq!(site.host.tool_names().await, [SEARCH, "shop_get_item"]);
    assert_eq!(site.host.tool(SEARCH).await, first[0]);
}

#[tokio::test]
async fn a_vertical_that_left_the_config_answers_an_error_until_it_is_retired() {
    let site = Site::start([search(&["q"])], "");
    site.project.write("portico.toml", SETTINGS);
    let site = site.restart();
    assert_eq!(site.host.tool_names().await, [SEARCH]);
    site.refused(SEARCH, json!({"q": "sofa"})).await;
    site.run("retire shop").await;
    assert!(site.host.tool_names().await.is_empty());
}
