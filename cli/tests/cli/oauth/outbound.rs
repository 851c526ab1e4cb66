//! A vertical's `auth`. `checks/sign-in` does the same with a real issuer and a stock verifier.

use std::sync::{Arc, Mutex};

use axum::{Json, Router, http::StatusCode, routing::post};
use futures_util::future::join_all;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, jwk::JwkSet};
use portico_testkit::{Project, Reply, Running, Seen, Stub, eventually};
use serde_json::{Value, json};

use super::shop;

const SIGNED: &str = "auth = { type = \"signed\" }\n";

fn bearer(seen: &Seen) -> Option<&str> {
    seen.header("authorization")?.strip_prefix("Bearer ")
}

async fn published_keys(portico: &Running) -> JwkSet {
    let keys = portico.get("/.well-known/jwks.json").await.json;
    assert!(keys["keys"].as_array().unwrap().iter().all(|key| key.get("d").is_none()));
    serde_json::from_value(keys).unwrap()
}

fn verify(seen: &Seen, keys: &JwkSet, audience: &str) -> Option<Value> {
    let token = bearer(seen)?;
    let key = keys.find(&jsonwebtoken::decode_header(token).ok()?.kid?)?;
    let mut rules = Validation::new(Algorithm::ES256);
    rules.set_audience(&[audience]);
    Some(jsonwebtoken::decode(token, &DecodingKey::from_jwk(key).ok()?, &rules).ok()?.claims)
}

#[tokio::test(flavor = "multi_thread")]
async fn every_request_is_signed_for_the_server_that_gets_it() {
    let (shop, staging) = (shop().with_sessions(), shop());
    let config = format!("{}{SIGNED}candidate_url = {:?}", shop.config("shop"), staging.url());
    let portico = Project::new(&format!("public_url = \"https://gw.example/a/\"\n{config}")).dev();
    portico.client().call("shop_get_item", json!({})).await;

    let keys = published_keys(&portico).await;
    for method in ["initialize", "notifications/initialized", "tools/list", "tools/call"] {
        let claims = verify(&shop.seen(method)[0], &keys, &shop.url()).expect(method);
        assert_eq!((&claims["iss"], claims.get("sub")), (&json!("https://gw.example/a"), None));
    }
    let probe = &staging.seen("tools/list")[0];
    assert!(verify(probe, &keys, &staging.url()).is_some());
    assert!(verify(probe, &keys, &shop.url()).is_none());
}

#[tokio::test(flavor = "multi_thread")]
async fn the_keys_outlast_a_new_secret_and_a_rotation_but_not_a_leak() {
    let shop = shop();
    let project = Project::new(&(shop.config("shop") + SIGNED));
    let cached = published_keys(&project.dev()).await;
    project.run(&["rotate-key"]).exits(0);

    let portico = project.clone().with_env("PORTICO_SECRET", "another secret").dev();
    let call = async || {
        portico.client().call("shop_get_item", json!({})).await;
        shop.seen("tools/call").pop().unwrap()
    };
    assert!(verify(&call().await, &cached, &shop.url()).is_some());
    assert_eq!(published_keys(&portico).await.keys.len(), 2);

    project.run(&["rotate-key", "--leaked"]).exits(0);
    let keys = eventually("the old keys are withdrawn", async || {
        Some(published_keys(&portico).await).filter(|keys| keys.keys.len() == 1)
    });
    let (keys, call) = (keys.await, call().await);
    assert!(verify(&call, &keys, &shop.url()).is_some());
    assert!(verify(&call, &cached, &shop.url()).is_none());
}

/// Issues `token-1`, `token-2` and so on. Returns its URL and the forms that it got.
async fn token_endpoint() -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/token", listener.local_addr().unwrap());
    let forms = Arc::new(Mutex::new(Vec::new()));
    let seen = forms.clone();
    let issue = async move |form: String| {
        if form.contains("wrong-secret") {
            let refusal = json!({"error": "invalid_client", "error_description": form});
            return (StatusCode::UNAUTHORIZED, Json(refusal));
        }
        let mut forms = seen.lock().unwrap();
        forms.push(form);
        let token = format!("token-{}", forms.len());
        (StatusCode::OK, Json(json!({"access_token": token, "expires_in": "3599"})))
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/token", post(issue))).into_future());
    (url, forms)
}

fn as_client(shop: &Stub, token_url: &str, secret: &str) -> String {
    format!(
        "{}auth = {{ type = \"client_credentials\", token_url = {token_url:?}, client_id = \"portico\", \
         client_secret = {secret:?}, client_auth = \"post\", scopes = [\"a\", \"b\"] }}\n",
        shop.config("shop")
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_that_the_server_refuses_is_renewed_once_for_all_callers() {
    let ((url, forms), shop, staging) = (token_endpoint().await, shop(), shop());
    let config = as_client(&shop, &url, "s") + &format!("candidate_url = {:?}", staging.url());
    let portico = Project::new(&config).dev();
    shop.on("tools/call", |seen| match bearer(seen) {
        Some("token-2") => Reply::Normal,
        _ => Reply::status(401).with_header("www-authenticate", "Bearer error=\"invalid_token\""),
    });
    let client = portico.client();
    let results = join_all((0..20).map(|_| client.call("shop_get_item", json!({})))).await;
    assert!(results.iter().all(|result| result.get("isError").is_none()), "{results:?}");

    let form = "grant_type=client_credentials&scope=a+b&client_id=portico&client_secret=s";
    assert_eq!(*forms.lock().unwrap(), [form; 2]);
    assert_eq!(bearer(&staging.seen("tools/list")[0]), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_issuers_refusal_is_named_and_nothing_is_sent_without_a_token() {
    let ((url, _), shop) = (token_endpoint().await, shop());
    let output = Project::new(&as_client(&shop, &url, "wrong-secret")).run(&["refresh"]);
    let printed = output.stdout + &output.stderr;
    assert!(printed.contains("invalid_client") && !printed.contains("wrong-secret"), "{printed}");
    assert!(shop.seen("initialize").is_empty() && shop.seen("server/discover").is_empty());
}

#[test]
fn an_auth_that_cannot_work_is_refused_with_the_reason() {
    let url = "url = \"https://shop.example/mcp\"\n";
    for (keys, reason) in [
        (format!("command = [\"server\"]\n{SIGNED}"), "only for a vertical with a `url`"),
        (format!("{url}headers.authorization = \"x\"\n{SIGNED}"), "keep one"),
        (format!("{url}auth = {{ type = \"signed\", claims = [\"aud\"] }}"), "Portico's to set"),
        (format!("{url}auth = {{ type = \"signed\", claim = [] }}"), "claims"),
        (format!("{url}auth = {{ type = \"client_credentials\" }}"), "token_url"),
    ] {
        let output = Project::new(&format!("[verticals.shop]\n{keys}")).run(&["doctor"]).exits(2);
        assert!(output.stderr.contains(reason), "{}", output.stderr);
    }
}
