//! The ways in which real issuers differ, and the URLs at which hosts sign in.

use portico_testkit::{Client, Project, Running, Stub, free_port};
use serde_json::{Value, json};

use super::{AUDIENCE, Issuer, get_order, shop};

const METADATA: &str = "/.well-known/oauth-protected-resource";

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
