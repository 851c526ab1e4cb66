//! `/dashboard`: a short summary, which leads to each vertical's page.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use askama::Template;
use axum::{
    Json,
    extract::State,
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use portico_conformance::{Finding, Report, Severity};
use portico_ledger::{Status, VerticalStatus};
use portico_protocol::Tool;
use portico_releases::ServedVertical;
use portico_telemetry::{CallQuery, CallRecord, Health, Insights, Light, VerticalHealth};
use portico_web::{
    PageError, Paged, Prose, Query, Tab, Visit, format,
    traffic::{CallRows, FunnelBars, LightSince, Outages},
};
use serde_json::{Value, json};

use crate::{
    Dashboard, Shared,
    parts::{Marks, Subject, Tools, cut},
    preview::Preview,
    scope::Scope,
};

const VERTICALS_A_PAGE: usize = 20;
const RECENT_CALLS: usize = 6;
/// Of each list that another page has in full.
const EXCERPT: usize = 4;
const COLLISION_RULE: &str = "public_name_collision";

/// The head of the page, which keeps itself current.
#[derive(Template)]
#[template(path = "overview/now.html")]
struct Now<'a> {
    status: &'a Status,
    endpoint: &'a str,
    health: Option<&'a Health>,
    query: &'a Query,
    rows: Paged<Row<'a>>,
}

struct Row<'a> {
    status: &'a VerticalStatus,
    served: Option<&'a ServedVertical>,
    health: Option<&'a VerticalHealth>,
}

#[derive(Template)]
#[template(path = "overview/page.html")]
struct Body<'a> {
    now: Now<'a>,
    traffic: Option<Traffic>,
    /// What has errors, whether it is withheld or its published definition is kept.
    faulty: Vec<&'a Subject<'a>>,
    collisions: Vec<&'a Finding>,
    shared_names: BTreeMap<&'a str, Vec<&'a str>>,
    tools: Tools<'a>,
    resources: Vec<&'a str>,
    preview: Option<Preview<'a>>,
}

struct Traffic {
    recent_calls: Vec<CallRecord>,
    insights: Insights,
}

pub(crate) async fn page(
    State(dashboard): Shared,
    visit: Visit,
    headers: HeaderMap,
) -> Result<Response, PageError> {
    let query = visit.query();
    let mut scope = Scope::of(&dashboard, &visit).await?;
    let health = scope.health(&dashboard, visit.access()).await;
    let (scope, health) = (&scope, health.as_ref());
    let endpoint = &format!("{}/mcp", dashboard.origin(&headers));
    let mut rows = Row::all(scope, health);
    let traffic = match health.filter(|_| !visit.is_poll()) {
        Some(_) => Traffic::read(&dashboard, &visit, scope).await.ok(),
        None => None,
    };
    if visit.wants_json() {
        let traffic = health.zip(traffic).map(|(health, Traffic { recent_calls, insights })| {
            json!({"lastHour": health.totals, "recentCalls": recent_calls, "funnel": insights.funnel})
        });
        let body = json!({
            "catalogVersion": scope.status.catalog_version,
            "refreshedAt": scope.status.refreshed_at,
            "freeze": scope.status.freeze,
            "endpoint": endpoint,
            "verticals": rows.iter().map(Row::to_json).collect::<Vec<_>>(),
            "conformance": Report::merge(scope.reports()),
            "sharedNames": shared_names(scope),
            "traffic": traffic,
        });
        return Ok(Json(body).into_response());
    }

    rows.retain(|row| row.is_found(query));
    rows.sort_by_key(|row| Reverse(row.urgency()));
    let rows = Paged::of(rows, VERTICALS_A_PAGE, query, "verticals");
    let now = Now { status: &scope.status, endpoint, health, query, rows };
    let page = visit.page(Tab::Overview, "Overview").script("preview.js").script("live.js");
    if visit.is_poll() {
        return page.render(&now);
    }
    let subjects = Subject::all(scope);
    let findings = scope.reports().flat_map(|report| &report.findings);
    page.render(&Body {
        now,
        traffic,
        faulty: subjects.iter().filter(|it| it.is_withheld() || it.is_kept()).collect(),
        collisions: findings.filter(|finding| finding.rule == COLLISION_RULE).collect(),
        shared_names: shared_names(scope),
        tools: Tools::new(scope, query),
        resources: scope.all_served().flat_map(resources).collect(),
        preview: Preview::all(&dashboard, scope).into_iter().find(|it| it.output().is_some()),
    })
}

impl Traffic {
    async fn read(dashboard: &Dashboard, visit: &Visit, scope: &Scope) -> Result<Self, PageError> {
        let newest = |limit| CallQuery { limit, ..CallQuery::default() };
        let (few, many) = (newest(RECENT_CALLS), newest(CallQuery::MAX_LIMIT));
        let (recent, insights) = tokio::try_join!(
            dashboard.calls.calls(visit.access(), &few),
            dashboard.calls.insights(visit.access(), &scope.catalog, &many),
        )
        .map_err(PageError::unavailable)?;
        Ok(Self { recent_calls: recent.calls, insights })
    }
}

/// The public names of tools to which their teams gave one and the same name.
fn shared_names(scope: &Scope) -> BTreeMap<&str, Vec<&str>> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for tool in scope.all_served().flat_map(ServedVertical::tools) {
        names.entry(tool.source.as_str()).or_default().push(tool.name());
    }
    names.retain(|_, public| public.len() > 1);
    names
}

pub(crate) fn resources(served: &ServedVertical) -> Vec<&str> {
    let listed = served.resources().filter_map(|it| it.definition["uri"].as_str());
    let mut uris: Vec<_> =
        listed.chain(Preview::widgets(served).map(|it| it.uri.as_str())).collect();
    uris.sort_unstable();
    uris.dedup();
    uris
}

impl<'a> Row<'a> {
    fn all(scope: &'a Scope, health: Option<&'a Health>) -> Vec<Self> {
        let healths: HashMap<_, _> =
            health.iter().flat_map(|it| &it.verticals).map(|it| (&it.vertical, it)).collect();
        let row = |status: &'a VerticalStatus| Self {
            status,
            served: scope.served(&status.vertical),
            health: healths.get(&status.vertical).copied(),
        };
        scope.status.verticals.iter().map(row).collect()
    }

    fn about(&self) -> Option<&str> {
        self.served?.contract.about.as_deref()
    }

    fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.served.into_iter().flat_map(ServedVertical::tools).map(|tool| &tool.definition)
    }

    fn light(&self) -> Light {
        self.health.map(|health| health.condition.light).unwrap_or_default()
    }

    fn is_found(&self, query: &Query) -> bool {
        query.finds([&*self.status.vertical, self.about().unwrap_or_default()])
            || self.tools().any(|tool| query.finds([tool.name(), tool.description().unwrap_or("")]))
    }

    /// Verticals that need nobody stay in the catalog's order.
    fn urgency(&self) -> impl Ord + use<> {
        let VerticalStatus { down, suspended, held, retired, .. } = self.status;
        (
            !retired,
            self.light() == Light::Red,
            down.is_some(),
            self.light() == Light::Yellow,
            suspended.is_some(),
            !held.is_empty(),
        )
    }

    fn to_json(&self) -> Value {
        let mut row = json!(self.status);
        row["about"] = json!(self.about());
        row["light"] = json!(self.light());
        row["lastHour"] = json!(self.health.map(|health| health.totals));
        row["listedTools"] = json!(self.tools().collect::<Vec<_>>());
        row["resources"] = json!(self.served.map(resources).unwrap_or_default());
        row
    }
}

impl Now<'_> {
    /// How many held changes wait for their team, and how many for anyone who may publish.
    fn held(&self) -> (usize, usize) {
        let held = || self.status.verticals.iter().flat_map(|vertical| &vertical.held);
        let for_teams = held().filter(|change| change.is_for_the_team()).count();
        (for_teams, held().count() - for_teams)
    }
}
