//! What a team's change does to results, resources and widgets.

use portico_testkit::{Reply, eventually, tool, widget_tool};
use serde_json::{Value, json};

use super::{SETTINGS, Site, with};

const ITEM: &str = "shop_get_item";

fn giving(fields: Value, is_closed: bool) -> Value {
    let mut schema = json!({"type": "object", "properties": fields});
    if is_closed {
        schema["additionalProperties"] = false.into();
    }
    with(tool("get_item"), "outputSchema", schema)
}

impl Site {
    /// What the host gets when the server sends `structured`, which the text has to repeat.
    async fn shown(&self, structured: Value) -> Value {
        self.shop.always("tools/call", Reply::structured(structured));
        let mut result = self.host.call(ITEM, json!({})).await;
        assert_eq!(result["content"][0]["text"], result["structuredContent"].to_string());
        result["structuredContent"].take()
    }

    async fn version(&self) -> u64 {
        self.dev.get("/health").await.json["catalog_version"].as_u64().unwrap()
    }
}

#[tokio::test]
async fn a_new_field_is_left_out_until_it_is_published() {
    let site = Site::start([giving(json!({"price": {}}), true)], "");
    let sent = json!({"price": 39, "inStock": true});
    assert_eq!(site.shown(sent.clone()).await, json!({"price": 39}));
    site.deploy([giving(json!({"price": {}, "inStock": {}}), true)]).await;
    assert_eq!(site.shown(sent.clone()).await, json!({"price": 39}));
    assert_eq!(site.status()["held"][0]["calls"], "projected");
    eventually("the record to say so", async || {
        (site.dev.get("/logs").await.json["calls"][0]["projected"] == true).then_some(())
    })
    .await;

    site.resolve().await;
    assert_eq!(site.shown(sent.clone()).await, sent);
}

#[tokio::test]
async fn with_open_results_a_new_field_flows_unless_it_looks_personal() {
    let site = Site::start([giving(json!({"price": {}}), true)], "");
    let config = site.shop.config("shop") + "open_results = true";
    let site = site.reconfigured(&config);
    site.deploy([giving(json!({"price": {}}), true)]).await;
    assert_eq!(site.host.tool(ITEM).await["outputSchema"].get("additionalProperties"), None);

    let sent = json!({"price": 39, "inStock": true, "passport_number": "C01X00T47"});
    site.deploy([giving(json!({"price": {}, "inStock": {}}), true)]).await;
    assert_eq!(site.shown(sent.clone()).await, json!({"price": 39, "inStock": true}));
    let personal = json!({"price": {}, "inStock": {}, "passport_number": {"type": "string"}});
    site.deploy([giving(personal, true)]).await;
    assert_eq!(site.shown(sent).await, json!({"price": 39, "inStock": true}));
    assert_eq!(site.status()["held"][0]["reason"], "personal_data");
}

#[tokio::test]
async fn a_held_field_of_an_open_result_is_left_out() {
    let site = Site::start([giving(json!({"price": {}}), false)], "publish = \"manual\"");
    site.deploy([giving(json!({"price": {}, "margin": {}}), false)]).await;
    assert_eq!(site.shown(json!({"price": 39, "margin": 9})).await, json!({"price": 39}));
}

#[tokio::test]
async fn everyone_is_told_which_calls_a_new_enum_value_fails() {
    let states = |states: Value| giving(json!({"state": {"enum": states}}), true);
    let site = Site::start([states(json!(["open"]))], "");
    site.deploy([states(json!(["open", "lost"]))]).await;
    let warning = r#"fail after the tool has run where result field `state` may now be "lost""#;
    let status = site.project.run(&["status", "shop"]).stdout;
    let findings = site.dev.get("/feedback/shop").await.json;
    assert!(status.contains(warning), "{status}");
    assert!(findings["findings"][0]["message"].as_str().unwrap().contains(warning), "{findings}");
    // The audit trail has the words that `notify` is sent.
    let audit = site.project.run(&["status", "--format", "json"]).json()["audit"][0].take();
    assert!(audit["summary"].as_str().unwrap().contains(warning), "{audit}");
}

#[tokio::test]
async fn resources_follow_the_server_and_make_no_release() {
    let site = Site::start([tool("get_item")], "publish = \"manual\"");
    for turn in 1..=3 {
        site.shop.remove_resource(&format!("order://{}", turn - 1));
        site.shop.set_resource(json!({"uri": format!("order://{turn}"), "text": "Paid."}));
        site.run("refresh").await;
    }
    let listed = site.host.request("resources/list", json!({})).await.text;
    assert_eq!(listed.matches("order://").count(), 1, "{listed}");
    assert_eq!(site.host.read("order://shop/3").await["text"], "Paid.");
    assert_eq!(site.version().await, 1);
}

#[tokio::test]
async fn the_catalogs_number_moves_whenever_what_hosts_see_does() {
    let site = Site::start([tool("get_item"), tool("get_order")], "publish = \"manual\"");
    site.run("retire shop_get_order").await;
    site.run("resume shop_get_order").await;
    assert_eq!(site.version().await, 3);
    assert_eq!(portico_testkit::Client::new(&site.dev.url("/mcp/v/2")).tool_names().await, [ITEM]);

    let config =
        format!("widget_domain = \"https://w.example\"\n{SETTINGS}{}", site.shop.config("shop"));
    site.project.write("portico.toml", config + "publish = \"manual\"");
    site.run("refresh").await;
    assert_eq!(site.version().await, 4);
}

#[tokio::test]
async fn a_held_widget_keeps_its_body_only_where_its_data_is_held_too() {
    let schema = json!({"type": "object", "properties": {"hotels": {}}});
    let deploy = async |site: &Site, page: &str, host: &str| {
        let meta = json!({"ui": {"csp": {"connectDomains": [host]}}, "_internal_build": 7});
        for uri in ["ui://loose.html", "ui://bound.html"] {
            let mime_type = "text/html;profile=mcp-app";
            site.shop.set_resource(
                json!({"uri": uri, "mimeType": mime_type, "text": page, "_meta": meta}),
            );
        }
        let bound =
            with(widget_tool("get_order", "ui://bound.html"), "outputSchema", schema.clone());
        site.deploy([widget_tool("get_item", "ui://loose.html"), bound]).await;
    };
    let site = Site::start([], "publish = \"manual\"\nbridge = false");
    deploy(&site, "<p>one</p>", "https://one.example").await;
    site.run("publish shop").await;
    deploy(&site, "<p>two</p>", "https://two.example").await;

    for (uri, page) in
        [("ui://shop/loose.html", "<p>two</p>"), ("ui://shop/bound.html", "<p>one</p>")]
    {
        let widget = site.host.read(uri).await;
        assert_eq!(widget["text"], page);
        assert_eq!(widget["_meta"]["ui"]["csp"]["connectDomains"], json!(["https://one.example"]));
        assert_eq!(widget["_meta"].get("_internal_build"), None);
    }
    assert!(site.status()["held"][0]["details"].to_string().contains("follows the server"));
}

#[tokio::test]
async fn a_rollback_does_not_bring_back_what_the_team_has_undone() {
    let site = Site::start([tool("get_item")], "");
    site.deploy([with(tool("get_item"), "description", "Looks up the wrong record.".into())]).await;
    site.shop.set_version("1.0.2");
    site.deploy([tool("get_item")]).await;
    let refusal = site.project.run(&["rollback", "shop"]).exits(2).stderr;
    assert!(refusal.contains("already matches"), "{refusal}");
    assert_eq!((site.version().await, &site.status()["pinned"]), (3, &json!(false)));

    let to = refusal.rsplit("--to ").next().unwrap().trim();
    site.run(&format!("rollback shop --to {to}")).await;
    assert_eq!(site.host.tool(ITEM).await["description"], "Looks up the wrong record.");
}

#[tokio::test]
async fn an_error_loses_a_held_field_and_keeps_data_of_its_own() {
    let site = Site::start([giving(json!({"price": {}}), true)], "");
    site.deploy([giving(json!({"price": {}, "margin": {}}), true)]).await;
    for (sent, shown) in [
        (json!({"price": 39, "margin": 9}), json!({"price": 39})),
        (json!({"code": "sold_out"}), json!({"code": "sold_out"})),
    ] {
        let error = json!({"content": [], "structuredContent": sent, "isError": true});
        site.shop.always("tools/call", Reply::Result(error));
        assert_eq!(site.host.call(ITEM, json!({})).await["structuredContent"], shown);
    }
}
