//! The smoke test of a running Portico. It only reads.

use anyhow::{Context, bail, ensure};
use portico_protocol::LEGACY_VERSIONS;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};

use super::{Checks, Status, sign_in};
use crate::remote::{Remote, failure};

const OAUTH_METADATA: &str = "/.well-known/oauth-protected-resource";

pub(super) type Checked = anyhow::Result<(Status, String)>;

pub(super) async fn check(holder: Remote, checks: &mut Checks) {
    let mut add = |subject: &str, outcome: Checked| {
        let (status, message) =
            outcome.unwrap_or_else(|error| (Status::Error, format!("{error:#}")));
        checks.add(status, subject, message);
    };
    let stranger = Remote::new(holder.url.clone(), None);
    if let Err(error) = send(stranger.request(Method::GET, "/health")).await {
        return add("/health", Err(error));
    }
    add("/health", health(&stranger).await);
    let oauth = stranger.get::<Value>(OAUTH_METADATA).await.ok();
    add("/mcp", endpoint(&stranger, oauth.is_some()).await);
    if let Some(metadata) = &oauth {
        add("OAuth", sign_in::check(&stranger, metadata).await);
    }
    for path in ["/feedback", "/logs", "/sandbox"] {
        add(path, page(&stranger, &holder, path).await);
    }
}

pub(super) async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    request.send().await.map_err(|error| failure("it", &error))
}

pub(super) fn message(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

async fn health(portico: &Remote) -> Checked {
    match portico.get::<Value>("/health").await?["status"].as_str() {
        Some("healthy") => Ok((Status::Ok, "healthy".into())),
        Some(status) => Ok((Status::Warning, format!("{status}; `portico status` says why"))),
        None => bail!("the reply has no status; is it a Portico?"),
    }
}

async fn endpoint(portico: &Remote, has_oauth: bool) -> Checked {
    let client = json!({"name": "portico doctor", "version": env!("CARGO_PKG_VERSION")});
    let hello =
        json!({"protocolVersion": LEGACY_VERSIONS[0], "capabilities": {}, "clientInfo": client});
    let opening = portico.request(Method::POST, "/mcp").json(&message("initialize", hello));
    match send(opening).await?.status() {
        StatusCode::UNAUTHORIZED if has_oauth => {
            return Ok((Status::Warning, "needs a sign-in, so its tools were not listed".into()));
        }
        status => ensure!(status.is_success(), "`initialize` was answered with {status}"),
    }
    let list = portico.post("/mcp", &message("tools/list", json!({}))).await?;
    let tools = list["result"]["tools"].as_array().context("`tools/list` gave no list")?;
    ensure!(!tools.is_empty(), "lists no tools; `portico status` says why");
    Ok((Status::Ok, format!("initializes and lists {} tools", tools.len())))
}

async fn page(stranger: &Remote, holder: &Remote, path: &str) -> Checked {
    match send(stranger.request(Method::GET, path)).await?.status() {
        StatusCode::OK if stranger.url.is_loopback() => {
            Ok((Status::Ok, "open, on loopback".into()))
        }
        StatusCode::OK => Ok((Status::Warning, "is open to anyone".into())),
        StatusCode::UNAUTHORIZED if holder.token.is_none() => {
            Ok((Status::Ok, "needs a token; set PORTICO_TOKEN to try it with one".into()))
        }
        StatusCode::UNAUTHORIZED => {
            let status = send(holder.request(Method::GET, path)).await?.status();
            ensure!(status.is_success(), "answered {status} to the token in PORTICO_TOKEN");
            Ok((Status::Ok, "needs a token, and takes yours".into()))
        }
        status => bail!("answered {status}"),
    }
}
