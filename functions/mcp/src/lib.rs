//! The public MCP endpoint: HTTP in front of [`Proxy::handle`].

mod address;
mod caller;
mod envelope;
mod event_stream;
mod function;
mod health;
mod http_error;
mod messages;
mod previews;
mod well_known;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use axum::{
    Router,
    routing::{any, get, post},
};
pub use function::run;
use portico_access::{AccessControl, OAuth, Signer};
use portico_app::{App, SetupError};
use portico_protocol::VerticalId;
use portico_proxy::Proxy;
use portico_verticals::HealthFact;

pub struct Endpoint {
    pub proxy: Arc<Proxy>,
    pub access_control: AccessControl,
    pub oauth: Option<OAuth>,
    /// The OAuth scopes that the config names.
    pub oauth_scopes: BTreeSet<String>,
    /// Set where a vertical has `auth = signed`.
    pub signer: Option<Arc<Signer>>,
    /// The vertical that each scope alias stands for.
    pub scope_aliases: HashMap<String, VerticalId>,
    /// Where hosts reach the server, if not at the `Host` that they send; with no final slash.
    pub public_url: Option<String>,
    /// The token that proves the domain to OpenAI.
    pub challenge_token: Option<String>,
    /// What in-process verticals add to `/health`.
    pub health_facts: Vec<HealthFact>,
    pub refresh_every: Duration,
    /// Whether `GET /mcp` may hold a stream open. On Lambda it would run until the function times out.
    pub event_stream: bool,
}

impl Endpoint {
    pub fn of(app: &App, proxy: Arc<Proxy>) -> Result<Self, SetupError> {
        let verticals = &app.config.verticals;
        let tools = verticals.values().flat_map(|vertical| vertical.tools.values());
        let scopes = tools.map(|tool| &tool.scopes).chain(verticals.values().map(|it| &it.scopes));
        Ok(Self {
            proxy,
            access_control: app.access_control(),
            oauth: app.oauth(),
            oauth_scopes: scopes.flatten().flatten().cloned().collect(),
            signer: app.signer(),
            scope_aliases: app.config.scope_aliases(),
            public_url: app.config.public_url.as_ref().map(|url| url.base()),
            challenge_token: app.config.openai_apps_challenge.clone(),
            health_facts: app.health_facts(),
            refresh_every: app.config.refresh_every,
            event_stream: !app.place.is_function(),
        })
    }
}

/// The endpoint's routes. It brings the fallback, since JSON-RPC typed into a URL can land anywhere.
pub fn router(endpoint: Endpoint) -> Router {
    let mcp_paths = ["/mcp", "/mcp/", "/mcp/{*rest}", "/api/mcp", "/api/mcp/", "/api/mcp/{*rest}"];
    mcp_paths
        .into_iter()
        .fold(Router::new(), |router, path| router.route(path, any(messages::handle)))
        .route("/previews", post(previews::issue))
        .route("/health", get(health::report))
        .route("/health/", get(health::report))
        .route("/.well-known/openai-apps-challenge", get(well_known::domain_token))
        .route("/.well-known/jwks.json", get(well_known::signing_keys))
        .route(well_known::RESOURCE_METADATA, get(well_known::resource_metadata))
        .route(
            &format!("{}/{{*endpoint}}", well_known::RESOURCE_METADATA),
            get(well_known::resource_metadata),
        )
        .fallback(async |uri: http::Uri| http_error::HttpError::no_route(uri.path()))
        .with_state(Arc::new(endpoint))
}
