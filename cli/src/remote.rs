//! A running Portico, reached over HTTP with an access token.

use std::{error::Error, time::Duration};

use anyhow::{Context, anyhow, bail};
use portico_config::WebUrl;
use portico_protocol::json;
use reqwest::{Client, Method, RequestBuilder, header::ACCEPT};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Past API Gateway's own limit.
const TIMEOUT: Duration = Duration::from_secs(35);

pub(crate) struct Remote {
    pub(crate) url: WebUrl,
    pub(crate) token: Option<String>,
    client: Client,
}

impl Remote {
    pub(crate) fn new(url: WebUrl, token: Option<String>) -> Self {
        Self { url, token, client: portico_verticals::http_client() }
    }

    /// The JSON form of a page, such as `/feedback` or `/logs?limit=5`.
    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> anyhow::Result<T> {
        let page = self.send(self.request(Method::GET, path)).await?;
        serde_json::from_value(page)
            .with_context(|| format!("the reply to {path} is not Portico's"))
    }

    pub(crate) async fn post(&self, path: &str, body: &Value) -> anyhow::Result<Value> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    pub(crate) async fn ask<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl serde::Serialize,
    ) -> anyhow::Result<T> {
        let reply = self.send(self.request(Method::POST, path).json(body)).await?;
        serde_json::from_value(reply)
            .with_context(|| format!("the reply to {path} is not Portico's"))
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let (path, query) = path.split_once('?').map_or((path, None), |(a, b)| (a, Some(b)));
        let mut url = self.url.route(path);
        url.set_query(query);
        let request = self.client.request(method, url).header(ACCEPT, "application/json");
        match &self.token {
            Some(token) => request.bearer_auth(token.trim()).timeout(TIMEOUT),
            None => request.timeout(TIMEOUT),
        }
    }

    async fn send(&self, request: RequestBuilder) -> anyhow::Result<Value> {
        let origin = self.url.origin().ascii_serialization();
        let reply = request.send().await.map_err(|error| failure(&origin, &error))?;
        let status = reply.status();
        let body = reply.bytes().await.map_err(|error| failure(&origin, &error))?;
        let Ok(body) = json::parse(&body, json::MAX_DEPTH) else {
            bail!("{origin} answered {status} without JSON; is it a Portico?");
        };
        let reasons = [&body["error"], &body["error"]["message"], &body["message"]];
        let reason = reasons.into_iter().find_map(Value::as_str).unwrap_or("no reason was given");
        match status.as_u16() {
            200..300 => Ok(body),
            401 if self.token.is_none() => bail!("{origin}: {reason} Put it in PORTICO_TOKEN."),
            _ => bail!("{origin} answered {status}: {reason}"),
        }
    }
}

/// Names the root cause, and not the URL, which may hold a token.
pub(crate) fn failure(peer: &str, error: &reqwest::Error) -> anyhow::Error {
    match std::iter::successors(error.source(), |&cause| cause.source()).last() {
        Some(cause) => anyhow!("cannot reach {peer}: {cause}"),
        None => anyhow!("cannot reach {peer}"),
    }
}
