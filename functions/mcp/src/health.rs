use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use portico_access::Area;
use portico_releases::Catalog;
use serde_json::json;

use crate::{Endpoint, messages::retry_after};

/// Refreshes that may be missed before the catalog counts as stale.
const TOLERATED_REFRESHES: u32 = 5;

/// Degraded is still a 200 while there is a catalog, since the other verticals are being served.
pub(crate) async fn report(State(endpoint): State<Arc<Endpoint>>, headers: HeaderMap) -> Response {
    let catalog = endpoint.proxy.catalog().await.ok();
    let refreshed_at = endpoint.proxy.refreshed_at();
    let tolerated =
        endpoint.refresh_every.saturating_mul(TOLERATED_REFRESHES).as_secs_f64().max(60.0);
    let is_stale = refreshed_at
        .is_some_and(|at| Timestamp::now().duration_since(at).as_secs_f64() > tolerated);
    let is_healthy = catalog.as_deref().is_some_and(all_reachable) && !is_stale;
    let has_access = endpoint.access_control.admit(Area::Page, &headers).await.is_ok();
    let mut body = json!({"status": if is_healthy { "healthy" } else { "degraded" }});
    for fact in &endpoint.health_facts {
        body[fact.key] = json!((fact.is_public || has_access).then_some(&fact.value));
    }
    body["catalog_version"] = json!(catalog.as_ref().map(|catalog| catalog.version));
    body["last_refresh"] = json!(refreshed_at);
    let status = if catalog.is_some() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, retry_after(status), Json(body)).into_response()
}

fn all_reachable(catalog: &Catalog) -> bool {
    catalog
        .reports
        .values()
        .flat_map(|report| &report.findings)
        .all(|finding| finding.rule != "vertical_unreachable")
}
