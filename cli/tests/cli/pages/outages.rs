//! Calls that fail while every probe succeeds.

use std::sync::{Arc, Mutex};

use axum::{Json, Router, routing::post};
use portico_testkit::{Project, Reply, Stub, eventually, tool};
use serde_json::{Value, json};

use super::Site;

#[tokio::test]
async fn a_record_has_the_status_or_code_and_none_of_the_verticals_words() {
    let shop = Stub::modern().with_tools([tool("get_item")]);
    let portico = Project::new(&shop.config("shop")).dev();
    for (reply, code, words) in [
        (Reply::status(403), json!({"http": 403}), "HTTP 403"),
        (Reply::status(500), json!({"http": 500}), "HTTP 500"),
        (Reply::error(-32603, "for Jane"), json!({"rpc": -32603}), "JSON-RPC error -32603"),
    ] {
        shop.once("tools/call", reply);
        let answer = portico.client().request("tools/call", json!({"name": "shop_get_item"})).await;
        let path = format!("/logs?id={}", answer.header("x-request-id").unwrap());
        let call = eventually("it is stored", async || {
            portico.get(&path).await.json["calls"].get(0).cloned()
        })
        .await;
        assert_eq!(call["upstreamCode"], code);
        assert_eq!(call["error"], format!("The vertical answered with {words}"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn status_and_the_webhook_tell_once_of_failing_calls_and_once_of_their_end() {
    let told = Arc::new(Mutex::new(Vec::new()));
    let inbox = told.clone();
    let hook =
        post(async move |Json(body): Json<Value>| inbox.lock().unwrap().push(body.to_string()));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let notify = format!("notify = \"http://{}/\"\n", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/", hook)).into_future());
    let site = Site::with(Stub::legacy().with_tools([tool("get_item")]), &notify);
    let refresh_once = async |light: &str| {
        eventually(light, async || {
            let health = site.json("/logs/health?q=shop").await.json;
            (health["verticals"][0]["light"] == light).then_some(())
        })
        .await;
        site.portico.project.run(&["refresh"]).exits(0);
        site.portico.project.run(&["refresh"]).exits(0);
        site.portico.project.run(&["status", "shop"]).exits(0).stdout
    };

    for _ in 0..5 {
        site.shop.once("tools/call", Reply::error(-32603, "It threw."));
        site.call("shop_get_item", json!({})).await;
    }
    assert!(refresh_once("red").await.contains("calls failing since"));
    site.call("shop_get_item", json!({})).await;
    assert!(!refresh_once("green").await.contains("failing"));

    let told = told.lock().unwrap();
    assert_eq!(told.len(), 2, "{told:?}");
    assert!(told[0].contains("failing since") && told[0].contains("JSON-RPC error -32603"));
    assert!(told[1].contains("shop's calls work again"));
}
