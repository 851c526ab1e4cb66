//! `/dashboard/verticals/<v>`: all that a team wants to know of its vertical.

use std::collections::BTreeMap;

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use portico_conformance::{Finding, Report};
use portico_ledger::{HistoryEntry, Remedy, ToolState, VerticalStatus};
use portico_protocol::Access;
use portico_releases::Difference;
use portico_telemetry::{Health, PreviousUse};
use portico_web::{
    PageError, Paged, Prose, Query, Tab, Visit, format,
    traffic::{HealthCard, Outages},
};
use serde_json::json;

use crate::{
    Shared,
    parts::{Commands, Findings, Held, Marks, Subject, Tools, TrailCard, cut, previous_use},
    scope::Scope,
};

const ROWS_A_PAGE: usize = 10;
const FINDINGS_A_PAGE: usize = 15;

/// The head of the page, which keeps itself current.
#[derive(Template)]
#[template(path = "vertical/now.html")]
struct Now<'a> {
    status: &'a VerticalStatus,
    about: Option<&'a str>,
    health: Option<&'a Health>,
    query: &'a Query,
    commands: Commands<'a>,
}

impl Now<'_> {
    fn remedies(&self) -> Vec<Remedy> {
        self.status.remedies()
    }
}

#[derive(Template)]
#[template(path = "vertical/page.html")]
struct Body<'a> {
    now: Now<'a>,
    status: &'a VerticalStatus,
    query: &'a Query,
    commands: Commands<'a>,
    held: Held<'a>,
    switched: Paged<&'a ToolState>,
    previous_use: BTreeMap<String, PreviousUse>,
    findings: Findings<'a>,
    tools: Tools<'a>,
    staged: Paged<&'a Difference>,
    staging_findings: Findings<'a>,
    releases: Paged<&'a HistoryEntry>,
    trail: TrailCard<'a>,
    resources: Paged<&'a str>,
}

pub(crate) async fn page(
    State(dashboard): Shared,
    visit: Visit,
    headers: HeaderMap,
    Path(name): Path<String>,
) -> Result<Response, PageError> {
    let query = visit.query();
    let mut scope = Scope::of(&dashboard, &visit).await?.narrowed(&visit, &name)?;
    let id = scope.status.verticals[0].vertical.clone();
    let health = scope.health(&dashboard, &Access::Team(vec![id.clone()])).await;
    let (status, served) = (&scope.status.verticals[0], scope.served(&id));
    let flags = dashboard.flags(&visit, &headers);
    let commands = Commands { flags: &flags };
    let about = served.and_then(|it| it.contract.about.as_deref());
    let now = Now { status, about, health: health.as_ref(), query, commands };
    let page = visit.page(Tab::Overview, &id).script("live.js");
    if visit.is_poll() {
        return page.render(&now);
    }

    let trail = TrailCard::read(&dashboard, visit.access(), Some(&id), query, ROWS_A_PAGE).await?;
    let previous_use = previous_use(&dashboard, &scope.status).await;
    let records = scope.records(&dashboard).await?;
    if visit.wants_json() {
        let tools: Vec<_> =
            served.iter().flat_map(|it| it.tools()).map(|it| &it.definition).collect();
        let body = json!({
            "status": status,
            "health": health.as_ref().and_then(|health| health.verticals.first()),
            "tools": tools,
            "findings": records,
            "previousUse": previous_use,
            "audit": trail.entries,
            "auditNext": trail.next,
        });
        return Ok(Json(body).into_response());
    }

    let (subjects, no_report) = (Subject::all(&scope), Report::default());
    let staging = status.staging.as_ref();
    let staging_subjects = Subject::of(staging.map_or(&no_report, |it| &it.report), &scope);
    let list = Query::to("/conformance").with("vertical", &id);
    let is_found = |finding: &Finding| Findings::is_found(query, finding);
    let findings = |subjects, records, name| {
        Findings::new(
            subjects,
            records,
            is_found,
            (query, name, FINDINGS_A_PAGE),
            list.clone(),
            commands,
        )
    };
    let staged = staging.iter().flat_map(|it| &it.changes).filter(|it| query.finds([&*it.name]));
    let switched = status.tools.iter().filter(|it| query.finds([&*it.name]));
    let resources = served.map(crate::overview::resources).unwrap_or_default();
    let resources = resources.into_iter().filter(|uri| query.finds([*uri]));
    let held = Held::new(&dashboard, &scope, query, commands).await?;
    page.render(&Body {
        now,
        status,
        query,
        commands,
        held,
        switched: Paged::of(switched, ROWS_A_PAGE, query, "switched"),
        previous_use,
        findings: findings(&subjects, &records, "findings"),
        tools: Tools::new(&scope, query),
        staged: Paged::of(staged, ROWS_A_PAGE, query, "staging"),
        staging_findings: findings(&staging_subjects, &[], "staging-findings"),
        releases: Paged::of(&status.history, ROWS_A_PAGE, query, "releases"),
        trail,
        resources: Paged::of(resources, ROWS_A_PAGE, query, "resources"),
    })
}

impl Body<'_> {
    fn is_current(&self, entry: &HistoryEntry) -> bool {
        self.status.current().is_some_and(|current| std::ptr::eq(current, entry))
    }

    /// The command that goes back one release, if there is one to go back to.
    fn rollback(&self) -> Option<String> {
        let earlier = self.status.history.iter().filter(|it| !it.rolled_back).nth(1)?;
        let command = format!("portico rollback {} --to {}", self.status.vertical, earlier.release);
        Some(self.commands.line(&command))
    }
}
