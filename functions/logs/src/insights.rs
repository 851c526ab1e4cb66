//! `/logs/insights`: what the model gets wrong, and how far conversations get.

use askama::Template;
use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use portico_protocol::Access;
use portico_proxy::View;
use portico_telemetry::Insights;
use portico_web::{PageError, Params, Tab, Visit, format, traffic::FunnelBars};
use serde::Deserialize;

use crate::Shared;

/// Of each ranking; the JSON has all of it.
const ROWS_SHOWN: usize = 12;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Choice {
    vertical: Option<String>,
}

#[derive(Template)]
#[template(path = "insights.html")]
struct Body<'a> {
    insights: Insights,
    verticals: Vec<&'a str>,
    chosen: Option<&'a str>,
}

pub(crate) async fn page(
    State(logs): Shared,
    visit: Visit,
    Params(choice): Params<Choice>,
) -> Result<Response, PageError> {
    let chosen = choice.vertical.as_deref();
    let access = match chosen {
        Some(vertical) => visit.require(vertical).map(|()| Access::Team(vec![vertical.into()]))?,
        None => visit.access().clone(),
    };
    let catalog = logs.ledger.catalog(&View::Published).await.map_err(PageError::unavailable)?;
    let insights = logs.calls.insights(&access, &catalog.unwrap_or_default()).await;
    let insights = insights.map_err(PageError::unavailable)?;
    if visit.wants_json() {
        return Ok(Json(insights).into_response());
    }
    let body = Body { insights, verticals: logs.verticals_of(&visit), chosen };
    visit.page(Tab::Insights, "Insights").render(&body)
}
