//! The form and the paging of the lists of calls and conversations.

use askama::Template;
use portico_telemetry::{CallKey, CallQuery, parse_query};
use portico_web::{PageError, Query, Visit};

/// Those that pick calls out, and then those that only page through them.
const FILTERS: [&str; 8] =
    ["vertical", "tool", "status", "conversation", "id", "field", "since", "until"];
const PAGING: [&str; 3] = ["limit", "cursor", "after"];

pub(crate) fn parameters(visit: &Visit) -> Result<Query, PageError> {
    visit.query_of(&[&FILTERS[..], &PAGING].concat())
}

/// The outer error is final. The inner one is a wrong value, which a page shows below its form.
pub(crate) fn read(
    visit: &Visit,
    query: &Query,
) -> Result<Result<CallQuery, PageError>, PageError> {
    if query.has("vertical") {
        visit.require(query.get("vertical"))?;
    }
    match parse_query(query.pairs()).map_err(|error| PageError::bad_request(format!("{error}."))) {
        Err(error) if visit.wants_json() => Err(error),
        read => Ok(read),
    }
}

#[derive(Template)]
#[template(path = "filter.html")]
pub(crate) struct FilterForm<'a> {
    pub(crate) query: &'a Query,
    pub(crate) verticals: Vec<&'a str>,
}

impl FilterForm<'_> {
    pub(crate) fn narrows(&self) -> bool {
        FILTERS.iter().any(|name| self.query.has(name))
    }
}

#[derive(Template)]
#[template(path = "paging.html")]
pub(crate) struct Paging {
    newest: Option<Query>,
    newer: Option<Query>,
    /// Rendered even when there is nothing older, for the live list to fill in.
    older: Query,
    has_older: bool,
}

impl Paging {
    /// `top` is the newest call that is shown.
    pub(crate) fn new(
        query: &Query,
        top: Option<CallKey>,
        previous: Option<CallKey>,
        next: Option<CallKey>,
    ) -> Self {
        let first = query.with("cursor", "").with("after", "");
        // Whoever found a call by its time may want to see what came next.
        let open_ended = first.with("until", "");
        let past_until =
            top.filter(|_| query.has("until")).map(|key| open_ended.with("after", key));
        let is_paged = ["cursor", "after", "until"].iter().any(|name| query.has(name));
        Self {
            newer: previous.map(|key| first.with("after", key)).or(past_until),
            newest: is_paged.then_some(open_ended),
            older: first.with("cursor", next.map(|key| key.to_string()).unwrap_or_default()),
            has_older: next.is_some(),
        }
    }
}
