//! `/logs`: the newest calls, the feed that keeps them current, and one call in full.

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    response::{Html, IntoResponse, Response},
};
use jiff::Timestamp;
use portico_protocol::CallStatus;
use portico_telemetry::{CallKey, CallPage, CallQuery, CallRecord};
use portico_web::{
    PageError, Query, Tab, Visit, format,
    traffic::{CallRows, Dot},
};

use crate::{
    Logs, Shared,
    filter::{self, FilterForm, Paging},
};

#[derive(Template)]
#[template(path = "calls.html")]
struct List<'a> {
    form: FilterForm<'a>,
    problem: Option<&'a PageError>,
    page: CallPage,
    paging: Paging,
    /// Where to ask for new calls, and how many to keep.
    feed: Option<(Query, usize)>,
    lost: u64,
}

pub(crate) async fn list(State(logs): Shared, visit: Visit) -> Result<Response, PageError> {
    let query = &filter::parameters(&visit)?;
    let wanted = filter::read(&visit, query)?;
    let (mut page, mut feed) = (CallPage::default(), None);
    if let Ok(wanted) = &wanted {
        let is_live = wanted.cursor.is_none() && wanted.after.is_none() && wanted.until.is_none();
        feed = is_live.then(|| (next_poll(&logs, query, wanted), wanted.limit));
        page = logs.calls.calls(visit.access(), wanted).await.map_err(PageError::unavailable)?;
    }
    if visit.wants_json() {
        return Ok(Json(page).into_response());
    }
    let body = List {
        form: FilterForm { query, verticals: logs.verticals_of(&visit) },
        problem: wanted.as_ref().err(),
        paging: Paging::new(query, page.calls.first().map(|it| it.key), page.previous, page.next),
        page,
        feed,
        lost: logs.calls.lost(visit.access()).await.map_err(PageError::unavailable)?,
    };
    visit.page(Tab::Calls, "Calls").of(query).failed(body.problem).script("feed.js").render(&body)
}

#[derive(Template)]
#[template(path = "feed.html")]
struct Feed {
    page: CallPage,
    next_poll: Query,
}

/// The rows that feed.js merges into the list, and where it asks next.
pub(crate) async fn feed(State(logs): Shared, visit: Visit) -> Result<Html<String>, PageError> {
    let query = &filter::parameters(&visit)?;
    let wanted = filter::read(&visit, query)??;
    let next_poll = next_poll(&logs, query, &wanted);
    let page = logs.calls.calls(visit.access(), &wanted).await.map_err(PageError::unavailable)?;
    Ok(Html(Feed { page, next_poll }.render()?))
}

/// A call is filed under its start and stored at its end, so each poll looks back.
fn next_poll(logs: &Logs, query: &Query, wanted: &CallQuery) -> Query {
    let recently = Timestamp::now().checked_sub(logs.longest_call).unwrap_or_default();
    let since = wanted.since.map_or(recently, |since| since.max(recently));
    query.at("/logs/feed").with("since", format_args!("{since:.3}"))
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
