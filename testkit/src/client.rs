use std::time::{Duration, Instant};

use reqwest::{RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

use crate::{MODERN_VERSION, VERSION_KEY};

/// How long a test waits for anything. Generous, since only a failing test uses it up.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// A plain HTTP client that follows no redirect and uses no proxy.
pub fn http() -> reqwest::Client {
    #[allow(deprecated, reason = "ring is the one TLS backend of the workspace")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    builder.tls_certs_only([]).no_proxy().timeout(PATIENCE).build().unwrap()
}

/// Fetches `url`, asking for JSON.
pub async fn get(url: &str) -> Answer {
    Answer::to(http().get(url).header("accept", "application/json")).await
}

/// Asks `check` again and again until it gives a value.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = check().await {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// A whole HTTP reply.
#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null when the body is not JSON.
    pub json: Value,
}

impl Answer {
    /// Sends any request.
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.unwrap();
        Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The JSON-RPC result, which must be there.
    #[track_caller]
    pub fn result(&self) -> Value {
        self.member("result")
    }

    /// The JSON-RPC error, which must be there.
    #[track_caller]
    pub fn error(&self) -> Value {
        self.member("error")
    }

    #[track_caller]
    fn member(&self, name: &str) -> Value {
        let Some(member) = self.json.get(name) else {
            panic!("no {name} in HTTP {}: {}", self.status, self.text);
        };
        member.clone()
    }
}

/// A host that posts JSON-RPC requests, without a handshake, and reads JSON replies.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    modern: bool,
    headers: Vec<(String, String)>,
}

impl Client {
    /// A client of the legacy era.
    pub fn new(url: &str) -> Self {
        Self { http: http(), url: url.to_owned(), modern: false, headers: Vec::new() }
    }

    /// Adds the `_meta` keys and headers of protocol 2026-07-28 to each request.
    pub fn modern(self) -> Self {
        Self { modern: true, ..self }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Posts exactly these bytes.
    pub async fn post(&self, body: impl Into<reqwest::Body>) -> Answer {
        Answer::to(self.builder().body(body)).await
    }

    /// Sends a request with the id 1.
    pub async fn request(&self, method: &str, mut params: Value) -> Answer {
        let mut request = self.builder();
        if self.modern {
            params["_meta"][VERSION_KEY] = MODERN_VERSION.into();
            let meta = params["_meta"].as_object_mut().unwrap();
            meta.entry("io.modelcontextprotocol/clientCapabilities").or_insert(json!({}));
            request = request.header("mcp-protocol-version", MODERN_VERSION);
            request = request.header("mcp-method", method);
            if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
                request = request.header("mcp-name", name);
            }
        }
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        Answer::to(request.body(message.to_string())).await
    }

    /// The result of a `tools/call`, which may have `isError`.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments})).await.result()
    }

    pub async fn tools(&self) -> Vec<Value> {
        self.request("tools/list", json!({})).await.result()["tools"].as_array().unwrap().clone()
    }

    pub async fn tool_names(&self) -> Vec<String> {
        self.tools().await.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The listed definition of one tool, which must be there.
    pub async fn tool(&self, name: &str) -> Value {
        let found = self.tools().await.into_iter().find(|tool| tool["name"] == name);
        found.unwrap_or_else(|| panic!("{name} is not listed"))
    }

    /// The first item of a resource's `contents`.
    pub async fn read(&self, uri: &str) -> Value {
        self.request("resources/read", json!({"uri": uri})).await.result()["contents"][0].take()
    }

    fn builder(&self) -> RequestBuilder {
        let request = self.http.post(&self.url).header("content-type", "application/json");
        let request = request.header("accept", "application/json, text/event-stream");
        self.headers.iter().fold(request, |request, (name, value)| request.header(name, value))
    }
}
