//! How a stub answers when no hook says otherwise.

use std::{collections::BTreeMap, net::SocketAddr};

use axum::http::{HeaderMap, Method, Uri};
use bytes::Bytes;
use serde_json::{Value, json};

use crate::{MODERN_VERSION, Reply, VERSION_KEY};

/// One HTTP request that a stub received.
#[derive(Clone, Debug)]
pub struct Seen {
    pub verb: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    /// Requests that share it came over one connection.
    pub peer: SocketAddr,
    pub bytes: Bytes,
    /// Null when the body is not JSON.
    pub body: Value,
}

impl Seen {
    /// The JSON-RPC method or, for a request without one, the HTTP verb.
    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or(self.verb.as_str())
    }

    pub fn params(&self) -> &Value {
        &self.body["params"]
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The text of a JSON-RPC response to this request, for replies that are framed by hand.
    pub fn response(&self, result: Value) -> String {
        json!({"jsonrpc": "2.0", "id": self.body["id"], "result": result}).to_string()
    }
}

#[derive(Default)]
pub(crate) struct Script {
    pub(crate) modern: bool,
    /// Whether it also takes requests of the other era.
    pub(crate) both_eras: bool,
    pub(crate) sse: bool,
    pub(crate) sessions: Option<Sessions>,
    pub(crate) page_size: Option<usize>,
    pub(crate) version: String,
    pub(crate) tools: Vec<Value>,
    pub(crate) prompts: Vec<Value>,
    pub(crate) templates: Vec<Value>,
    /// The one item of `contents`, by URI.
    pub(crate) resources: BTreeMap<String, Value>,
}

/// Sessions are named `s1`, `s2` and so on.
#[derive(Default)]
pub(crate) struct Sessions {
    pub(crate) issued: usize,
    pub(crate) live: Vec<String>,
}

impl Script {
    /// How a real server of this era turns the request away before it looks at the method.
    pub(crate) fn refusal(&self, seen: &Seen) -> Option<Reply> {
        let refuse = |status, code: i64, message: &str| {
            let error = json!({"code": code, "message": message});
            let body = json!({"jsonrpc": "2.0", "id": null, "error": error});
            Some(Reply::raw(status, "application/json", body.to_string()))
        };
        let is_modern = seen.params()["_meta"][VERSION_KEY] == MODERN_VERSION;
        if is_modern != self.modern && !self.both_eras && seen.verb == Method::POST {
            return refuse(400, if self.modern { -32022 } else { -32000 }, "Unsupported version");
        }
        if is_modern && seen.header("mcp-method") != Some(seen.method()) {
            return refuse(400, -32020, "Mcp-Method differs from the body");
        }
        let sessions =
            self.sessions.as_ref().filter(|_| !is_modern && seen.method() != "initialize")?;
        match seen.header("mcp-session-id") {
            None => refuse(400, -32000, "Missing session"),
            Some(id) if sessions.live.iter().any(|live| live == id) => None,
            Some(_) => refuse(404, -32001, "Session not found"),
        }
    }

    pub(crate) fn open_session(&mut self) -> Option<String> {
        let sessions = self.sessions.as_mut()?;
        sessions.issued += 1;
        sessions.live.push(format!("s{}", sessions.issued));
        sessions.live.last().cloned()
    }

    pub(crate) fn answer(&mut self, seen: &Seen) -> Reply {
        if let Some(sessions) = self.sessions.as_mut().filter(|_| seen.verb == Method::DELETE) {
            sessions.live.retain(|id| Some(id.as_str()) != seen.header("mcp-session-id"));
            return Reply::status(200);
        }
        if seen.verb != Method::POST {
            return Reply::status(405);
        }
        if seen.body.get("id").is_none() || seen.body.get("method").is_none() {
            return Reply::status(202);
        }
        let params = seen.params();
        match seen.method() {
            "server/discover" if !self.modern => Reply::error(-32601, "Method not found"),
            "initialize" | "server/discover" => self.describe(params),
            "ping" => Reply::Result(json!({})),
            "tools/list" => self.page("tools", &self.tools, params),
            "prompts/list" => self.page("prompts", &self.prompts, params),
            "resources/templates/list" => self.page("resourceTemplates", &self.templates, params),
            "resources/list" => self.page("resources", &self.listed_resources(), params),
            "resources/read" => self.read(params["uri"].as_str().unwrap_or_default()),
            "tools/call" if self.tools.iter().any(|tool| tool["name"] == params["name"]) => {
                Reply::structured(params.get("arguments").cloned().unwrap_or_else(|| json!({})))
            }
            "tools/call" => Reply::error(-32602, "Unknown tool"),
            "prompts/get" => {
                let content = json!({"type": "text", "text": params["name"]});
                Reply::Result(json!({"messages": [{"role": "user", "content": content}]}))
            }
            _ => Reply::error(-32601, "Method not found"),
        }
    }

    fn describe(&self, params: &Value) -> Reply {
        let mut capabilities = json!({"tools": {}});
        if !self.prompts.is_empty() {
            capabilities["prompts"] = json!({});
        }
        if !(self.resources.is_empty() && self.templates.is_empty()) {
            capabilities["resources"] = json!({});
        }
        let info = json!({"name": "stub", "version": self.version});
        Reply::Result(if params.get("protocolVersion").is_none() {
            let meta = json!({"io.modelcontextprotocol/serverInfo": info});
            json!({"supportedVersions": [MODERN_VERSION], "capabilities": capabilities, "_meta": meta})
        } else {
            let version = &params["protocolVersion"];
            json!({"protocolVersion": version, "capabilities": capabilities, "serverInfo": info})
        })
    }

    fn page(&self, key: &str, items: &[Value], params: &Value) -> Reply {
        let start = params["cursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
        let size = self.page_size.unwrap_or(items.len());
        let mut result = json!({key: items.iter().skip(start).take(size).collect::<Vec<_>>()});
        if start + size < items.len() {
            result["nextCursor"] = (start + size).to_string().into();
        }
        Reply::Result(result)
    }

    fn listed_resources(&self) -> Vec<Value> {
        let entry = |(uri, item): (&String, &Value)| json!({"uri": uri, "name": uri.rsplit('/').next(), "mimeType": item["mimeType"]});
        self.resources.iter().map(entry).collect()
    }

    fn read(&self, uri: &str) -> Reply {
        let code = if self.modern { -32602 } else { -32002 };
        match self.resources.get(uri) {
            Some(item) => Reply::Result(json!({"contents": [item]})),
            None => {
                Reply::Error(json!({"code": code, "message": "Not found", "data": {"uri": uri}}))
            }
        }
    }
}
