//! Where the bridge goes and which domain a host gets. What the bridge does is tested in a browser,
//! by checks/widgets.

use base64::{Engine, prelude::BASE64_STANDARD};
use portico_chatgpt::ChatGpt;
use portico_protocol::{Server, json::into_object};
use portico_proxy::{Host, WidgetContext};
use portico_releases::Contract;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::headers;

const URL: &str = "https://example.com/mcp";

fn contract(prefix: &str, tool: &str) -> Contract {
    serde_json::from_value(json!({
        "vertical": "shop", "namespace": prefix, "bridge": true, "server": Server::default(),
        "tools": [{"source": tool, "definition": {"name": "shop_find"}}],
        "scope_aliases": [], "aliases": [], "prompts": [], "resources": [],
        "resource_templates": [], "widgets": [],
    }))
    .unwrap()
}

fn prepare(
    host: &ChatGpt,
    item: Value,
    contract: &Contract,
    agent: &str,
    url: Option<&str>,
) -> Value {
    let (mut item, headers) = (into_object(item), headers(&[("user-agent", agent)]));
    host.prepare_widget(
        &mut item,
        &WidgetContext {
            resources: &[],
            app: None,
            contract,
            headers: &headers,
            connector_url: url,
        },
    );
    item.into()
}

fn bridged(item: Value, contract: &Contract) -> Value {
    prepare(&ChatGpt::default(), item, contract, "test", None)
}

/// The document, with `@` in place of the bridge.
fn outline(html: &str, tool: &str) -> String {
    let item = bridged(json!({"text": html}), &contract("shop", tool));
    let html = item["text"].as_str().unwrap();
    let Some((before, rest)) = html.split_once("<script data-portico-bridge>") else {
        return html.into();
    };
    let (script, after) = rest.split_once("</script>").unwrap();
    assert!(script.is_ascii() && !script.contains("<!--") && !script.contains("<script"));
    format!("{before}@{after}")
}

#[test]
fn the_bridge_comes_after_the_doctype_and_before_any_script() {
    for expected in [
        "<!doctype html><html><head>@<script>go()</script></head></html>",
        "\u{feff}<!DOCTYPE html>\r\n<HTML lang=de>\r\n<HEAD data-a='>'>@<meta charset=utf-8>",
        "<!-- für <head> --><html><head>@</head>",
        "<!doctype html>@<header></header><script>'<head>'</script>",
        "<html>@<script>early()</script><head></head>",
        "<html>@<body onload=go()>",
        "@<div id=root></div>",
        "no markup",
        "",
    ] {
        assert_eq!(outline(&expected.replace('@', ""), "find"), expected);
    }
}

#[test]
fn a_blob_keeps_its_bytes() {
    let latin1 = b"<head></head>Gr\xfc\xdfe";
    let item = bridged(json!({"blob": BASE64_STANDARD.encode(latin1)}), &contract("shop", "find"));
    let html = BASE64_STANDARD.decode(item["blob"].as_str().unwrap()).unwrap();
    assert!(html.starts_with(b"<head><script data-portico-bridge>"));
    assert!(html.ends_with(b"</script></head>Gr\xfc\xdfe"));
}

#[test]
fn what_needs_no_bridge_is_unchanged() {
    let (page, shop) = (json!({"text": "<head></head>"}), contract("shop", "find"));
    for (item, contract) in [
        (page.clone(), contract("", "find")),
        (page, Contract { bridge: false, ..shop.clone() }),
        (json!({"mimeType": "image/svg+xml", "text": "<svg/>"}), shop.clone()),
        (json!({"blob": "not base64!"}), shop),
    ] {
        assert_eq!(bridged(item.clone(), &contract), item);
    }
}

#[test]
fn each_host_gets_a_domain_that_it_accepts() {
    let csp = json!({"connectDomains": ["https://api.example.com"]});
    let meta = |host: &ChatGpt, ui: &Value, agent, url| {
        prepare(host, json!({"_meta": {"ui": ui}}), &contract("", "find"), agent, url)["_meta"]
            .take()
    };
    let host = ChatGpt::default();
    let (plain, declared) =
        (json!({"csp": csp}), json!({"csp": csp, "domain": "https://team.example"}));
    for (ui, agent, domain) in [
        (&plain, "openai-mcp/1", Some("https://example.com")),
        (&declared, "openai-mcp/1", Some("https://example.com")),
        (&plain, "Claude-User", None),
        (&declared, "Claude-User", Some("c3d80a4ed901ee05b21755a88273b4a4.claudemcpcontent.com")),
        (&declared, "unknown", None),
    ] {
        let meta = meta(&host, ui, agent, Some(URL));
        assert_eq!(meta["ui"]["domain"].as_str(), domain, "{agent}");
        assert_eq!(meta["ui"]["csp"], csp);
        assert_eq!(meta["openai/widgetDomain"], "https://example.com");
    }
    assert_eq!(meta(&host, &declared, "Claude-User", None), json!({"ui": plain}));

    let host = ChatGpt { widget_domain: Some("https://widgets.example/".into()) };
    let meta = meta(&host, &plain, "openai-mcp/1", Some(URL));
    assert_eq!(
        [&meta["ui"]["domain"], &meta["openai/widgetDomain"]],
        ["https://widgets.example"; 2]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_name_gets_out_of_the_script(tool in "(</script>|<!--|<script|\u{2028}|\"|\\\\|\\PC){0,6}") {
        prop_assert_eq!(outline("<head></head>", &tool), "<head>@</head>");
    }

    #[test]
    fn the_document_is_only_added_to(html in "(<|>|<head>|<html |<!--|-->|\"|ü|😀|\0|<a){0,10}") {
        prop_assert_eq!(outline(&html, "find").replace('@', ""), html);
    }
}
