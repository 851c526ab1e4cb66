//! The endpoint as an OAuth resource server, against an issuer that the test runs.

mod issuers;
mod outbound;

use std::sync::{Arc, Mutex};

use axum::{Json, Router, routing::get};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header, jwk::Jwk};
use portico_testkit::{Answer, Client, Project, Running, Stub, eventually, tool};
use serde_json::{Value, json};

const AUDIENCE: &str = "https://hub.example/mcp";

struct Issuer {
    url: String,
    /// The one key that it publishes, and its id.
    key: Arc<Mutex<(String, EncodingKey)>>,
}

fn new_key() -> EncodingKey {
    EncodingKey::from_ec_der(
        &rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap().serialize_der(),
    )
}

impl Issuer {
    async fn start() -> Self {
        Self::at("", "/.well-known/openid-configuration").await
    }

    /// Its name ends in `path`, and its metadata is at `metadata_path` alone.
    async fn at(path: &str, metadata_path: &str) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let url = format!("{origin}{path}");
        let key = Arc::new(Mutex::new(("first".to_owned(), new_key())));
        let published = key.clone();
        let keys = async move || {
            let (id, key) = published.lock().unwrap().clone();
            let mut jwk = Jwk::from_encoding_key(&key, Algorithm::ES256).unwrap();
            jwk.common.key_id = Some(id);
            Json(json!({"keys": [{"kty": "future"}, jwk]}))
        };
        let metadata = Json(json!({"issuer": url, "jwks_uri": format!("{origin}/keys")}));
        let routes = Router::new()
            .route(metadata_path, get(metadata))
            .route("/keys", get(keys))
            .fallback(async || "<h1>Sign in</h1>");
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { url, key }
    }

    /// A good token, but for `changes` to its claims. `null` leaves one out.
    fn token(&self, changes: Value) -> String {
        let expiry = Timestamp::now().as_second() + 600;
        let mut claims = json!({"iss": self.url, "aud": AUDIENCE, "sub": "user-7", "exp": expiry, "scope": "openid orders"});
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let (id, key) = self.key.lock().unwrap().clone();
        jsonwebtoken::encode(
            &Header { kid: Some(id), ..Header::new(Algorithm::ES256) },
            &claims,
            &key,
        )
        .unwrap()
    }

    fn protect(&self, shop: &Stub, required: bool) -> Running {
        let oauth = format!(
            "[access.oauth]\nissuer = \"{}\"\naudience = \"{AUDIENCE}\"\nrequired = {required}\n",
            self.url
        );
        Project::new(&(oauth + &shop.config("shop") + "tools.get_order.scopes = [\"orders\"]\n"))
            .dev()
    }
}

fn shop() -> Stub {
    Stub::legacy().with_tools([tool("get_item"), tool("get_order")])
}

async fn get_order(client: Client, token: &str) -> Answer {
    let client = if token.is_empty() {
        client
    } else {
        client.with_header("authorization", &format!("Bearer {token}"))
    };
    client.request("tools/call", json!({"name": "shop_get_order"})).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tool_with_scopes_asks_each_host_for_a_sign_in_in_its_own_way() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let portico = issuer.protect(&shop, false);
    assert_eq!(portico.client().call("shop_get_item", json!({})).await.get("isError"), None);
    assert_eq!(
        portico.client().tool("shop_get_order").await["securitySchemes"],
        json!([{"type": "oauth2", "scopes": ["orders"]}])
    );

    let anonymous = get_order(portico.client(), "").await;
    let challenge = anonymous.header("www-authenticate").unwrap();
    assert!(anonymous.status == 401 && challenge.contains("scope=\"orders\""), "{challenge}");
    let metadata = portico_testkit::get(challenge.split('"').nth(1).unwrap()).await.json;
    assert_eq!(
        [&metadata["resource"], &metadata["authorization_servers"][0]],
        [&json!(portico.url("/mcp")), &json!(issuer.url)]
    );

    let chatgpt =
        get_order(portico.client().with_header("user-agent", "openai-mcp/1.0"), "").await.result();
    assert_eq!(
        (&chatgpt["isError"], &chatgpt["_meta"]["mcp/www_authenticate"]),
        (&json!(true), &json!([challenge]))
    );

    let narrow = get_order(portico.client(), &issuer.token(json!({"scope": "openid"}))).await;
    assert!(
        narrow.status == 403
            && narrow.header("www-authenticate").unwrap().contains("insufficient_scope")
    );
    assert_eq!(shop.seen("tools/call").len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_good_token_passes_and_the_vertical_learns_only_its_subject() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let portico = issuer.protect(&shop, true);
    assert_eq!(portico.client().request("tools/list", json!({})).await.status, 401);

    let impostor =
        Issuer { url: issuer.url.clone(), key: Arc::new(Mutex::new(("first".into(), new_key()))) };
    for token in [
        "garbage".into(),
        impostor.token(json!({})),
        issuer.token(json!({"exp": 1_000_000})),
        issuer.token(json!({"aud": "https://other.example"})),
        issuer.token(json!({"iss": "https://other.example"})),
    ] {
        let refused = get_order(portico.client(), &token).await;
        assert!(
            refused.status == 401
                && refused.header("www-authenticate").unwrap().contains("invalid_token"),
            "{refused:?}"
        );
    }

    let token = issuer.token(json!({}));
    get_order(portico.client(), &token).await.result();
    let [seen] = &shop.seen("tools/call")[..] else { panic!("one call should have run") };
    assert_eq!(seen.params()["_meta"]["portico/subject"], "user-7");
    assert!(!format!("{seen:?}{}{}", portico.stdout(), portico.stderr()).contains(&token));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rotated_key_is_picked_up_and_the_old_one_dropped() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let portico = issuer.protect(&shop, false);
    let before = issuer.token(json!({}));
    assert_eq!(get_order(portico.client(), &before).await.status, 200);

    *issuer.key.lock().unwrap() = ("second".into(), new_key());
    let after = issuer.token(json!({}));
    eventually("the new key works", async || {
        (get_order(portico.client(), &after).await.status == 200).then_some(())
    })
    .await;
    assert_eq!(get_order(portico.client(), &before).await.status, 401);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_preview_token_is_no_way_around_a_required_sign_in() {
    let (issuer, shop) = (Issuer::start().await, shop());
    let portico = issuer.protect(&shop, true);
    let wish = portico_testkit::http().post(portico.url("/previews?vertical=shop&seconds=600"));
    let issued = Answer::to(wish).await.json;
    let bearer = format!("Bearer {}", issued["token"].as_str().unwrap());
    let client = portico.client().with_header("authorization", &bearer);
    assert_eq!(client.request("tools/call", json!({"name": "shop_get_item"})).await.status, 401);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_name_from_before_a_rename_needs_the_same_sign_in() {
    let (issuer, shop) = (Issuer::start().await, Stub::legacy().with_tools([tool("read_order")]));
    let portico = issuer.protect(&shop, false);
    let mut renamed = tool("get_order");
    renamed["_meta"] = json!({"portico/adapter": {"renamed_from": "read_order"}});
    shop.set_tools([renamed]);
    let project = portico.project.clone();
    portico.stop();
    let portico = project.dev();
    let call = portico.client().request("tools/call", json!({"name": "shop_read_order"})).await;
    assert_eq!(call.status, 401);
}
