//! `/logs/conversations`: calls grouped by the conversation that the host named.

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    response::{IntoResponse, Response},
};
use portico_telemetry::{CallRecord, Conversation, ConversationPage};
use portico_web::{PageError, Params, Prose, Tab, Visit, format, traffic::Dot};

use crate::{
    Shared,
    filter::{Filter, FilterForm},
};

/// In the list, a timeline shows only a conversation's last calls.
const CALLS_LISTED: usize = 8;

#[derive(Template)]
#[template(path = "conversations.html")]
struct List<'a> {
    form: FilterForm<'a>,
    page: ConversationPage,
}

pub(crate) async fn list(
    State(logs): Shared,
    visit: Visit,
    Params(filter): Params<Filter>,
) -> Result<Response, PageError> {
    let query = filter.query(&visit)?;
    let page = logs.calls.conversations(visit.access(), &query).await;
    let page = page.map_err(PageError::unavailable)?;
    if visit.wants_json() {
        return Ok(Json(page).into_response());
    }
    let verticals = logs.verticals_of(&visit);
    let form = FilterForm { path: "/logs/conversations", filter: &filter, verticals };
    visit.page(Tab::Conversations, "Conversations").render(&List { form, page })
}

#[derive(Template)]
#[template(path = "conversation.html")]
struct Detail<'a> {
    conversation: &'a Conversation,
}

pub(crate) async fn detail(
    State(logs): Shared,
    visit: Visit,
    Path(id): Path<String>,
) -> Result<Response, PageError> {
    let found = logs.calls.conversation(visit.access(), &id).await;
    let conversation = found.map_err(PageError::unavailable)?.ok_or_else(|| {
        PageError::not_found("No call of this conversation is stored. They may have expired.")
    })?;
    if visit.wants_json() {
        return Ok(Json(conversation).into_response());
    }
    visit.page(Tab::Conversations, "Conversation").render(&Detail { conversation: &conversation })
}

#[derive(Template)]
#[template(path = "timeline.html")]
struct Timeline<'a> {
    conversation: &'a Conversation,
    /// Oldest first.
    calls: &'a [CallRecord],
    in_full: bool,
}

impl<'a> Timeline<'a> {
    fn whole(conversation: &'a Conversation) -> Self {
        Self { conversation, calls: &conversation.calls, in_full: true }
    }

    fn end_of(conversation: &'a Conversation) -> Self {
        let skipped = conversation.calls.len().saturating_sub(CALLS_LISTED);
        Self { conversation, calls: &conversation.calls[skipped..], in_full: false }
    }

    fn is_cut(&self) -> bool {
        self.conversation.has_earlier || self.calls.len() < self.conversation.calls.len()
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
