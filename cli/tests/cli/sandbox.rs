//! The rules that the sandbox's routes keep, whatever a page sends them.

use portico_testkit::{ModelStub, Project, Running, Stub, http, tool, widget_tool};
use serde_json::{Value, json};

const CLOSED: &str = "[access]\ndashboards = \"token\"\n";

struct Bench {
    shop: Stub,
    bank: Stub,
    model: ModelStub,
    portico: Running,
    token: String,
}

impl Bench {
    fn start(access: &str) -> Self {
        let mut order = tool("create_order");
        order["annotations"]["readOnlyHint"] = json!(false);
        let visible_to = |name, audience| {
            let mut tool = tool(name);
            tool["_meta"] = json!({"ui": {"visibility": [audience]}});
            tool
        };
        let tools = [
            widget_tool("get_item", "ui://card.html"),
            order,
            visible_to("get_ticks", "app"),
            visible_to("get_advice", "model"),
        ];
        let shop = Stub::legacy().with_tools(tools).with_widget("ui://card.html", "<p>Shop</p>");
        let bank = Stub::legacy()
            .with_tools([widget_tool("get_balance", "ui://card.html")])
            .with_widget("ui://card.html", "<p>Bank</p>");
        let model = ModelStub::obedient();
        let config =
            [access.into(), shop.config("shop"), bank.config("bank"), model.config("google")];
        let portico = Project::new(&config.concat()).with_env("MODEL_KEY", ModelStub::KEY).dev();
        Self { shop, bank, model, portico, token: String::new() }
    }

    async fn send(&self, path: &str, body: Option<Value>) -> (u16, String) {
        let url = self.portico.url(&format!("/sandbox{path}"));
        let request = body.map_or(http().get(&url), |body| http().post(&url).json(&body));
        let response = request.bearer_auth(&self.token).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    async fn call(&self, vertical: &str, tool: &str, by: Value, confirmed: bool) -> (u16, String) {
        let arguments = r#"{"id":123456789012345678901}"#;
        let call = json!({"vertical": vertical, "tool": tool, "arguments": arguments, "by": by, "confirmed": confirmed});
        self.send("/call", Some(call)).await
    }

    async fn chat(&self, model: &str, vertical: Option<&str>, prompt: &str) -> (u16, String) {
        let chat = json!({"model": model, "vertical": vertical, "messages": [{"user": prompt}]});
        self.send("/chat", Some(chat)).await
    }
}

#[tokio::test]
async fn a_tool_that_writes_runs_only_once_it_is_confirmed() {
    let bench = Bench::start("");
    for by in [json!("user"), json!("widget"), json!({"model": "call_1"})] {
        let (_, asked) = bench.call("shop", "shop_create_order", by, false).await;
        assert!(asked.starts_with(r#"{"status":"ask""#), "{asked}");
    }
    assert!(bench.shop.seen("tools/call").is_empty());

    let (_, done) = bench.call("shop", "shop_create_order", json!("user"), true).await;
    assert!(done.contains(r#""structuredContent":{"id":123456789012345678901}"#), "{done}");
    assert_eq!(bench.shop.seen("tools/call").len(), 1);
}

#[tokio::test]
async fn a_widget_reaches_only_what_its_vertical_shows_to_widgets() {
    let bench = Bench::start("");
    let status = async |tool, by| bench.call("shop", tool, by, false).await.0;
    assert_eq!(status("shop_get_ticks", json!("widget")).await, 200);
    assert_eq!(status("shop_get_advice", json!("widget")).await, 403);
    assert_eq!(status("shop_get_ticks", json!({"model": "call_1"})).await, 403);
    assert_eq!(status("bank_get_balance", json!("widget")).await, 404);
    assert!(bench.bank.seen("tools/call").is_empty());

    let read = async |uri| bench.send("/read", Some(json!({"vertical": "shop", "uri": uri}))).await;
    assert!(read("ui://shop/card.html").await.1.contains("<p>Shop</p>"));
    assert_eq!(read("ui://bank/card.html").await.0, 424);

    let url = bench.portico.url("/sandbox/widget?vertical=shop&uri=ui://shop/card.html");
    let document = http().get(url).send().await.unwrap();
    let policy = document.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("sandbox allow-scripts") && !policy.contains("allow-same-origin"));
}

#[tokio::test]
async fn a_team_stays_within_its_verticals() {
    let mut bench = Bench::start(CLOSED);
    assert_eq!(bench.send("", None).await.0, 401);
    assert_eq!(bench.chat("google", None, "Hello").await.0, 401);

    let token = bench.portico.project.run(&["token", "--vertical", "shop"]).exits(0);
    bench.token = token.stdout.trim().into();
    let (_, offer) = bench.send("?format=json", None).await;
    assert!(offer.contains("shop_get_item") && !offer.contains("bank"), "{offer}");
    assert_eq!(bench.call("bank", "bank_get_balance", json!("user"), false).await.0, 403);
    assert_eq!(bench.send("/widget?vertical=bank&uri=ui://bank/card.html", None).await.0, 403);
    assert_eq!(bench.chat("google", Some("bank"), "Hello").await.0, 403);

    assert_eq!(bench.chat("google", None, "Hello").await.0, 200);
    let offered = &bench.model.asked()[0].tools;
    assert_eq!(*offered, ["shop_get_item", "shop_create_order", "shop_get_advice"]);
    assert!(!bench.model.asked()[0].system.contains("bank"));
}

#[tokio::test]
async fn open_dashboards_do_not_open_an_exposed_sandbox() {
    let bench =
        Bench::start("public_url = \"https://app.example.com\"\n[access]\ndashboards = \"open\"\n");
    assert_eq!(bench.chat("google", None, "Hello").await.0, 401);
    assert!(bench.model.asked().is_empty());
}

#[tokio::test]
async fn keys_stay_on_the_server_and_pay_only_for_the_offered_models() {
    let bench = Bench::start("");
    let (_, page) = bench.send("", None).await;
    assert!(page.contains("google · stub") && !page.contains(ModelStub::KEY));
    assert_eq!(bench.chat("google:other", None, "Hello").await.0, 404);
    let (status, error) = bench.chat("google", None, "fail 429").await;
    assert!(status == 424 && error.contains("quota is used up. It says: As you wish."), "{error}");
}
