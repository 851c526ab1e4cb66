//! The page, and as JSON what it offers.

use std::{collections::HashMap, sync::Arc};

use askama::Template;
use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use portico_protocol::Tool;
use portico_web::{PageError, Params, Tab, Visit};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Sandbox,
    endpoint::{Endpoint, Listing},
};

#[derive(Template)]
#[template(path = "sandbox.html")]
struct Page<'a> {
    /// Names alone: the page asks for a definition when its tool is chosen.
    listing: Result<Listing, PageError>,
    /// The name to send, and the label to show.
    models: Vec<(&'a str, String)>,
    problems: Vec<String>,
}

pub(crate) async fn show(
    State(sandbox): State<Arc<Sandbox>>,
    visit: Visit,
    endpoint: Endpoint,
) -> Result<Response, PageError> {
    if visit.wants_json() {
        return Ok(Json(json!({"verticals": verticals(&endpoint).await?})).into_response());
    }
    let listing = endpoint.listing().await;
    let mut page = Page { listing, models: Vec::new(), problems: Vec::new() };
    for (name, model) in sandbox.models.offered() {
        match model {
            Ok(model) => page.models.push((name, format!("{name} · {}", model.id()))),
            Err(problem) => page.problems.push(problem.to_string()),
        }
    }
    visit.page(Tab::Sandbox, "Sandbox").script("sandbox.js").render(&page)
}

async fn verticals(endpoint: &Endpoint) -> Result<Vec<Value>, PageError> {
    let (listing, tools) = tokio::try_join!(endpoint.listing(), endpoint.tools(None))?;
    let tools: HashMap<_, _> = tools.iter().map(|tool| (tool.name(), tool)).collect();
    let vertical = |(name, own): &(String, Vec<String>)| {
        let own = own.iter().filter_map(|own| tools.get(own.as_str()));
        json!({"name": name, "tools": own.map(|tool| describe(name, tool)).collect::<Vec<_>>()})
    };
    Ok(listing.iter().map(vertical).collect())
}

#[derive(Deserialize)]
pub(crate) struct Chosen {
    vertical: String,
    name: String,
}

pub(crate) async fn tool(
    endpoint: Endpoint,
    Params(Chosen { vertical, name }): Params<Chosen>,
) -> Result<Json<Value>, PageError> {
    Ok(Json(describe(&vertical, &endpoint.tool(&vertical, &name).await?)))
}

/// What the page needs to make a tool's form and to show its widget.
pub(crate) fn describe(vertical: &str, tool: &Tool) -> Value {
    json!({"vertical": vertical, "definition": tool, "widget": tool.widget_uris().first()})
}
