//! `/dashboard`: the catalog and its traffic on one page.

use std::collections::BTreeMap;

use askama::Template;
use axum::{
    Json,
    extract::State,
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use jiff::Timestamp;
use portico_access::requested_origin;
use portico_conformance::{Finding, Report, Severity};
use portico_ledger::VerticalStatus;
use portico_protocol::{Tool, VerticalId};
use portico_releases::CatalogVersion;
use portico_telemetry::{CallQuery, CallRecord, Figures, Funnel, Health, Light, Window};
use portico_web::{
    PageError, Prose, Tab, Visit, format,
    traffic::{CallRows, FunnelBars, LightSince},
};
use serde::Serialize;

use crate::{Dashboard, Shared, conformance::Subject, preview::Preview, scope::Scope, versioning};

const RECENT_CALLS: usize = 6;
const COLLISION_RULE: &str = "public_name_collision";

#[derive(Serialize, Template)]
#[serde(rename_all = "camelCase")]
#[template(path = "overview.html")]
struct Overview<'a> {
    catalog_version: CatalogVersion,
    refreshed_at: Option<Timestamp>,
    endpoint: String,
    verticals: Vec<Row<'a>>,
    conformance: &'a Report,
    /// The public names of tools to which their teams gave one and the same name.
    shared_names: BTreeMap<&'a str, Vec<&'a str>>,
    /// `None` while the calls cannot be read; the catalog is shown all the same.
    traffic: Option<&'a Traffic>,
    #[serde(skip)]
    preview: Option<Preview<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    status: &'a VerticalStatus,
    about: Option<&'a str>,
    light: Light,
    #[serde(skip)]
    health: Option<portico_telemetry::VerticalHealth>,
    #[serde(rename = "lastHour")]
    figures: Option<Figures>,
    #[serde(rename = "listedTools")]
    tools: Vec<&'a Tool>,
    resources: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Traffic {
    #[serde(skip)]
    health: Health,
    last_hour: Figures,
    recent_calls: Vec<CallRecord>,
    funnel: Funnel,
}

pub(crate) async fn page(
    State(dashboard): Shared,
    visit: Visit,
    headers: HeaderMap,
) -> Result<Response, PageError> {
    let scope = Scope::of(&dashboard, &visit, None).await?;
    let (status, traffic) =
        tokio::join!(versioning::status(&dashboard, &visit), traffic(&dashboard, &visit, &scope));
    let (status, traffic) = (status?, traffic.as_ref().ok());
    let mut previews = Preview::all(&dashboard, &scope.catalog).into_iter();
    let overview = Overview {
        catalog_version: status.catalog_version,
        refreshed_at: status.refreshed_at,
        endpoint: dashboard
            .endpoint
            .clone()
            .unwrap_or_else(|| requested_origin(&headers).unwrap_or_default() + "/mcp"),
        verticals: status.verticals.iter().map(|it| Row::of(it, &scope, traffic)).collect(),
        conformance: &scope.report(),
        shared_names: shared_names(&scope),
        traffic,
        preview: previews.find(|it| visit.access().covers(it.vertical) && it.output().is_some()),
    };
    if visit.wants_json() {
        return Ok(Json(overview).into_response());
    }
    visit.page(Tab::Overview, "Overview").script("preview.js").render(&overview)
}

async fn traffic(
    dashboard: &Dashboard,
    visit: &Visit,
    scope: &Scope,
) -> Result<Traffic, PageError> {
    let (reader, access) = (&dashboard.calls, visit.access());
    let newest = CallQuery { limit: RECENT_CALLS, ..CallQuery::default() };
    let sample = CallQuery { limit: CallQuery::MAX_LIMIT, ..CallQuery::default() };
    let (health, recent, insights) = tokio::try_join!(
        reader.health(access, Window::Hour, &scope.verticals),
        reader.calls(access, &newest),
        reader.insights(access, &scope.catalog, &sample),
    )
    .map_err(PageError::unavailable)?;
    let (recent_calls, funnel) = (recent.calls, insights.funnel);
    Ok(Traffic { last_hour: health.totals, health, recent_calls, funnel })
}

fn shared_names(scope: &Scope) -> BTreeMap<&str, Vec<&str>> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for tool in scope.verticals.iter().flat_map(|vertical| scope.listed_tools(vertical)) {
        names.entry(tool.source.as_str()).or_default().push(tool.definition.name());
    }
    names.retain(|_, public| public.len() > 1);
    names
}

impl<'a> Row<'a> {
    fn of(status: &'a VerticalStatus, scope: &'a Scope, traffic: Option<&Traffic>) -> Self {
        let vertical: &VerticalId = &status.vertical;
        let release = scope.release(vertical).map(|(_, release)| release);
        let mut healths = traffic.iter().flat_map(|traffic| &traffic.health.verticals);
        let health = healths.find(|health| health.vertical == *vertical);
        let listed = release.iter().flat_map(|release| &release.resources);
        let widgets = release.iter().flat_map(|release| &release.widgets);
        let mut resources: Vec<_> = (listed.filter_map(|it| it.definition["uri"].as_str()))
            .chain(widgets.map(|widget| widget.uri.as_str()))
            .collect();
        resources.sort_unstable();
        resources.dedup();
        Self {
            status,
            about: release.and_then(|release| release.about.as_deref()),
            light: health.map_or(Light::Idle, |health| health.condition.light),
            health: health.cloned(),
            figures: health.map(|health| health.totals),
            tools: scope.listed_tools(vertical).into_iter().map(|it| &it.definition).collect(),
            resources,
        }
    }
}

impl Overview<'_> {
    fn exposed(&self) -> usize {
        self.verticals.iter().map(|row| row.tools.len()).sum()
    }

    fn held(&self) -> usize {
        self.verticals.iter().map(|row| row.status.held.len()).sum()
    }

    /// Each withheld tool, with the errors that keep it back.
    fn withheld(&self) -> Vec<Subject<'_>> {
        let mut subjects = Subject::group(self.conformance);
        subjects.retain(|subject| subject.withheld);
        for subject in &mut subjects {
            subject.findings.retain(|finding| finding.severity == Severity::Error);
        }
        subjects
    }

    fn collisions(&self) -> Vec<&Finding> {
        self.conformance.findings.iter().filter(|it| it.rule == COLLISION_RULE).collect()
    }

    fn warnings_on(&self, tool: &Tool) -> usize {
        let findings = self.conformance.findings.iter();
        let own = findings.filter(|finding| finding.public_name.as_deref() == Some(tool.name()));
        own.filter(|finding| finding.severity == Severity::Warning).count()
    }
}
