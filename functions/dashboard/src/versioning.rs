//! `/versioning`: what is published, what is held, and how it came to be.

use std::collections::BTreeMap;

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    response::{IntoResponse, Response},
};
use portico_ledger::{AuditEntry, HeldChange, Publish, Status, ToolState, VerticalStatus};
use portico_releases::{GitState, Manifest};
use portico_telemetry::PreviousUse;
use portico_web::{PageError, Prose, Tab, Visit, format};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Dashboard, Shared, scope::Scope};

/// Of the newest changes to any vertical, a team sees its own.
const CHANGES_READ: usize = 40;

#[derive(Serialize, Template)]
#[serde(rename_all = "camelCase")]
#[template(path = "versioning.html")]
struct Versioning {
    #[serde(flatten)]
    status: Status,
    audit: Vec<AuditEntry>,
    /// For each tool that accepts calls in earlier shapes; empty while calls cannot be read.
    previous_use: BTreeMap<String, PreviousUse>,
    git: Option<Manifest>,
}

impl Versioning {
    /// Completes a sentence that starts with the tool's name.
    fn state_of(&self, tool: &ToolState) -> String {
        match self.previous_use.get(tool.name.as_str()) {
            _ if tool.retired => "is retired".into(),
            _ if tool.suspended.is_some() => "is suspended".into(),
            None => "still takes calls in an earlier shape".into(),
            Some(used) => {
                format!(
                    "had {} in an earlier shape in the last day, {} in the last week",
                    format::counted(used.last_day, "call"),
                    format::count(used.last_week)
                )
            }
        }
    }

    fn held(&self) -> Vec<(&VerticalStatus, &HeldChange)> {
        let verticals = self.status.verticals.iter();
        verticals.flat_map(|status| status.held.iter().map(move |held| (status, held))).collect()
    }
}

pub(crate) async fn page(State(dashboard): Shared, visit: Visit) -> Result<Response, PageError> {
    let (status, audit) =
        tokio::join!(status(&dashboard, &visit), dashboard.ledger.audit(None, CHANGES_READ));
    let mut audit = audit.map_err(PageError::unavailable)?;
    audit.retain(|entry| entry.is_shown_to(visit.access()));
    let mut git = dashboard.manifest.clone();
    if let Some(manifest) = &mut git {
        manifest
            .components
            .retain(|name, _| name == Manifest::PROXY || visit.access().covers(name));
    }
    let status = status?;
    let previous_use = previous_use(&dashboard, &visit, &status).await;
    let body = Versioning { status, audit, previous_use, git };
    if visit.wants_json() {
        return Ok(Json(body).into_response());
    }
    visit.page(Tab::Versioning, "Versioning").render(&body)
}

async fn previous_use(
    dashboard: &Dashboard,
    visit: &Visit,
    status: &Status,
) -> BTreeMap<String, PreviousUse> {
    let tools = status.verticals.iter().flat_map(|vertical| &vertical.tools);
    let adapted: Vec<_> = tools.filter(|tool| !tool.previous.is_empty()).collect();
    if !adapted.is_empty()
        && let Ok(counted) = dashboard.calls.previous_use(visit.access()).await
    {
        let used = |name: &str| (name.into(), counted.get(name).copied().unwrap_or_default());
        return adapted.iter().map(|tool| used(&tool.name)).collect();
    }
    BTreeMap::new()
}

/// One vertical's published release. With `tools` at its top, it also reads as a saved list.
pub(crate) async fn release(
    State(dashboard): Shared,
    visit: Visit,
    Path(name): Path<String>,
) -> Result<Json<Value>, PageError> {
    let scope = Scope::of(&dashboard, &visit, Some(&name)).await?;
    let published = scope.verticals.iter().find_map(|vertical| scope.release(vertical));
    let (id, release) =
        published.ok_or_else(|| PageError::not_found(format!("{name} has no release yet.")))?;
    let listed = scope.listed_tools(&release.vertical);
    let tools: Vec<_> = listed.iter().map(|tool| &tool.definition).collect();
    Ok(Json(json!({"releaseId": id, "tools": tools, "release": release})))
}

pub(crate) async fn status(dashboard: &Dashboard, visit: &Visit) -> Result<Status, PageError> {
    let mut status = dashboard.ledger.status().await.map_err(PageError::unavailable)?;
    status.verticals.retain(|status| visit.access().covers(&status.vertical));
    Ok(status)
}

/// What is out of the ordinary about a vertical, worst first, each with the class that colours it.
pub(crate) fn marks(status: &VerticalStatus) -> Vec<(String, &'static str)> {
    let held = format!("{} held", format::counted(status.held.len(), "change"));
    let marks = [
        (status.down.is_some(), "unreachable", "bad"),
        (status.suspended.is_some(), "suspended", "bad"),
        (status.left_config && !status.retired, "not in the config", "bad"),
        (!status.held.is_empty(), &held, "warn"),
        (status.pinned, "rolled back", "warn"),
        (status.retired, "retired", ""),
        (status.release.is_none(), "no release", ""),
    ];
    marks.into_iter().filter(|mark| mark.0).map(|(_, text, tone)| (text.into(), tone)).collect()
}
