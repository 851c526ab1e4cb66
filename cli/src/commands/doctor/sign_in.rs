//! Whether a host could sign a user in: each step that it would take, short of the user's own.

use anyhow::{Context, anyhow, ensure};
use portico_access::Issuer;
use reqwest::{Method, StatusCode, header::WWW_AUTHENTICATE};
use serde_json::{Value, json};

use super::{
    Status,
    smoke::{Checked, message, send},
};
use crate::remote::Remote;

/// `{"alg":"RS256"}`, no claims and no signature: enough to make the endpoint fetch the keys.
const UNSIGNED_JWT: &str = "eyJhbGciOiJSUzI1NiJ9.e30.AA";

pub(super) async fn check(portico: &Remote, resource_metadata: &Value) -> Checked {
    let name = resource_metadata["authorization_servers"][0].as_str();
    let name = name.context("the protected-resource metadata names no issuer")?;
    let issuer = Issuer::new(name, portico_verticals::http_client());
    let metadata = issuer.metadata().await.map_err(|error| anyhow!("the issuer {name} {error}"))?;
    challenge(portico).await?;

    let mut doubts = Vec::new();
    if !metadata.code_challenge_methods_supported.iter().any(|method| method == "S256") {
        doubts.push("does not advertise PKCE with S256, which hosts may insist on");
    }
    if metadata.registration_endpoint.is_none() && !metadata.client_id_metadata_document_supported {
        doubts.push("lets no host register itself, so each needs a client that you make for it");
    }
    Ok(match doubts.as_slice() {
        [] => (Status::Ok, format!("{name} and its keys answer, and a bad token is challenged")),
        doubts => (Status::Warning, format!("the issuer {name} {}", doubts.join("; and "))),
    })
}

async fn challenge(portico: &Remote) -> anyhow::Result<()> {
    let request = portico.request(Method::POST, "/mcp").bearer_auth(UNSIGNED_JWT);
    let reply = send(request.json(&message("tools/list", json!({})))).await?;
    ensure!(
        reply.status() != StatusCode::SERVICE_UNAVAILABLE,
        "the endpoint cannot fetch the issuer's keys, and its log says why; check `jwks_url`, and \
         that the endpoint's network reaches the issuer"
    );
    // Some gateways rename the header that hosts start a sign-in from.
    ensure!(
        reply.headers().contains_key(WWW_AUTHENTICATE),
        "a bad token got {} with no WWW-Authenticate. If API Gateway has renamed it to \
         x-amzn-Remapped-WWW-Authenticate, deploy with EndpointPayloadFormat=1.0, \
         or put a CDN in front that renames it back",
        reply.status()
    );
    Ok(())
}
