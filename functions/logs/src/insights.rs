//! `/logs/insights`: what the model gets wrong, and how far conversations get.

use askama::Template;
use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use portico_proxy::View;
use portico_telemetry::{
    CallQuery, Funnel, Insights, RefusedArgument, RepairedArgument, Retry, Switch,
};
use portico_web::{PageError, Paged, Query, Tab, Visit, format, traffic::FunnelBars};

use crate::{Shared, filter};

const ROWS_A_PAGE: usize = 12;
const CHOICES: [&str; 4] = ["vertical", "since", "until", "cursor"];
/// The page of each list.
const PAGES: [&str; 5] = ["refused", "repaired", "retries", "switches", "funnels"];
const PERIODS: [(&str, &str); 4] = [("1h", "Hour"), ("1d", "Day"), ("7d", "Week"), ("", "All")];

#[derive(Template)]
#[template(path = "insights.html")]
struct Body<'a> {
    query: &'a Query,
    problem: Option<&'a PageError>,
    verticals: Vec<&'a str>,
    insights: &'a Insights,
    refused: Paged<&'a RefusedArgument>,
    repaired: Paged<&'a RepairedArgument>,
    retries: Paged<&'a Retry>,
    switches: Paged<&'a Switch>,
    funnels: Paged<&'a Funnel>,
}

pub(crate) async fn page(State(logs): Shared, visit: Visit) -> Result<Response, PageError> {
    let query = &visit.query_of(&[&CHOICES[..], &PAGES].concat())?;
    let period = filter::read(&visit, query)?;
    let mut insights = Insights::default();
    if let Ok(period) = &period {
        let period = CallQuery { limit: Insights::MOST_CALLS, ..period.clone() };
        let catalog = logs.ledger.catalog(&View::Published).await;
        let catalog = catalog.map_err(PageError::unavailable)?.unwrap_or_default();
        let read = logs.calls.insights(visit.access(), &catalog, &period).await;
        insights = read.map_err(PageError::unavailable)?;
    }
    if visit.wants_json() {
        return Ok(Json(insights).into_response());
    }
    let body = Body {
        query,
        problem: period.as_ref().err(),
        verticals: logs.verticals_of(&visit),
        insights: &insights,
        refused: Paged::of(&insights.refused_arguments, ROWS_A_PAGE, query, "refused"),
        repaired: Paged::of(&insights.repaired_arguments, ROWS_A_PAGE, query, "repaired"),
        retries: Paged::of(&insights.retries, ROWS_A_PAGE, query, "retries"),
        switches: Paged::of(&insights.switches, ROWS_A_PAGE, query, "switches"),
        funnels: Paged::of(&insights.funnels, ROWS_A_PAGE, query, "funnels"),
    };
    visit.page(Tab::Insights, "Insights").of(query).failed(body.problem).render(&body)
}

impl Body<'_> {
    /// The address of the period that starts `since` and runs up to now.
    fn period(&self, since: &str) -> Query {
        Query::to(self.query.path())
            .with("vertical", self.query.get("vertical"))
            .with("since", since)
    }

    fn is_period(&self, since: &str) -> bool {
        self.query.get("since") == since && !self.query.has("until")
    }

    /// A list at `path` of a tool's calls among those that the figures count.
    fn calls(&self, path: &str, tool: &str) -> Query {
        let time = |time: Option<_>| time.map(|time: jiff::Timestamp| format!("{time:.3}"));
        let (since, until) = (time(self.insights.since), time(self.insights.until));
        let query = Query::to(path).with("tool", tool);
        query.with("since", since.unwrap_or_default()).with("until", until.unwrap_or_default())
    }
}
