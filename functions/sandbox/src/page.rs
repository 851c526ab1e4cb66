//! The page, and as JSON what it offers.

use std::sync::Arc;

use askama::Template;
use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use portico_web::{PageError, Tab, Visit};
use serde_json::{Value, json};

use crate::{Sandbox, endpoint::Endpoint};

#[derive(Template)]
#[template(path = "sandbox.html")]
struct Page<'a> {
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
    let mut page = Page { models: Vec::new(), problems: Vec::new() };
    for (name, model) in sandbox.models.offered() {
        match model {
            Ok(model) => page.models.push((name, format!("{name} · {}", model.id()))),
            Err(problem) => page.problems.push(problem.to_string()),
        }
    }
    visit.page(Tab::Sandbox, "Sandbox").script("sandbox.js").render(&page)
}

async fn verticals(endpoint: &Endpoint) -> Result<Vec<Value>, PageError> {
    let (verticals, tools) = tokio::try_join!(endpoint.verticals(), endpoint.tools(None))?;
    let describe = |(name, vertical): (&String, &Value)| {
        let own = vertical["tools"].as_array().into_iter().flatten();
        let own = own.filter_map(|own| tools.iter().find(|tool| own["name"] == tool.name()));
        let own = own.map(|tool| json!({"definition": tool, "widget": tool.widget_uris().first()}));
        json!({"name": name, "tools": own.collect::<Vec<_>>()})
    };
    Ok(verticals.iter().map(describe).collect())
}
