//! Every function's router, on one port.

use axum::Router;
use portico_fn_mcp::Endpoint;
use portico_setup::App;

pub(super) async fn all(app: &App, _origin: &str) -> anyhow::Result<Router> {
    let endpoint = Endpoint::of(app, app.proxy().await?.clone())?;
    Ok(app.perimeter().protect(portico_fn_mcp::router(endpoint)))
}
