//! Protection through the binary. `core/ledger` tries it through random histories.

use portico_testkit::{Client, Project, Reply, Stub, tool};
use serde_json::{Value, json};

use super::{Site, with};

const OAUTH: &str = "\n[access.oauth]\nissuer = \"https://id.example\"\naudience = \"app\"\n";
const ORDER: &str = "shop_get_order";

impl Site {
    /// Whether an anonymous call reaches the team's server.
    async fn runs(&self, tool: &str) -> bool {
        self.shop.clear_seen();
        self.host.request("tools/call", json!({"name": tool})).await;
        !self.shop.seen("tools/call").is_empty()
    }
}

fn renamed(name: &str, from: &str) -> Value {
    with(tool(name), "_meta", json!({"portico/adapter": {"renamed_from": from}}))
}

#[tokio::test]
async fn a_sign_in_ends_only_by_force() {
    let schemes = json!([{"type": "oauth2", "scopes": ["orders"]}]);
    let site = Site::start([with(tool("get_order"), "securitySchemes", schemes)], OAUTH);
    site.deploy([tool("get_order")]).await;
    assert!(!site.runs(ORDER).await);
    site.project.run(&["call", ORDER]).exits(1);
    assert!(site.project.run(&["publish", "shop"]).exits(2).stderr.contains("sign-in"));
    site.resolve().await;
    assert!(site.runs(ORDER).await);
}

#[tokio::test]
async fn a_verticals_scopes_cover_its_resources_and_prompts() {
    let site = Site::start([tool("get_order")], "");
    site.shop.set_prompts([json!({"name": "offer"})]);
    site.shop.set_resource(json!({"uri": "order://1", "text": "Paid."}));
    site.run("refresh").await;
    let config = site.shop.config("shop") + "scopes = [\"shop\"]" + OAUTH;
    let site = site.reconfigured(&config);

    for (method, params) in [
        ("tools/call", json!({"name": ORDER})),
        ("resources/read", json!({"uri": "order://shop/1"})),
        ("prompts/get", json!({"name": "shop_offer"})),
        ("completion/complete", json!({"ref": {"type": "ref/prompt", "name": "shop_offer"}})),
    ] {
        let answer = site.host.request(method, params).await;
        assert_eq!(answer.status, 401, "{method}");
        assert!(answer.header("www-authenticate").unwrap().contains(r#"scope="shop""#));
    }
    assert!(!site.host.request("resources/list", json!({})).await.text.contains("order://"));
}

#[tokio::test]
async fn a_new_tool_waits_while_a_protected_one_is_missing() {
    let site = Site::start([tool("get_order")], "");
    site.run("suspend shop_get_order").await;
    site.deploy([tool("fetch_order")]).await;
    assert_eq!(site.host.tool_names().await, [ORDER]);
    assert_eq!(site.status()["held"][1]["reason"], "maybe_renamed");
    site.run("retire shop_get_order").await;
    assert!(site.runs("shop_fetch_order").await);
}

#[tokio::test]
async fn expose_lets_only_its_tools_through() {
    let unhinted = with(tool("drop_tables"), "annotations", json!({}));
    let site = Site::start([tool("get_item"), tool("get_order")], "");
    site.shop.set_tools([tool("get_item"), tool("get_order"), unhinted, tool("get_dump")]);
    let config = site.shop.config("shop") + "expose = [\"get_item\"]";
    let site = site.reconfigured(&config);
    assert!(site.refused(ORDER, json!({})).await.contains("no longer exposed"));
    site.run("refresh").await;
    assert_eq!(site.host.tool_names().await, ["shop_get_item", ORDER]);
    assert_eq!(site.status()["summary"]["errors"], 0);
    site.resolve().await;

    // A real rename goes on answering the old name. A tool that was left out cannot pose as one.
    site.deploy([renamed("get_dump", "get_item")]).await;
    site.host.request("tools/call", json!({"name": "shop_get_item"})).await;
    assert_eq!(site.shop.seen("tools/call").pop().unwrap().params()["name"], "get_item");
    site.deploy([renamed("find_item", "get_item")]).await;
    assert_eq!(site.forwarded("shop_get_item", json!({})).await[0], "find_item");
    assert_eq!(site.host.tool_names().await, ["shop_get_item"]);
}

#[tokio::test]
async fn a_suspension_holds_for_the_commands_that_need_no_store() {
    let site = Site::start([tool("get_order")], "");
    site.run("suspend shop").await;
    assert!(site.project.run(&["call", ORDER]).exits(1).stdout.contains("suspended"));

    let call =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": ORDER}});
    let input = std::fs::File::open(site.project.write("call.json", format!("{call}\n"))).unwrap();
    let served = site.project.command(&["serve"]).stdin(input).output().unwrap();
    assert!(String::from_utf8(served.stdout).unwrap().contains("suspended"));
    assert!(site.shop.seen("tools/call").is_empty());
}

#[tokio::test]
async fn staging_answers_through_a_suspension_and_gets_only_its_own_headers() {
    let staging = Stub::legacy().with_tools([tool("get_order")]);
    let more = format!(
        "headers = {{ X-Key = \"live\" }}\ncandidate_url = \"{}\"\ncandidate_headers = {{ X-Test = \"1\" }}",
        staging.url()
    );
    let site = Site::start([tool("get_order"), tool("get_item")], &more);
    site.run("suspend shop_get_item").await;
    site.run("suspend shop").await;
    let preview = site.project.run(&["preview", "shop", "--format", "json"]).exits(0).json();
    let path =
        &preview["url"].as_str().unwrap()[preview["url"].as_str().unwrap().find("/mcp").unwrap()..];
    assert_ne!(Client::new(&site.dev.url(path)).call(ORDER, json!({})).await["isError"], true);
    let call = &staging.seen("tools/call")[0];
    assert_eq!((call.header("x-key"), call.header("x-test")), (None, Some("1")));
}

#[tokio::test]
async fn a_latecomer_takes_no_uri_that_a_published_template_answers() {
    let other = Stub::legacy();
    let site = Site::start([], &format!("{}prefix = \"\"", other.config("other")));
    let template = |uri: &str| json!({"name": "account", "uriTemplate": uri});
    site.shop.set_resource_templates(["https://shop.example/a/{id}", "doc://a/{id}"].map(template));
    site.run("refresh").await;
    other.set_resource_templates([template("https://shop.example/a/8{rest}")]);
    for uri in ["https://shop.example/a/7", "doc://shop/a/7"] {
        other.set_resource(json!({"uri": uri, "text": "Mine."}));
    }
    site.run("refresh").await;
    for uri in ["https://shop.example/a/7", "doc://shop/a/7", "https://shop.example/a/80"] {
        site.host.request("resources/read", json!({"uri": uri})).await;
    }
    assert_eq!(
        (site.shop.seen("resources/read").len(), other.seen("resources/read").len()),
        (3, 0)
    );
}

#[tokio::test]
async fn every_kind_of_answer_passes_the_guard() {
    const LEAK: &str = "connect failed: postgres://app:s3cr3tPassw0rd9@db.internal/shop";
    let text = json!({"type": "text", "text": LEAK});
    let asks = [
        ("tools/call", json!({"name": ORDER}), json!({"content": [text]})),
        (
            "resources/read",
            json!({"uri": "order://shop/1"}),
            json!({"contents": [{"uri": "order://1", "text": LEAK}]}),
        ),
        (
            "prompts/get",
            json!({"name": "shop_offer"}),
            json!({"messages": [{"role": "user", "content": text}]}),
        ),
        (
            "completion/complete",
            json!({"ref": {"type": "ref/prompt", "name": "shop_offer"}}),
            json!({"completion": {"values": [LEAK]}}),
        ),
    ];
    for (action, sign) in [("redact", "db.internal"), ("block", "was blocked")] {
        let shop = Stub::legacy().with_tools([tool("get_order")]);
        shop.set_prompts([json!({"name": "offer"})]);
        let project = Project::new(&format!("{}guard.action = \"{action}\"", shop.config("shop")));
        let dev = project.dev();
        dev.client().tools().await;
        for (method, params, result) in &asks {
            for reply in [Reply::Result(result.clone()), Reply::error(-32603, LEAK)] {
                shop.once(method, reply);
                let answer = dev.client().request(method, params.clone()).await.text;
                assert!(!answer.contains("s3cr3t") && answer.contains(sign), "{method}: {answer}");
            }
        }
    }
}

#[tokio::test]
async fn a_read_is_never_public_where_users_sign_in() {
    let site = Site::start([], OAUTH);
    let read = json!({"contents": [{"uri": "order://1", "text": "Paid."}], "cacheScope": "public"});
    site.shop.always("resources/read", Reply::Result(read));
    let answer = site
        .host
        .clone()
        .modern()
        .request("resources/read", json!({"uri": "order://shop/1"}))
        .await;
    assert_eq!(answer.result()["cacheScope"], "private");
}

#[tokio::test]
async fn scopes_hold_a_rename_of_a_tool_that_was_never_published() {
    let withheld = with(tool("get_order"), "annotations", json!({}));
    let more = format!("tools.get_order.scopes = [\"orders\"]{OAUTH}");
    let site = Site::start([tool("get_item"), withheld], &more);
    assert_eq!(site.host.tool_names().await, ["shop_get_item"]);
    site.deploy([tool("get_item"), tool("fetch_order")]).await;
    assert!(!site.runs("shop_fetch_order").await);
    site.run("retire shop_get_order").await;
    assert!(site.runs("shop_fetch_order").await);
}

#[tokio::test]
async fn what_is_retired_stays_so_under_a_new_prefix() {
    let site = Site::start([tool("get_order")], "");
    site.shop.set_prompts([json!({"name": "offer"})]);
    site.shop.set_resource(json!({"uri": "order://1", "text": "Paid."}));
    site.shop.set_resource_templates([json!({"name": "page", "uriTemplate": "page://n/{id}"})]);
    site.run("refresh").await;
    for name in ["shop_offer", "order://shop/1", "page://shop/n/{id}"] {
        site.run(&format!("retire {name}")).await;
    }
    let config = site.shop.config("shop") + "prefix = \"store\"";
    let site = site.reconfigured(&config);
    for command in ["refresh", "retire shop_get_order", "publish shop"] {
        site.run(command).await;
    }

    assert!(!site.runs("store_get_order").await);
    for (list, retired) in [
        ("prompts/list", "_offer"),
        ("resources/list", "order://"),
        ("resources/templates/list", "page://"),
    ] {
        assert!(!site.host.request(list, json!({})).await.text.contains(retired), "{list}");
    }
    for uri in ["order://store/1", "page://shop/n/7", "page://store/n/7"] {
        site.host.request("resources/read", json!({"uri": uri})).await;
    }
    assert!(site.shop.seen("resources/read").is_empty());
}

#[tokio::test]
async fn publishing_one_tool_leaves_the_rest_rolled_back() {
    let site = Site::start([tool("get_item")], "");
    site.deploy([tool("get_item"), tool("get_order"), tool("get_dump")]).await;
    site.run("rollback shop").await;
    site.run("publish shop --tool shop_get_order").await;
    assert!(site.runs(ORDER).await && !site.runs("shop_get_dump").await);
    site.run("publish shop --tool shop_get_dump").await;
    assert_eq!(site.status()["pinned"], false);
}
