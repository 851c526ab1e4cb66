use std::{
    collections::{HashMap, VecDeque},
    net::SocketAddr,
    sync::{Arc, Mutex, MutexGuard},
};

use axum::{
    Router,
    extract::{ConnectInfo, Request, State},
    response::Response,
};
use serde_json::{Value, json};

use crate::{
    Reply, Seen,
    script::{Script, Sessions},
    server::Server,
};

type Hook = Arc<dyn Fn(&Seen) -> Reply + Send + Sync>;

/// A scripted MCP server on loopback. Its tools echo their arguments as `structuredContent`.
///
/// It runs on a thread of its own, so it serves plain tests and blocking calls too, and it stops
/// when dropped. Wherever a method is named, `"*"` means every request.
pub struct Stub {
    address: SocketAddr,
    shared: Arc<Mutex<Shared>>,
    server: Mutex<Option<Server>>,
}

#[derive(Default)]
struct Shared {
    script: Script,
    hooks: HashMap<String, Hook>,
    queued: HashMap<String, VecDeque<Reply>>,
    seen: Vec<Seen>,
    /// Each request holds a clone until it is answered or its client hangs up.
    open_requests: Arc<()>,
}

impl Stub {
    /// Opens with `initialize`, and refuses modern requests as the Node servers do.
    pub fn legacy() -> Self {
        let script = Script { version: "1.0.0".to_owned(), ..Script::default() };
        let shared = Arc::new(Mutex::new(Shared { script, ..Shared::default() }));
        let mut stub = Self { address: ([127, 0, 0, 1], 0).into(), shared, server: None.into() };
        stub.address = stub.listen();
        stub
    }

    /// Speaks only protocol 2026-07-28.
    pub fn modern() -> Self {
        Self::legacy().with(|script| script.modern = true)
    }

    /// Speaks both eras, as the Python SDK does.
    pub fn of_both_eras() -> Self {
        Self::modern().with(|script| script.both_eras = true)
    }

    pub fn with_tools(self, tools: impl IntoIterator<Item = Value>) -> Self {
        self.set_tools(tools);
        self
    }

    pub fn with_widget(self, uri: &str, html: &str) -> Self {
        self.set_widget(uri, html);
        self
    }

    /// Frames its responses as event streams.
    pub fn with_sse(self) -> Self {
        self.with(|script| script.sse = true)
    }

    /// Issues the sessions `s1`, `s2` and so on, and demands one.
    pub fn with_sessions(self) -> Self {
        self.with(|script| script.sessions = Some(Sessions::default()))
    }

    pub fn with_page_size(self, size: usize) -> Self {
        self.with(|script| script.page_size = Some(size))
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// The `portico.toml` table that makes this stub the vertical `name`. More keys may follow it.
    pub fn config(&self, name: &str) -> String {
        format!("[verticals.{name}]\nurl = \"{}\"\n", self.url())
    }

    pub fn set_tools(&self, tools: impl IntoIterator<Item = Value>) {
        self.shared().script.tools = tools.into_iter().collect();
    }

    pub fn set_prompts(&self, prompts: impl IntoIterator<Item = Value>) {
        self.shared().script.prompts = prompts.into_iter().collect();
    }

    pub fn set_resource_templates(&self, templates: impl IntoIterator<Item = Value>) {
        self.shared().script.templates = templates.into_iter().collect();
    }

    /// Lists and serves one item of `contents`: `{uri, mimeType, text | blob, _meta?}`.
    pub fn set_resource(&self, item: Value) {
        self.shared().script.resources.insert(item["uri"].as_str().unwrap().to_owned(), item);
    }

    pub fn set_widget(&self, uri: &str, html: &str) {
        let csp = json!({"connectDomains": [], "resourceDomains": []});
        self.set_resource(json!({
            "uri": uri,
            "mimeType": "text/html;profile=mcp-app",
            "text": html,
            "_meta": {"ui": {"csp": csp, "domain": "https://widgets.example.com"}},
        }));
    }

    pub fn remove_resource(&self, uri: &str) {
        self.shared().script.resources.remove(uri);
    }

    /// Changes the version in `serverInfo`.
    pub fn set_version(&self, version: &str) {
        self.shared().script.version = version.to_owned();
    }

    /// Changes its era, as a team's upgrade would.
    pub fn set_modern(&self, modern: bool) {
        self.shared().script.modern = modern;
    }

    /// From now on `hook` answers `method`. A hook for `"*"` also comes before the era and session
    /// checks.
    pub fn on(&self, method: &str, hook: impl Fn(&Seen) -> Reply + Send + Sync + 'static) {
        self.shared().hooks.insert(method.to_owned(), Arc::new(hook));
    }

    /// From now on `reply` answers `method`; [`Reply::Normal`] undoes that.
    pub fn always(&self, method: &str, reply: Reply) {
        self.on(method, move |_| reply.clone());
    }

    /// Queues a reply for one request of `method`.
    pub fn once(&self, method: &str, reply: Reply) {
        self.shared().queued.entry(method.to_owned()).or_default().push_back(reply);
    }

    /// The requests of `method` so far, refused ones included, oldest first.
    pub fn seen(&self, method: &str) -> Vec<Seen> {
        let matches = |seen: &&Seen| method == "*" || seen.method() == method;
        self.shared().seen.iter().filter(matches).cloned().collect()
    }

    /// How many requests are waiting for their reply to begin.
    pub fn unanswered(&self) -> usize {
        Arc::strong_count(&self.shared().open_requests) - 1
    }

    pub fn clear_seen(&self) {
        self.shared().seen.clear();
    }

    /// The sessions that it has issued and that nobody has ended.
    pub fn live_sessions(&self) -> Vec<String> {
        self.shared().script.sessions.iter().flat_map(|sessions| sessions.live.clone()).collect()
    }

    pub fn forget_sessions(&self) {
        if let Some(sessions) = &mut self.shared().script.sessions {
            sessions.live.clear();
        }
    }

    /// Closes its port and every connection.
    pub fn stop(&self) {
        self.server.lock().unwrap().take();
    }

    /// Comes back on the same port, with its script but without its sessions.
    pub fn restart(&self) {
        self.stop();
        self.forget_sessions();
        self.listen();
    }

    fn with(self, change: impl FnOnce(&mut Script)) -> Self {
        change(&mut self.shared().script);
        self
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap()
    }

    fn listen(&self) -> SocketAddr {
        let router = Router::new().fallback(handle).with_state(self.shared.clone());
        self.server.lock().unwrap().insert(Server::start(self.address, router)).address
    }
}

async fn handle(
    State(shared): State<Arc<Mutex<Shared>>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
) -> Response {
    let (head, body) = request.into_parts();
    let bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    let body = serde_json::from_slice(&bytes).unwrap_or_default();
    let seen = Seen { verb: head.method, uri: head.uri, headers: head.headers, peer, bytes, body };
    let _open = shared.lock().unwrap().open_requests.clone();
    shared.lock().unwrap().seen.push(seen.clone());

    let reply = choose_reply(&shared, &seen).await;
    let (modern, sse, session) = {
        let script = &mut shared.lock().unwrap().script;
        let opens = seen.method() == "initialize" && matches!(reply, Reply::Result(_));
        (script.modern, script.sse, opens.then(|| script.open_session()).flatten())
    };
    let frame = |member: &str, mut value: Value| {
        if modern && member == "result" {
            add_modern_fields(seen.method(), &mut value);
        }
        let message = json!({"jsonrpc": "2.0", "id": seen.body["id"], member: value});
        let reply = if sse {
            Reply::events(format!("event: message\ndata: {message}\n\n"))
        } else {
            Reply::raw(200, "application/json", message.to_string())
        };
        session.iter().fold(reply, |reply, id| reply.with_header("mcp-session-id", id))
    };
    reply.send(frame).await
}

async fn choose_reply(shared: &Mutex<Shared>, seen: &Seen) -> Reply {
    if let Some(reply) = hooked_reply(shared, "*", seen).await {
        return reply;
    }
    if let Some(refusal) = shared.lock().unwrap().script.refusal(seen) {
        return refusal;
    }
    let hooked = hooked_reply(shared, seen.method(), seen).await;
    hooked.unwrap_or_else(|| shared.lock().unwrap().script.answer(seen))
}

async fn hooked_reply(shared: &Mutex<Shared>, method: &str, seen: &Seen) -> Option<Reply> {
    let (queued, hook) = {
        let mut shared = shared.lock().unwrap();
        let queued = shared.queued.get_mut(method).and_then(VecDeque::pop_front);
        (queued, shared.hooks.get(method).cloned())
    };
    let mut reply = queued.or_else(|| hook.map(|hook| hook(seen)))?;
    while let Reply::After(delay, then) = reply {
        tokio::time::sleep(delay).await;
        reply = *then;
    }
    (!matches!(reply, Reply::Normal)).then_some(reply)
}

fn add_modern_fields(method: &str, result: &mut Value) {
    let Some(result) = result.as_object_mut() else { return };
    result.entry("resultType").or_insert("complete".into());
    if method.ends_with("/list") || matches!(method, "server/discover" | "resources/read") {
        result.entry("ttlMs").or_insert(0.into());
        result.entry("cacheScope").or_insert("public".into());
    }
}
