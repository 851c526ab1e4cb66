use std::collections::BTreeSet;

use crate::table::{CallKey, CallPage, CallRecord};
use jiff::Timestamp;
use portico_protocol::{CallStatus, VerticalId};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conversation {
    /// The hash that its calls show.
    pub id: String,
    pub first: Timestamp,
    pub last: Timestamp,
    pub verticals: BTreeSet<VerticalId>,
    pub errors: usize,
    pub blocked: usize,
    /// Whether it has calls before the first one here.
    pub has_earlier: bool,
    /// Oldest first.
    pub calls: Vec<CallRecord>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ConversationPage {
    pub conversations: Vec<Conversation>,
    pub next: Option<CallKey>,
}

impl Conversation {
    pub(super) fn of(CallPage { mut calls, next }: CallPage) -> Option<Self> {
        calls.reverse();
        let count = |status| calls.iter().filter(|call| call.status == status).count();
        Some(Self {
            id: calls.first()?.conversation.clone()?,
            first: calls.first()?.time,
            last: calls.last()?.time,
            verticals: calls.iter().filter_map(|call| call.vertical.clone()).collect(),
            errors: count(CallStatus::Error),
            blocked: count(CallStatus::Blocked),
            has_earlier: next.is_some(),
            calls,
        })
    }
}

/// The first `most` conversations among `calls`, and the cursor from which further ones follow.
pub(super) fn first_ids(calls: &[CallRecord], most: usize) -> (Vec<&str>, Option<CallKey>) {
    let (mut ids, mut cursor) = (Vec::new(), None);
    for call in calls {
        if let Some(id) = call.conversation.as_deref().filter(|id| !ids.contains(id)) {
            if ids.len() == most {
                return (ids, cursor);
            }
            ids.push(id);
        }
        cursor = Some(call.key);
    }
    (ids, None)
}
