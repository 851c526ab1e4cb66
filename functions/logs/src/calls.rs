//! `/logs`: the newest calls, the feed that keeps them current, and one call in full.

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    response::{Html, IntoResponse, Response},
};
use jiff::{SignedDuration, Timestamp};
use portico_protocol::CallStatus;
use portico_telemetry::{CallKey, CallPage, CallQuery, CallRecord, Window};
use portico_web::{
    PageError, Params, Tab, Visit, format,
    traffic::{CallRows, Dot},
};

use crate::{
    Shared,
    filter::{Filter, FilterForm},
};

/// A call is filed under its start and stored at its end, so each poll looks back this far.
const LONGEST_CALL: SignedDuration = SignedDuration::from_secs(35);

#[derive(Template)]
#[template(path = "calls.html")]
struct List<'a> {
    form: FilterForm<'a>,
    page: CallPage,
    limit: usize,
    /// Only the first page of a list that runs up to now is live.
    feed: Option<String>,
    lost: u64,
}

pub(crate) async fn list(
    State(logs): Shared,
    visit: Visit,
    Params(filter): Params<Filter>,
) -> Result<Response, PageError> {
    let query = filter.query(&visit)?;
    let is_live = query.cursor.is_none() && query.until.is_none();
    let feed = is_live.then(|| next_poll(&filter, &query));
    let page = logs.calls.calls(visit.access(), &query).await.map_err(PageError::unavailable)?;
    if visit.wants_json() {
        return Ok(Json(page).into_response());
    }
    let health = logs.calls.health(visit.access(), Window::Hour, &[]).await;
    let lost = health.map_err(PageError::unavailable)?.totals.lost;
    let form = FilterForm { path: "/logs", filter: &filter, verticals: logs.verticals_of(&visit) };
    let body = List { form, page, limit: query.limit, feed, lost };
    visit.page(Tab::Calls, "Calls").script("feed.js").render(&body)
}

#[derive(Template)]
#[template(path = "feed.html")]
struct Feed {
    page: CallPage,
    next_poll: String,
}

/// The rows that feed.js merges into the list, and where it asks next.
pub(crate) async fn feed(
    State(logs): Shared,
    visit: Visit,
    Params(filter): Params<Filter>,
) -> Result<Html<String>, PageError> {
    let query = filter.query(&visit)?;
    let next_poll = next_poll(&filter, &query);
    let page = logs.calls.calls(visit.access(), &query).await.map_err(PageError::unavailable)?;
    Ok(Html(Feed { page, next_poll }.render()?))
}

fn next_poll(filter: &Filter, query: &CallQuery) -> String {
    let recently = Timestamp::now() - LONGEST_CALL;
    let since = query.since.map_or(recently, |since| since.max(recently));
    filter.link("/logs/feed", "since", &format!("{since:.3}"))
}

#[derive(Template)]
#[template(path = "call.html")]
struct Detail {
    call: CallRecord,
}

impl Detail {
    fn code(&self) -> Option<String> {
        serde_json::json!(self.call.code).as_str().map(String::from)
    }

    fn arguments(&self) -> String {
        format!("{:#}", self.call.arguments)
    }
}

pub(crate) async fn detail(
    State(logs): Shared,
    visit: Visit,
    Path(key): Path<String>,
) -> Result<Response, PageError> {
    let missing = || PageError::not_found("There is no such call. Its record may have expired.");
    let key: CallKey = key.parse().map_err(|_| missing())?;
    let (since, until) = (Some(key.time()), Some(key.time()));
    let query = CallQuery { since, until, limit: CallQuery::MAX_LIMIT, ..CallQuery::default() };
    let page = logs.calls.calls(visit.access(), &query).await.map_err(PageError::unavailable)?;
    let call = page.calls.into_iter().find(|call| call.key == key).ok_or_else(missing)?;
    if visit.wants_json() {
        return Ok(Json(call).into_response());
    }
    visit.page(Tab::Calls, "Call").render(&Detail { call })
}
