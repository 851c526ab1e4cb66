//! Calls grouped by the conversation that the host named.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use futures_util::{StreamExt, TryStreamExt, future::try_join_all, stream};
use jiff::Timestamp;
use portico_protocol::{Access, CallStatus, VerticalId};
use portico_store::StoreError;
use serde::Serialize;

use super::Reader;
use crate::table::{CallKey, CallPage, CallQuery, CallRecord};

const CONVERSATIONS_A_PAGE: usize = 20;
const CALLS_LISTED: usize = 50;
/// A page looks through calls until it is full, or has met one of these limits.
const CALLS_AT_A_TIME: usize = 300;
const MOST_ROUNDS: usize = 20;
const MOST_LOOKED_UP: usize = 1000;
const PARALLEL_LOOKUPS: usize = 32;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<CallKey>,
}

impl Conversation {
    fn of(CallPage { mut calls, next, .. }: CallPage) -> Option<Self> {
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

impl Reader {
    /// One conversation's newest 1,000 calls, by its raw id or its hash.
    pub async fn conversation(
        &self,
        access: &Access,
        id: &str,
    ) -> Result<Option<Conversation>, StoreError> {
        self.end_of(access, id, CallQuery::MAX_LIMIT).await
    }

    /// The conversations in which calls match `filter`, the most recently active first. Each has
    /// the place of its newest such call, so it is on one page only.
    pub async fn conversations(
        &self,
        access: &Access,
        filter: &CallQuery,
    ) -> Result<ConversationPage, StoreError> {
        let (mut found, mut newest) = (Vec::<CallRecord>::new(), HashMap::new());
        let mut query = CallQuery { limit: CALLS_AT_A_TIME, ..filter.clone() };
        let goes_forward = filter.after.is_some();
        let mut onward = None;
        for _ in 0..MOST_ROUNDS {
            let CallPage { mut calls, next, previous } = self.calls(access, &query).await?;
            if goes_forward {
                calls.reverse();
                (query.after, onward) = (previous, previous);
            } else {
                (query.cursor, onward) = (next, next);
            }
            self.find_newest(access, filter, &calls, &mut newest).await?;
            found.extend(calls.into_iter().filter(|call| {
                call.conversation.as_ref().is_some_and(|id| newest.get(id) == Some(&call.key))
            }));
            if found.len() > CONVERSATIONS_A_PAGE
                || onward.is_none()
                || newest.len() > MOST_LOOKED_UP
            {
                break;
            }
        }
        if found.len() > CONVERSATIONS_A_PAGE {
            found.truncate(CONVERSATIONS_A_PAGE);
            onward = found.last().map(|call| call.key);
        }
        found.sort_by_key(|call| Reverse(call.key));

        let ids = found.iter().filter_map(|call| call.conversation.as_deref());
        let reads: Vec<_> = ids.map(|id| self.end_of(access, id, CALLS_LISTED)).collect();
        let conversations = try_join_all(reads).await?.into_iter().flatten().collect();
        let (next, previous) = match filter.after {
            Some(after) => (after.following(), onward),
            None => (onward, filter.cursor.and_then(CallKey::previous)),
        };
        Ok(ConversationPage { conversations, next, previous })
    }

    /// Adds to `newest` the newest matching call of each conversation among `calls`.
    async fn find_newest(
        &self,
        access: &Access,
        filter: &CallQuery,
        calls: &[CallRecord],
        newest: &mut HashMap<String, CallKey>,
    ) -> Result<(), StoreError> {
        let mut unknown = HashMap::new();
        for call in calls {
            if let Some(id) = call.conversation.as_ref().filter(|id| !newest.contains_key(*id)) {
                let key = unknown.entry(id.clone()).or_insert(call.key);
                *key = call.key.max(*key);
            }
        }
        // On the first page there is nothing newer to look for.
        if filter.cursor.is_none() && filter.after.is_none() {
            newest.extend(unknown);
            return Ok(());
        }
        let mut lookups = stream::iter(unknown)
            .map(|(id, key)| async move {
                let conversation = Some(id.clone());
                let query = CallQuery {
                    limit: 1,
                    cursor: None,
                    after: None,
                    conversation,
                    ..filter.clone()
                };
                // The index may not have the call yet.
                let indexed = self.calls(access, &query).await?.calls.pop();
                Ok::<_, StoreError>((id, indexed.map_or(key, |call| call.key.max(key))))
            })
            .buffer_unordered(PARALLEL_LOOKUPS);
        while let Some((id, key)) = lookups.try_next().await? {
            newest.insert(id, key);
        }
        Ok(())
    }

    async fn end_of(
        &self,
        access: &Access,
        id: &str,
        limit: usize,
    ) -> Result<Option<Conversation>, StoreError> {
        let query = CallQuery { conversation: Some(id.into()), limit, ..CallQuery::default() };
        Ok(Conversation::of(self.calls(access, &query).await?))
    }
}
