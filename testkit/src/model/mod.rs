//! A local server that speaks the wire format of each model provider.

mod wire;

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
    response::{Html, IntoResponse, Response},
};
use serde_json::Value;
use wire::Format;

use crate::server::Server;

/// A request, in the terms that all formats share.
#[derive(Clone, Debug, Default)]
pub struct Asked {
    /// Counts from 1.
    pub number: usize,
    pub model: String,
    pub system: String,
    pub tools: Vec<String>,
    /// The last thing that the user wrote.
    pub prompt: String,
    /// The tool results since then.
    pub results: Vec<String>,
    /// The whole request.
    pub body: Value,
}

#[derive(Clone, Debug)]
pub enum Says {
    Text(String),
    Calls(Vec<(String, Value)>),
    /// An HTTP status, and the message in the provider's error body.
    Error(u16, String),
    /// Exactly this reply.
    Body(Value),
    WebPage,
    /// Never answers.
    Nothing,
}

/// Like the real providers, it refuses a wrong key, a tool result that answers no call, and a call
/// that is left without a result.
pub struct ModelStub {
    server: Server,
    shared: Arc<Shared>,
}

struct Shared {
    script: Box<dyn Fn(&Asked) -> Says + Send + Sync>,
    asked: Mutex<Vec<Asked>>,
}

impl ModelStub {
    pub const KEY: &'static str = "stub-key-0123456789";
    pub const PROVIDERS: [&'static str; 4] = ["openai", "anthropic", "google", "openai-compatible"];

    pub fn new(script: impl Fn(&Asked) -> Says + Send + Sync + 'static) -> Self {
        let shared = Arc::new(Shared { script: Box::new(script), asked: Mutex::default() });
        let router = Router::new().fallback(handle).with_state(shared.clone());
        Self { server: Server::start(([127, 0, 0, 1], 0).into(), router), shared }
    }

    /// Makes a call for each line `call TOOL JSON` of the prompt, and then repeats the results.
    /// To `fail STATUS` it answers with that error, and to `hang` never.
    pub fn obedient() -> Self {
        Self::new(|asked| {
            let call = |line: &str| {
                let (name, arguments) = line.strip_prefix("call ")?.split_once(' ')?;
                Some((name.to_owned(), serde_json::from_str(arguments).ok()?))
            };
            let calls: Vec<_> = asked.prompt.lines().filter_map(call).collect();
            if !asked.results.is_empty() {
                Says::Text(format!("The tools said: {}", asked.results.join(" ")))
            } else if let Some(status) = asked.prompt.strip_prefix("fail ") {
                Says::Error(status.parse().unwrap(), "As you wish.".into())
            } else if asked.prompt == "hang" {
                Says::Nothing
            } else if calls.is_empty() {
                Says::Text(format!("You said: {}", asked.prompt))
            } else {
                Says::Calls(calls)
            }
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.address)
    }

    /// The `portico.toml` table of a model named after `provider`. Its key is read from
    /// `MODEL_KEY`, which is to be set to [`Self::KEY`].
    pub fn config(&self, provider: &str) -> String {
        format!(
            "[models.{provider}]\nprovider = \"{provider}\"\nmodel = \"stub\"\nurl = \"{}\"\n\
             key_variable = \"MODEL_KEY\"\n",
            self.url()
        )
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.shared.asked.lock().unwrap().clone()
    }
}

async fn handle(
    State(shared): State<Arc<Shared>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let Some(format) = Format::at(uri.path()) else { return StatusCode::NOT_FOUND.into_response() };
    let error = |status, message: &str| {
        let (status, body) = format.error(status, message);
        (StatusCode::from_u16(status).unwrap(), [("retry-after", "0")], Json(body)).into_response()
    };
    let key = format.key(&headers).unwrap_or_default();
    if key != ModelStub::KEY {
        return error(401, &format!("Incorrect API key provided: {key}"));
    }
    let mut asked = match format.read(uri.path(), &body) {
        Ok(asked) => asked,
        Err(complaint) => return error(400, &complaint),
    };
    {
        let mut all = shared.asked.lock().unwrap();
        asked.number = all.len() + 1;
        all.push(asked.clone());
    }
    match (shared.script)(&asked) {
        Says::Text(text) => Json(format.reply(&asked, Some(&text), &[])).into_response(),
        Says::Calls(calls) => Json(format.reply(&asked, None, &calls)).into_response(),
        Says::Error(status, message) => error(status, &message),
        Says::Body(body) => Json(body).into_response(),
        Says::WebPage => Html("<h1>Welcome</h1>").into_response(),
        Says::Nothing => std::future::pending().await,
    }
}
