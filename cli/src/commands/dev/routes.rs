//! Every function's router, on one port.

use axum::{
    Router,
    extract::{Request, State},
    middleware,
};
use portico_app::App;
use portico_fn_mcp::Endpoint;
use tokio::sync::watch;

pub(super) async fn all(app: &App, origin: &str) -> anyhow::Result<Router> {
    let endpoint = Endpoint::of(app, app.proxy().await?.clone())?;
    let routes = portico_fn_mcp::router(endpoint)
        .merge(portico_fn_refresh::control::router(app, app.plan().await?))
        .merge(portico_fn_dashboard::router(app))
        .merge(portico_fn_logs::router(app))
        .merge(portico_fn_sandbox::router(app, Some(origin.parse()?)));
    Ok(app.perimeter().protect(routes))
}

/// Holds requests until there is a catalog. A team's server that is being probed may ask for what is
/// under `/.well-known/`, so that does not wait.
pub(super) fn once_ready(router: Router, is_ready: watch::Receiver<bool>) -> Router {
    let wait = async |State(mut is_ready): State<watch::Receiver<bool>>, request: Request| {
        if !request.uri().path().starts_with("/.well-known/") {
            let _shutting_down = is_ready.wait_for(|is_ready| *is_ready).await.is_err();
        }
        request
    };
    router.layer(middleware::map_request_with_state(is_ready, wait))
}
