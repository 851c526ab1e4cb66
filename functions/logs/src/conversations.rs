//! `/logs/conversations`: calls grouped by the conversation that the host named.

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    response::{IntoResponse, Response},
};
use portico_telemetry::{CallRecord, Conversation, ConversationPage};
use portico_web::{PageError, Paged, Prose, Tab, Visit, format, traffic::Dot};

use crate::{
    Shared,
    filter::{self, FilterForm, Paging},
};

/// In the list, a timeline shows only a conversation's last calls.
const CALLS_LISTED: usize = 8;
const CALLS_A_PAGE: usize = 100;

#[derive(Template)]
#[template(path = "conversations.html")]
struct List<'a> {
    form: FilterForm<'a>,
    problem: Option<&'a PageError>,
    page: ConversationPage,
    paging: Paging,
}

pub(crate) async fn list(State(logs): Shared, visit: Visit) -> Result<Response, PageError> {
    let query = &filter::parameters(&visit)?;
    let wanted = filter::read(&visit, query)?;
    let mut page = ConversationPage::default();
    if let Ok(wanted) = &wanted {
        let read = logs.calls.conversations(visit.access(), wanted).await;
        page = read.map_err(PageError::unavailable)?;
    }
    if visit.wants_json() {
        return Ok(Json(page).into_response());
    }
    let body = List {
        form: FilterForm { query, verticals: logs.verticals_of(&visit) },
        problem: wanted.as_ref().err(),
        paging: Paging::new(query, None, page.previous, page.next),
        page,
    };
    visit.page(Tab::Conversations, "Conversations").of(query).failed(body.problem).render(&body)
}

#[derive(Template)]
#[template(path = "conversation.html")]
struct Detail<'a> {
    conversation: &'a Conversation,
    calls: Paged<&'a CallRecord>,
}

pub(crate) async fn detail(
    State(logs): Shared,
    visit: Visit,
    Path(id): Path<String>,
) -> Result<Response, PageError> {
    let mut found = logs.calls.conversation(visit.access(), &id).await;
    if let (Ok(None), Some(id)) = (&found, id.strip_suffix('/')) {
        found = logs.calls.conversation(visit.access(), id).await;
    }
    let conversation = found.map_err(PageError::unavailable)?.ok_or_else(|| {
        PageError::not_found("No call of this conversation is stored. They may have expired.")
    })?;
    if visit.wants_json() {
        return Ok(Json(conversation).into_response());
    }
    let calls = Paged::of(&conversation.calls, CALLS_A_PAGE, visit.query(), "page");
    visit
        .page(Tab::Conversations, "Conversation")
        .render(&Detail { conversation: &conversation, calls })
}

#[derive(Template)]
#[template(path = "timeline.html")]
struct Timeline<'a> {
    conversation: &'a Conversation,
    /// Oldest first.
    calls: Vec<&'a CallRecord>,
    in_full: bool,
}

impl<'a> Timeline<'a> {
    fn in_full(conversation: &'a Conversation, calls: &[&'a CallRecord]) -> Self {
        Self { conversation, calls: calls.into(), in_full: true }
    }

    fn end_of(conversation: &'a Conversation) -> Self {
        let skipped = conversation.calls.len().saturating_sub(CALLS_LISTED);
        Self { conversation, calls: conversation.calls[skipped..].iter().collect(), in_full: false }
    }

    fn is_cut(&self) -> bool {
        let starts_late = self.calls.first().copied() != self.conversation.calls.first();
        if self.in_full { self.conversation.has_earlier && !starts_late } else { starts_late }
    }

    fn earlier(&self) -> String {
        let id = format::url_part(&self.conversation.id);
        match self.calls.first().filter(|_| self.in_full) {
            Some(first) => format!("/logs?conversation={id}&cursor={}", first.key),
            None => format!("/logs/conversations/{id}"),
        }
    }

    fn gist(&self, call: &CallRecord) -> String {
        format::excerpt(&format::json_gist(&call.arguments), if self.in_full { 500 } else { 160 })
    }
}

/// `4 calls over 12 s · hotel, flug`
fn outline(conversation: &Conversation) -> String {
    let span = match conversation.last.duration_since(conversation.first).as_secs() {
        ..1 => String::new(),
        seconds @ ..120 => format!(" over {seconds} s"),
        seconds @ ..7200 => format!(" over {} min", seconds / 60),
        seconds => format!(" over {} h", seconds / 3600),
    };
    let more = if conversation.has_earlier { "The last " } else { "" };
    let calls = format::counted(conversation.calls.len(), "call");
    let verticals: Vec<_> = conversation.verticals.iter().map(|name| name.as_str()).collect();
    let separator = if verticals.is_empty() { "" } else { " · " };
    format!("{more}{calls}{span}{separator}{}", verticals.join(", "))
}
