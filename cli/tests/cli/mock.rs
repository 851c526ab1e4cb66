//! `portico mock`, alone and behind the proxy.

use std::fs;

use portico_testkit::{Project, repo_root};
use serde_json::json;

use crate::surface::example_calls;

#[tokio::test]
async fn a_mock_is_unprefixed_and_ungated_in_both_eras() {
    let mock = Project::demo().start(&["mock", "versicherung", "--port", "0"]);
    for client in [mock.client(), mock.client().modern()] {
        let names = ["getInsuranceQuote", "compareInsurance", "estimateInsuranceRisk"];
        assert_eq!(client.tool_names().await, names);
        let quote = |product| json!({"productType": product, "coverageLevel": "basic"});
        let result = client.call("getInsuranceQuote", quote("car")).await;
        assert!(result["structuredContent"]["quote"]["_internal_brokerFee"].is_number());
        assert_eq!(client.call("getInsuranceQuote", quote("pet")).await["isError"], true);
        assert_eq!(
            client.request("tools/call", json!({"name": "x"})).await.error()["code"],
            -32602
        );
    }
    let hello = mock.client().request("initialize", json!({"protocolVersion": "2025-06-18"})).await;
    assert_eq!(hello.result()["protocolVersion"], "2025-06-18");
    let discovered = mock.client().modern().request("server/discover", json!({})).await.result();
    assert_eq!(discovered["supportedVersions"][0], "2026-07-28");
    assert_eq!(mock.client().post("{").await.error()["code"], -32700);
    assert_eq!(mock.get("/mcp").await.status, 405);
    mock.stop().exits(0);
}

#[test]
fn an_unknown_vertical_is_refused_with_the_known_ones() {
    assert!(Project::demo().run(&["mock", "hotels"]).exits(2).stderr.contains("pauschalreise"));
}

#[tokio::test]
async fn separate_servers_give_the_same_catalog_and_results() {
    let mut config =
        fs::read_to_string(repo_root().join("examples/separate-servers.toml")).unwrap();
    let mut mocks = Vec::new();
    for (name, port) in portico_demo::verticals().names().into_iter().zip(9001..) {
        let mock = Project::demo().start(&["mock", name, "--port", "0"]);
        config = config.replace(&format!("http://127.0.0.1:{port}/mcp"), &mock.url("/mcp"));
        mocks.push(mock);
    }
    let (separate, in_process) = (Project::new(&config).dev(), Project::demo().dev());
    // Under one name, since the widgets' domain is the endpoint's origin.
    let [separate, in_process] =
        [&separate, &in_process].map(|portico| portico.client().with_header("host", "localhost"));

    assert_eq!(separate.tools().await, in_process.tools().await);
    let resources = async |client: &portico_testkit::Client| {
        client.request("resources/list", json!({})).await.result()
    };
    assert_eq!(resources(&separate).await, resources(&in_process).await);
    let widget = "ui://hotel/widget/hotel-results.html";
    assert_eq!(separate.read(widget).await["text"], in_process.read(widget).await["text"]);
    for (tool, arguments, _) in example_calls() {
        let expected = in_process.call(tool, arguments.clone()).await;
        assert_eq!(separate.call(tool, arguments).await, expected, "{tool}");
    }
}
