//! `/versioning`: what is published, what is held, and how it came to be.

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use portico_ledger::{Remedy, Status, VerticalStatus};
use portico_releases::{Component, GitState, Manifest};
use portico_web::{PageError, Paged, Query, Tab, Visit, format};
use serde_json::{Value, json};

use crate::{
    Shared,
    parts::{Commands, Held, Marks, TrailCard, cut, previous_use},
    scope::Scope,
};

const ROWS_A_PAGE: usize = 20;
const AUDIT_IN_JSON: usize = 40;

#[derive(Template)]
#[template(path = "versioning.html")]
struct Body<'a> {
    status: &'a Status,
    query: &'a Query,
    verticals: Vec<&'a str>,
    commands: Commands<'a>,
    remedies: Paged<(&'a VerticalStatus, Remedy)>,
    held: Held<'a>,
    releases: Paged<&'a VerticalStatus>,
    trail: TrailCard<'a>,
    git: Option<&'a Manifest>,
    components: Paged<(&'a String, &'a Component)>,
}

pub(crate) async fn page(
    State(dashboard): Shared,
    visit: Visit,
    headers: HeaderMap,
) -> Result<Response, PageError> {
    let query = visit.query();
    let scope = Scope::of(&dashboard, &visit).await?;
    let verticals: Vec<String> = scope.names().into_iter().map(String::from).collect();
    let mut scope = scope.narrowed(&visit, query.get("vertical"))?;
    scope.health(&dashboard, visit.access()).await;
    let status = &scope.status;
    let is_shown = |name: &str| match query.has("vertical") {
        true => status.vertical(name).is_some(),
        false => visit.access().covers(name),
    };
    let limit = if visit.wants_json() { AUDIT_IN_JSON } else { ROWS_A_PAGE };
    let only = status.verticals.first().filter(|_| query.has("vertical")).map(|it| &it.vertical);
    let trail = TrailCard::read(&dashboard, visit.access(), only, query, limit).await?;
    let mut git = dashboard.manifest.clone();
    if let Some(manifest) = &mut git {
        manifest.components.retain(|name, _| name == Manifest::PROXY || is_shown(name));
    }
    if visit.wants_json() {
        let previous_use = previous_use(&dashboard, status).await;
        let mut body = json!(status);
        body["audit"] = json!(trail.entries);
        body["auditNext"] = json!(trail.next);
        body["previousUse"] = json!(previous_use);
        body["git"] = json!(git);
        return Ok(Json(body).into_response());
    }

    let flags = dashboard.flags(&visit, &headers);
    let commands = Commands { flags: &flags };
    let held = Held::new(&dashboard, &scope, query, commands).await?;
    let found = status.verticals.iter().filter(|it| query.finds([&*it.vertical]));
    let remedies = found.clone().flat_map(|it| it.remedies().into_iter().map(move |one| (it, one)));
    let components = git.iter().flat_map(|it| &it.components).filter(|it| query.finds([&**it.0]));
    let body = Body {
        status,
        query,
        verticals: verticals.iter().map(String::as_str).collect(),
        commands,
        remedies: Paged::of(remedies, ROWS_A_PAGE / 4, query, "switched"),
        held,
        releases: Paged::of(found, ROWS_A_PAGE, query, "releases"),
        trail,
        git: git.as_ref(),
        components: Paged::of(components, ROWS_A_PAGE, query, "git"),
    };
    visit.page(Tab::Versioning, "Versioning").render(&body)
}

/// One vertical's published release. With `tools` at its top, it also reads as a saved list.
pub(crate) async fn release(
    State(dashboard): Shared,
    visit: Visit,
    Path(name): Path<String>,
) -> Result<Json<Value>, PageError> {
    let scope = Scope::of(&dashboard, &visit).await?.narrowed(&visit, &name)?;
    let served = scope.all_served().next();
    let served =
        served.ok_or_else(|| PageError::not_found(format!("{name} has no release yet.")))?;
    let tools: Vec<_> = served.tools().map(|tool| &tool.definition).collect();
    Ok(Json(json!({"releaseId": served.release, "tools": tools, "release": *served.contract})))
}
