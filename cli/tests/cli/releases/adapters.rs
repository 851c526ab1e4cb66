//! Calls in an earlier shape, after the change has been published.

use portico_testkit::{Client, Reply, tool};
use serde_json::{Value, json};

use super::{SEARCH, Site, search, with};

fn adapted(tool: Value, adapter: Value) -> Value {
    with(tool, "_meta", json!({"portico/adapter": adapter}))
}

fn giving(tool: Value, field: &str) -> Value {
    let properties = json!({field: {"type": "integer"}});
    let schema = json!({"type": "object", "properties": properties, "required": [field]});
    with(tool, "outputSchema", schema)
}

async fn renamed_q_to_query(old: Value, new: Value) -> Site {
    let site = Site::start([old], "");
    site.deploy([adapted(new, json!({"rename_arguments": {"q": "query"}}))]).await;
    site.resolve().await;
    site
}

#[tokio::test]
async fn each_catalog_version_gets_the_result_that_it_lists() {
    let site = Site::start([giving(search(&["q"]), "hits")], "");
    let adapter = json!({"rename_results": {"hits": "rooms"}});
    site.deploy([adapted(giving(search(&["q"]), "rooms"), adapter)]).await;
    site.resolve().await;
    site.shop.always("tools/call", Reply::structured(json!({"rooms": 3})));
    for (route, field) in [("/mcp/v/1", "hits"), ("/mcp/v/2", "rooms"), ("/mcp", "rooms")] {
        let result = Client::new(&site.dev.url(route)).call(SEARCH, json!({"q": "sofa"})).await;
        assert_eq!(result["structuredContent"], json!({field: 3}), "{route}");
    }
}

#[tokio::test]
async fn a_null_means_what_it_meant_in_the_earlier_shape() {
    let taking = |due: &str, most: &str| {
        let properties = json!({due: {"type": ["string", "null"]}, most: {"type": "integer"}});
        let schema =
            json!({"type": "object", "properties": properties, "additionalProperties": false});
        with(tool("search_items"), "inputSchema", schema)
    };
    let site = Site::start([taking("due", "max")], "");
    let adapter = json!({"rename_arguments": {"due": "due_date", "max": "limit"}});
    site.deploy([adapted(taking("due_date", "limit"), adapter)]).await;
    site.resolve().await;
    for sent in [json!({"due": null, "max": null}), json!({"due_date": null, "limit": null})] {
        assert_eq!(site.forwarded(SEARCH, sent).await[1], json!({"due_date": null}));
    }
}

#[tokio::test]
async fn forcing_a_change_of_the_result_keeps_earlier_arguments_working() {
    let site =
        renamed_q_to_query(giving(search(&["q"]), "hits"), giving(search(&["query"]), "hits"))
            .await;
    site.deploy([giving(search(&["query"]), "rooms")]).await;
    site.resolve().await;
    site.shop.always("tools/call", Reply::structured(json!({"rooms": 3})));
    assert_eq!(site.forwarded(SEARCH, json!({"q": "sofa"})).await[1], json!({"query": "sofa"}));
}

#[tokio::test]
async fn a_rollback_keeps_an_adapter_that_the_team_has_taken_out() {
    let site = renamed_q_to_query(search(&["q"]), search(&["query"])).await;
    site.deploy([search(&["query"])]).await;
    for command in ["rollback shop", "publish shop"] {
        site.run(command).await;
        assert_eq!(site.forwarded(SEARCH, json!({"q": "sofa"})).await[1], json!({"query": "sofa"}));
    }
}

#[tokio::test]
async fn a_header_that_a_held_change_binds_is_sent() {
    let site = Site::start([search(&["q"])], "publish = \"manual\"");
    let mut bound = search(&["q"]);
    bound["inputSchema"]["properties"]["q"]["x-mcp-header"] = "Query".into();
    site.shop.set_modern(true);
    site.deploy([bound]).await;
    let site = site.restart();
    site.forwarded(SEARCH, json!({"q": "sofa"})).await;
    assert_eq!(site.shop.seen("tools/call")[0].header("mcp-param-query"), Some("sofa"));
}

#[tokio::test]
async fn a_first_name_keeps_working_when_each_adapter_covers_one_step() {
    let site = Site::start([search(&["q"])], "");
    let first = json!({"renamed_from": "search_items", "rename_arguments": {"q": "query"}});
    for (name, argument, adapter) in [
        ("find_items", "query", first),
        ("list_items", "query", json!({"renamed_from": "find_items"})),
        ("list_items", "text", json!({"rename_arguments": {"query": "text"}})),
        ("list_items", "text", json!({})),
    ] {
        site.deploy([adapted(with(search(&[argument]), "name", name.into()), adapter)]).await;
        let arrived = site.forwarded(SEARCH, json!({"q": "sofa"})).await;
        assert_eq!(arrived, json!([name, {argument: "sofa"}]));
    }
}
