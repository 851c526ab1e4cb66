//! The ways in which real issuers differ, and the URLs at which hosts sign in.

use portico_testkit::{Client, Project, Running, Stub, eventually, free_port, tool};
use serde_json::{Value, json};

use super::{AUDIENCE, Issuer, get_order, shop};

const METADATA: &str = "/.well-known/oauth-protected-resource";
const APP: &str = "11111111-2222-4333-8444-555555555555";

fn protected(top: &str, issuer: &str, oauth: &str, shop: &Stub, scope: &str) -> Running {
    let shop = shop.config("shop");
    let scopes = format!("tools.get_order.scopes = [{scope:?}]");
    Project::new(&format!("{top}\n[access.oauth]\nissuer = {issuer:?}\n{oauth}\n{shop}{scopes}"))
        .dev()
}

async fn status(portico: &Running, issuer: &Issuer, claims: Value) -> u16 {
    get_order(portico.client(), &issuer.token(claims)).await.status
}

#[tokio::test(flavor = "multi_thread")]
async fn cognito_names_the_client_and_no_audience() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let portico = protected("", &issuer.url, r#"audience = ["one", "two"]"#, &shop, "orders");
    for (claims, expected) in [
        (json!({"aud": null, "client_id": "two", "token_use": "access"}), 200),
        (json!({"aud": null, "client_id": "three"}), 401),
        (json!({"aud": null}), 401),
        (json!({"aud": "https://other.example", "client_id": "one"}), 401),
        (json!({"aud": "one", "token_use": "id"}), 401),
    ] {
        assert_eq!(status(&portico, &issuer, claims.clone()).await, expected, "{claims}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn entra_is_asked_for_the_long_scope_and_grants_the_short() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let other = APP.replace('1', "9");
    for (application, granted, expected) in [
        (format!("api://{APP}"), "Items.Read Orders.Read", 200),
        ("https://acme.example/shop".into(), "Orders.Read", 200),
        (format!("api://{APP}"), "Items.Read", 403),
        (format!("api://{other}"), "Orders.Read", 403),
    ] {
        let (audience, scope) =
            (format!("audience = {APP:?}"), format!("{application}/Orders.Read"));
        let portico = protected("", &issuer.url, &audience, &shop, &scope);
        let claims = json!({"aud": APP, "scope": null, "scp": granted});
        assert_eq!(status(&portico, &issuer, claims).await, expected, "{scope}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_metadata_is_found_wherever_a_standard_puts_it() {
    let shop = shop();
    for metadata in [
        "/.well-known/oauth-authorization-server/tenants/a",
        "/.well-known/openid-configuration/tenants/a",
        "/tenants/a/.well-known/openid-configuration",
    ] {
        let issuer = Issuer::at("/tenants/a/", metadata).await;
        assert_eq!(
            status(&issuer.protect(&shop, false), &issuer, json!({})).await,
            200,
            "{metadata}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_for_the_advertised_resource_is_accepted_at_every_url() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let base = "https://gw.example/tools";
    let portico = protected(&format!("public_url = {base:?}"), &issuer.url, "", &shop, "orders");
    let preview = portico.project.run(&["preview", "shop"]).exits(0).stdout;
    let preview = preview.trim().strip_prefix(base).unwrap();
    for path in ["/mcp", "/mcp/", "/api/mcp", "/mcp/scope/shop", "/mcp/v/1", preview] {
        let client = || Client::new(&portico.url(path));
        let challenged = get_order(client(), "").await;
        let named = challenged.header("www-authenticate").unwrap().split('"').nth(1).unwrap();
        let expected = format!("{base}{}", if path == preview { "/mcp" } else { path });
        // Through the challenge, and where a client looks by itself.
        for route in [named.strip_prefix(base).unwrap(), &format!("{METADATA}/tools{path}")] {
            assert_eq!(portico.get(route).await.json["resource"], expected, "{route}");
        }
        assert!(!named.contains("ptc1_"), "{named}");
        let token = issuer.token(json!({"aud": expected}));
        assert_eq!(get_order(client(), &token).await.status, 200, "{path}");
    }
    assert_eq!(status(&portico, &issuer, json!({"aud": "https://gw.example/mcp"})).await, 401);
    assert_eq!(portico.get(&format!("{METADATA}/other")).await.status, 404);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_scopes_that_teams_declare_are_advertised() {
    let mut declaring = tool("get_invoice");
    declaring["securitySchemes"] = json!([{"type": "oauth2", "scopes": ["invoices"]}]);
    let shop = Stub::legacy().with_tools([tool("get_order"), declaring]);
    let portico = Issuer::start().await.protect(&shop, true);
    assert_eq!(portico.get(METADATA).await.json["scopes_supported"], json!(["invoices", "orders"]));
    let challenged = get_order(portico.client(), "").await;
    assert!(challenged.header("www-authenticate").unwrap().contains(r#"scope="invoices orders""#));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_with_a_refused_token_is_recorded_as_blocked() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let portico = issuer.protect(&shop, true);
    let expired = issuer.token(json!({"exp": 1_000_000}));
    let client = portico.client().with_header("authorization", &format!("Bearer {expired}"));
    assert_eq!(client.request("tools/list", json!({})).await.status, 401);
    assert_eq!(get_order(portico.client(), &expired).await.status, 401);
    assert_eq!(client.post(json!({"tool": "shop_get_order"}).to_string()).await.status, 401);

    let calls = eventually("both calls are recorded", async || {
        let calls = portico.get("/logs?format=json").await.json["calls"].as_array()?.clone();
        (calls.len() == 2).then_some(calls)
    });
    for call in calls.await {
        assert_eq!([&call["tool"], &call["status"]], ["shop_get_order", "blocked"]);
        assert!(call.to_string().contains("has expired"), "{call}");
    }
    assert!(shop.seen("tools/call").is_empty() && !portico.stderr().contains(&expired));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_verticals_scopes_cover_its_tools_resources_and_prompts() {
    let (issuer, shop) = (Issuer::start().await, shop());
    shop.set_prompts([json!({"name": "greet", "description": "Greets a customer by name."})]);
    shop.set_resource(json!({"uri": "orders://latest", "mimeType": "text/plain", "text": "7"}));
    let oauth = format!("[access.oauth]\nissuer = {:?}\naudience = {AUDIENCE:?}\n", issuer.url);
    let portico = Project::new(&format!("{oauth}{}scopes = [\"shop\"]", shop.config("shop"))).dev();
    assert_eq!(portico.get(METADATA).await.json["scopes_supported"], json!(["shop"]));
    let holding = |scope: &str| {
        let token = issuer.token(json!({"scope": scope}));
        portico.client().with_header("authorization", &format!("Bearer {token}"))
    };
    for (method, params) in [
        ("tools/call", json!({"name": "shop_get_item"})),
        ("resources/read", json!({"uri": "orders://shop/latest"})),
        ("prompts/get", json!({"name": "shop_greet"})),
    ] {
        shop.clear_seen();
        assert_eq!(portico.client().request(method, params.clone()).await.status, 401, "{method}");
        assert_eq!(holding("other").request(method, params.clone()).await.status, 403, "{method}");
        assert!(shop.seen(method).is_empty(), "{method}");
        assert_eq!(holding("shop").request(method, params).await.status, 200, "{method}");
        assert_eq!(shop.seen(method).len(), 1, "{method}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn doctor_fails_an_issuer_that_is_down_or_misspelt() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let (url, down) = (&issuer.url, format!("http://127.0.0.1:{}", free_port()));
    for (name, keys, code, words) in [
        (url.clone(), String::new(), 0, "does not advertise PKCE"),
        (down, String::new(), 1, "cannot be reached"),
        (format!("{url}/realm"), String::new(), 1, "check the spelling"),
        (format!("{url}/"), String::new(), 1, "write `issuer` exactly so"),
        (url.clone(), format!("jwks_url = \"{url}/kyes\""), 1, "check `jwks_url`"),
    ] {
        let portico = protected("", &name, &format!("audience = {AUDIENCE:?}\n{keys}"), &shop, "a");
        let report = portico.project.run(&["doctor", &portico.url("")]).exits(code).stdout;
        assert!(report.contains(words), "{report}");
    }
}
