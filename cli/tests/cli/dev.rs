//! The local server's life: start, config edits, a store that is down, shutdown.

use std::net::TcpListener;

use portico_embedded::Embedded;
use portico_store::Store;
use portico_telemetry::{CallQuery, Reader, Thresholds};
use portico_testkit::{Project, Stub, eventually, free_port, tool};
use serde_json::json;

fn shop() -> Stub {
    Stub::legacy().with_tools([tool("get_item")])
}

#[tokio::test]
async fn the_catalog_survives_a_restart_until_fresh_is_given() {
    let shop = shop();
    let project = Project::new(&shop.config("shop"));
    project.dev().stop().exits(0);
    shop.set_tools([tool("get_price")]);
    assert_eq!(project.dev().client().tool_names().await, ["shop_get_item", "shop_get_price"]);
    let fresh = project.start(&["dev", "--port", "0", "--fresh"]);
    assert_eq!(fresh.client().tool_names().await, ["shop_get_price"]);
}

#[tokio::test]
async fn an_edited_config_is_followed_and_a_broken_one_is_not() {
    let (shop, depot) = (shop(), shop());
    let portico = Project::new(&shop.config("shop")).dev();
    let client = portico.client();

    portico.project.write("portico.toml", "brnd = 1");
    let complaint = async || portico.stderr().contains("portico.toml:1").then_some(());
    eventually("the mistake is reported", complaint).await;
    assert_eq!(client.call("shop_get_item", json!({"a": 1})).await["structuredContent"]["a"], 1);

    portico.project.write("portico.toml", shop.config("shop") + "\n" + &depot.config("depot"));
    eventually("the vertical is listed", async || client.tool_names().await.get(1).cloned()).await;
    assert_eq!(client.call("depot_get_item", json!({"a": 2})).await["structuredContent"]["a"], 2);
}

#[tokio::test]
async fn a_store_that_is_down_at_start_gives_503_until_it_is_up() {
    let port = free_port();
    let url = format!("http://127.0.0.1:{port}");
    let portico = Project::demo().start(&["dev", "--port", "0", "--store", &url]);
    let list = async || portico.client().request("tools/list", json!({})).await.status;
    assert_eq!(list().await, 503);

    let _store = Embedded::start(None, port).unwrap();
    eventually("it recovers", async || (list().await == 200).then_some(())).await;
}

#[tokio::test]
async fn shutdown_writes_the_last_records() {
    let (shop, store) = (shop(), Embedded::in_memory().unwrap());
    let project = Project::new(&shop.config("shop")).with_env("PORTICO_STORE", &store.url());
    let portico = project.dev();
    for _ in 0..20 {
        portico.client().call("shop_get_item", json!({})).await;
    }
    portico.stop().exits(0);

    let reader = Reader::new(Some(&Store::local(&store.url())), Thresholds::default());
    let page = reader.calls(&portico_protocol::Access::Reviewer, &CallQuery::default()).await;
    assert_eq!(page.unwrap().calls.len(), 20);
}

#[test]
fn the_port_comes_from_the_flag_or_else_the_environment() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let project = Project::new("").with_env("PORT", &port);
    let error = project.run(&["dev"]).exits(2).stderr;
    assert!(error.contains(&port) && error.contains("--port"), "{error}");
    project.dev().stop().exits(0);
}
