//! The MCP endpoint, as one visitor may use it.

use std::{collections::HashSet, sync::Arc, time::Duration};

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use portico_access::{AccessControl, Area, requested_origin};
use portico_protocol::{Access, Tool, json};
use portico_web::{PageError, Visit};
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use crate::{NOT_OUR_FAULT, Sandbox};

const CATALOG_URI: &str = "proxy://catalog/public";

/// The visitor's verticals, each with the public names of its tools.
pub(crate) type Listing = Vec<(String, Vec<String>)>;

pub(crate) struct Endpoint {
    visit: Visit,
    http: reqwest::Client,
    origin: Url,
    /// The visitor's own, which also opens an endpoint that requires OAuth.
    token: Option<String>,
    deadline: Instant,
}

impl FromRequestParts<Arc<Sandbox>> for Endpoint {
    type Rejection = PageError;

    async fn from_request_parts(
        parts: &mut Parts,
        sandbox: &Arc<Sandbox>,
    ) -> Result<Self, PageError> {
        // A stack cannot tell its functions the gateway's address, and only its own names reach it.
        let own_origin = || requested_origin(&parts.headers)?.parse().ok();
        let origin = sandbox.origin.clone().or_else(own_origin);
        Ok(Self {
            origin: origin.ok_or_else(|| PageError::bad_request("The request has no Host."))?,
            token: AccessControl::token(Area::Sandbox, &parts.headers).map(String::from),
            visit: Visit::from_request_parts(parts, sandbox).await?,
            http: sandbox.http.clone(),
            deadline: Instant::now() + sandbox.step_limit,
        })
    }
}

impl Endpoint {
    pub(crate) fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub(crate) async fn listing(&self) -> Result<Listing, PageError> {
        let read = self.send(None, "resources/read", json!({"uri": CATALOG_URI})).await?;
        let text = read["contents"][0]["text"].as_str().unwrap_or_default();
        let catalog = json::parse(text.as_bytes(), json::MAX_DEPTH).map_err(|_| not_mcp())?;
        let verticals = catalog["verticals"].as_object().ok_or_else(not_mcp)?;
        let own = verticals.iter().filter(|(name, _)| self.visit.access().covers(name));
        let names = |vertical: &Value| {
            let tools = vertical["tools"].as_array().into_iter().flatten();
            tools.filter_map(|tool| tool["name"].as_str().map(String::from)).collect()
        };
        Ok(own.map(|(name, vertical)| (name.clone(), names(vertical))).collect())
    }

    pub(crate) async fn vertical_of(&self, tool: &str) -> Result<String, PageError> {
        let mut listing = self.listing().await?.into_iter();
        let found = listing.find(|(_, names)| names.iter().any(|name| name == tool));
        let missing = || PageError::not_found(format!("There is no tool \"{tool}\"."));
        found.map(|(vertical, _)| vertical).ok_or_else(missing)
    }

    pub(crate) async fn tool(&self, vertical: &str, name: &str) -> Result<Tool, PageError> {
        let tools = self.tools(Some(vertical)).await?;
        tools.into_iter().find(|tool| tool.name() == name).ok_or_else(|| {
            PageError::not_found(format!("The vertical \"{vertical}\" lists no tool \"{name}\"."))
        })
    }

    /// The tools of one vertical, or of all that are the visitor's.
    pub(crate) async fn tools(&self, vertical: Option<&str>) -> Result<Vec<Tool>, PageError> {
        let mut list = match vertical {
            Some(vertical) => self.request(vertical, "tools/list", json!({})).await?,
            None => self.send(None, "tools/list", json!({})).await?,
        };
        let tools = list.get_mut("tools").map(Value::take).unwrap_or_default();
        let mut tools: Vec<Tool> = serde_json::from_value(tools).map_err(|_| not_mcp())?;
        if vertical.is_none() && *self.visit.access() != Access::Reviewer {
            let own = self.listing().await?.into_iter().flat_map(|(_, names)| names);
            let own: HashSet<_> = own.collect();
            tools.retain(|tool| own.contains(tool.name()));
        }
        Ok(tools)
    }

    /// What the endpoint tells a model about the tools that [`Self::tools`] gives.
    pub(crate) async fn instructions(&self, vertical: Option<&str>) -> Result<String, PageError> {
        if vertical.is_some() || *self.visit.access() == Access::Reviewer {
            return self.instructions_in(vertical).await;
        }
        let mut texts = Vec::new();
        for (vertical, _) in self.listing().await? {
            texts.push(self.instructions_in(Some(&vertical)).await?);
        }
        Ok(texts.join("\n\n"))
    }

    async fn instructions_in(&self, scope: Option<&str>) -> Result<String, PageError> {
        let client = json!({"name": "portico-sandbox", "version": env!("CARGO_PKG_VERSION")});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        let welcome = self.send(scope, "initialize", hello).await?;
        Ok(welcome["instructions"].as_str().unwrap_or_default().into())
    }

    /// A request in one vertical's scope, beyond which the endpoint itself does not let it go.
    pub(crate) async fn request(
        &self,
        vertical: &str,
        method: &str,
        params: Value,
    ) -> Result<Value, PageError> {
        if vertical.trim().is_empty() {
            return Err(PageError::bad_request("`vertical` is empty."));
        }
        self.visit.require(vertical)?;
        self.send(Some(vertical), method, params).await
    }

    async fn send(
        &self,
        scope: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<Value, PageError> {
        let mut url = self.origin.clone();
        url.set_path(&format!("{}/mcp", self.origin.path().trim_end_matches('/')));
        if let Some(vertical) = scope {
            url.query_pairs_mut().append_pair("vertical", vertical);
        }
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let mut request = self.http.post(url).json(&message).timeout(self.time_left());
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let body = async { request.send().await?.bytes().await }.await.map_err(|error| {
            let problem = match error.is_timeout() {
                true => "did not answer in time; a tool that changes things may still have run",
                false => "cannot be reached",
            };
            let origin = self.origin.origin().ascii_serialization();
            PageError::new(StatusCode::BAD_GATEWAY, format!("The endpoint at {origin} {problem}."))
        })?;

        let mut reply = json::parse(&body, json::MAX_DEPTH).map_err(|_| not_mcp())?;
        if let Some(result) = reply.get_mut("result") {
            return Ok(result.take());
        }
        // JSON-RPC's error, the endpoint's own refusal, or the gateway's.
        let said = [&reply["error"]["message"], &reply["error"], &reply["message"]];
        let said = said.into_iter().find_map(Value::as_str).ok_or_else(not_mcp)?;
        Err(PageError::new(NOT_OUR_FAULT, format!("The endpoint answered: {said}")))
    }
}

fn not_mcp() -> PageError {
    PageError::new(StatusCode::BAD_GATEWAY, "The endpoint's reply is not MCP. Check `public_url`.")
}
