//! The sandbox: call tools from a form, or let a model call them, and see their widgets.
//!
//! It is a client of the MCP endpoint like any host, and keeps no state. The browser holds the
//! conversation and asks for one step at a time, so that no request outlasts API Gateway.

mod call;
mod chat;
mod endpoint;
mod function;
mod page;
mod widget;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, FromRequest, Request},
    routing::{get, post},
};
pub use function::run;
use portico_access::Area;
use portico_app::App;
use portico_models::Models;
use portico_web::{Asset, PageError, Section, Site, pages};
use serde::de::DeserializeOwned;
use url::Url;

/// For a provider's or the endpoint's refusal. A 5xx would set off the stack's alarm.
const NOT_OUR_FAULT: axum::http::StatusCode = axum::http::StatusCode::FAILED_DEPENDENCY;

/// Leaves a function, which has 29 s, the time to say that a step took too long.
const STEP_ON_LAMBDA: Duration = Duration::from_secs(27);
/// A model on a laptop may be slow.
const STEP_ELSEWHERE: Duration = Duration::from_mins(3);
const MAX_REQUEST_BYTES: usize = 5 << 20;

const SECTION: Section = Section {
    base: "/sandbox",
    area: Area::Sandbox,
    assets: &[
        Asset { name: "sandbox.css", text: include_str!("../assets/sandbox.css") },
        Asset { name: "sandbox.js", text: include_str!("../assets/sandbox.js") },
        Asset { name: "api.js", text: include_str!("../assets/api.js") },
        Asset { name: "chat.js", text: include_str!("../assets/chat.js") },
        Asset { name: "consent.js", text: include_str!("../assets/consent.js") },
        Asset { name: "editor.js", text: include_str!("../assets/editor.js") },
        Asset { name: "inputs.js", text: include_str!("../assets/inputs.js") },
        Asset { name: "json.js", text: include_str!("../assets/json.js") },
        Asset { name: "result.js", text: include_str!("../assets/result.js") },
        Asset { name: "schema.js", text: include_str!("../assets/schema.js") },
        Asset { name: "session.js", text: include_str!("../assets/session.js") },
        Asset { name: "dom.js", text: include_str!("../assets/dom.js") },
        Asset { name: "fields.js", text: include_str!("../assets/fields.js") },
        Asset { name: "step.js", text: include_str!("../assets/step.js") },
    ],
};

struct Sandbox {
    models: Models,
    /// `None`: the endpoint is wherever the request came in.
    origin: Option<Url>,
    http: reqwest::Client,
    step_limit: Duration,
}

/// The routes under `/sandbox`. `origin` is where this process reaches `/mcp`, if it knows.
pub fn router(app: &App, origin: Option<Url>) -> Router {
    let sandbox = Sandbox {
        models: app.models(),
        origin,
        http: portico_verticals::http_client(),
        step_limit: if app.place.is_function() { STEP_ON_LAMBDA } else { STEP_ELSEWHERE },
    };
    let routes = pages([
        ("/sandbox", get(page::show)),
        ("/sandbox/tool", get(page::tool)),
        ("/sandbox/call", post(call::call_tool)),
        ("/sandbox/chat", post(chat::next_reply)),
        ("/sandbox/read", post(widget::read_resource)),
        ("/sandbox/widget", get(widget::frame)),
    ]);
    let routes = routes.layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES));
    let site = Site {
        access_control: app.access_control(),
        brand: app.config.brand.clone(),
        ledger: app.ledger.reader(),
    };
    site.serve(SECTION, routes.with_state(Arc::new(sandbox)))
}

/// A JSON body, refused in the site's own format. No cross-site form can send its content type.
struct Body<T>(T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = PageError;

    async fn from_request(request: Request, state: &S) -> Result<Self, PageError> {
        let body = Json::from_request(request, state).await.map(|Json(body)| Self(body));
        body.map_err(|refusal| PageError::new(refusal.status(), refusal.body_text()))
    }
}
