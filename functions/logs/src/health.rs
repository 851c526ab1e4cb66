//! `/logs/health`: each vertical's calls, error rate and latency, worst first.

use askama::Template;
use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use portico_telemetry::{Health, VerticalHealth, Window};
use portico_web::{
    PageError, Paged, Query, Tab, Visit, format,
    traffic::{HealthCard, Outages},
};
use serde::Deserialize;

use crate::Shared;

const VERTICALS_A_PAGE: usize = 10;

#[derive(Deserialize)]
struct Choice {
    #[serde(default)]
    window: Window,
}

#[derive(Template)]
#[template(path = "health.html")]
struct Body<'a> {
    query: &'a Query,
    health: &'a Health,
    lost: u64,
    busy: Paged<&'a VerticalHealth>,
    quiet: Vec<&'a VerticalHealth>,
}

pub(crate) async fn page(State(logs): Shared, visit: Visit) -> Result<Response, PageError> {
    let query = &visit.query_of(&["window", "q", "page"])?;
    let Choice { window } = query.parse()?;
    let health = logs.calls.health(visit.access(), window, &logs.verticals).await;
    let mut health = health.map_err(PageError::unavailable)?;
    if visit.wants_json() {
        health.verticals.retain(|it| query.finds([it.vertical.as_str()]));
        return Ok(Json(health).into_response());
    }
    let found = health.verticals.iter().filter(|it| query.finds([it.vertical.as_str()]));
    let (busy, quiet): (Vec<_>, _) = found.partition(|vertical| vertical.totals.calls > 0);
    let busy = Paged::of(busy, VERTICALS_A_PAGE, query, "page");
    let body = Body { query, health: &health, lost: health.totals.lost, busy, quiet };
    visit.page(Tab::Health, "Health").of(query).script("live.js").render(&body)
}
