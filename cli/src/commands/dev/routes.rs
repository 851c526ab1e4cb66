//! Every function's router, on one port.

use axum::Router;
use portico_app::App;
use portico_fn_mcp::Endpoint;

pub(super) async fn all(app: &App, origin: &str) -> anyhow::Result<Router> {
    let endpoint = Endpoint::of(app, app.proxy().await?.clone())?;
    let routes = portico_fn_mcp::router(endpoint)
        .merge(portico_fn_dashboard::router(app))
        .merge(portico_fn_logs::router(app))
        .merge(portico_fn_sandbox::router(app, Some(origin.parse()?)));
    Ok(app.perimeter().protect(routes))
}
