//! The questions that dashboards and commands ask. Each is answered from a bounded number of items.

mod conversation;
mod funnel;
mod health;
mod insights;
mod query;

use std::{collections::BTreeMap, sync::Arc};

use crate::table::{CallKey, CallPage, CallQuery, CallReader, CallRecord, Period, Rollup};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use portico_privacy::IdHasher;
use portico_protocol::{Access, VerticalId};
use portico_releases::Catalog;
use portico_store::{Store, StoreError};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

pub use self::{
    conversation::{Conversation, ConversationPage},
    funnel::{Funnel, FunnelStep, Stage},
    health::{Figures, Health, Light, Point, Thresholds, VerticalHealth, Window},
    insights::{Insights, RefusedArgument, Retry, Switch},
    query::{QueryError, parse_query},
};
use crate::recording::is_plain_request_id;

const CONVERSATIONS_A_PAGE: usize = 20;
/// How many calls a page of conversations looks through to find them.
const CALLS_SEARCHED: usize = 300;
const CALLS_A_LISTED_CONVERSATION: usize = 50;
/// Under heavy traffic the newest calls span moments, so this many conversations are read further.
const CONVERSATIONS_COMPLETED: usize = 50;

/// Reads what was recorded. Every method shows only what its `access` covers.
#[derive(Clone)]
pub struct Reader {
    /// Without a store, every answer is empty.
    table: Option<CallReader>,
    thresholds: Thresholds,
    hasher: Arc<OnceCell<IdHasher>>,
}

/// How much a tool's previous definition is still used.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PreviousUse {
    pub last_day: u64,
    pub last_week: u64,
}

impl Reader {
    pub fn new(store: Option<&Store>, thresholds: Thresholds) -> Self {
        Self { table: store.map(CallReader::new), thresholds, hasher: Arc::default() }
    }

    /// `query.conversation` may be the raw id or the hash that a record shows.
    pub async fn calls(&self, access: &Access, query: &CallQuery) -> Result<CallPage, StoreError> {
        let Some(table) = &self.table else { return Ok(CallPage::default()) };
        let mut query = query.clone();
        let raw_id = query.id.as_mut().filter(|id| !is_plain_request_id(id));
        let raw_conversation = query.conversation.as_mut().filter(|id| !IdHasher::is_hash(id));
        for id in [raw_id, raw_conversation].into_iter().flatten() {
            match self.hasher(table).await? {
                Some(hasher) => *id = hasher.hash(id),
                None => return Ok(CallPage::default()),
            }
        }
        table.calls(access, &query).await
    }

    async fn hasher(&self, table: &CallReader) -> Result<Option<&IdHasher>, StoreError> {
        if !self.hasher.initialized()
            && let Some(key) = table.id_key().await?
        {
            let _ = self.hasher.set(IdHasher::new(&key));
        }
        Ok(self.hasher.get())
    }

    /// One conversation's newest 1,000 calls, by its raw id or its hash.
    pub async fn conversation(
        &self,
        access: &Access,
        id: &str,
    ) -> Result<Option<Conversation>, StoreError> {
        Ok(Conversation::of(self.calls_of(access, id, CallQuery::MAX_LIMIT, None).await?))
    }

    /// The conversations in which calls match `filter`, the most recently active first.
    pub async fn conversations(
        &self,
        access: &Access,
        filter: &CallQuery,
    ) -> Result<ConversationPage, StoreError> {
        let found =
            self.calls(access, &CallQuery { limit: CALLS_SEARCHED, ..filter.clone() }).await?;
        let (ids, rest) = conversation::first_ids(&found.calls, CONVERSATIONS_A_PAGE);
        let reads =
            ids.iter().map(|id| self.calls_of(access, id, CALLS_A_LISTED_CONVERSATION, None));
        let was_listed = |conversation: &Conversation| {
            let is_newer =
                |call: &CallRecord| filter.cursor.is_some_and(|cursor| call.key >= cursor);
            conversation.calls.iter().any(|call| is_newer(call) && filter.admits(call))
        };
        let conversations = try_join_all(reads).await?.into_iter().filter_map(Conversation::of);
        Ok(ConversationPage {
            conversations: conversations.filter(|one| !was_listed(one)).collect(),
            next: rest.or(found.next),
        })
    }

    async fn calls_of(
        &self,
        access: &Access,
        conversation: &str,
        limit: usize,
        cursor: Option<CallKey>,
    ) -> Result<CallPage, StoreError> {
        let conversation = Some(conversation.into());
        self.calls(access, &CallQuery { conversation, limit, cursor, ..CallQuery::default() }).await
    }

    /// Lists the `known` verticals even if they had no calls.
    pub async fn health(
        &self,
        access: &Access,
        window: Window,
        known: &[VerticalId],
    ) -> Result<Health, StoreError> {
        let now = Timestamp::now();
        let rollups = self.rollups(access, window.period(), window.start(now)).await?;
        let known = known.iter().filter(|vertical| access.covers(vertical));
        Ok(Health::of(&rollups, known, window, now, self.thresholds))
    }

    /// From the newest 1,000 calls and the earlier calls of their conversations. The catalog says
    /// which tools are confusable.
    pub async fn insights(
        &self,
        access: &Access,
        catalog: &Catalog,
    ) -> Result<Insights, StoreError> {
        let newest = CallQuery { limit: CallQuery::MAX_LIMIT, ..CallQuery::default() };
        let CallPage { mut calls, next } = self.calls(access, &newest).await?;
        if next.is_some() {
            let (ids, _) = conversation::first_ids(&calls, CONVERSATIONS_COMPLETED);
            let reads =
                ids.iter().map(|id| self.calls_of(access, id, CALLS_A_LISTED_CONVERSATION, next));
            let earlier = try_join_all(reads).await?;
            calls.extend(earlier.into_iter().flat_map(|page| page.calls));
        }
        Ok(Insights::of(calls, catalog))
    }

    /// By public tool name. A tool that is missing had no such call in the last seven days.
    pub async fn previous_use(
        &self,
        access: &Access,
    ) -> Result<BTreeMap<String, PreviousUse>, StoreError> {
        let day = Window::Day.start(Timestamp::now());
        let week = day - 6 * 24 * Period::Hour.seconds();
        let mut uses = BTreeMap::<_, PreviousUse>::new();
        for rollup in self.rollups(access, Period::Hour, week).await? {
            for (tool, calls) in rollup.tally.previous {
                let used = uses.entry(tool).or_default();
                used.last_week += calls;
                used.last_day += if rollup.start >= day { calls } else { 0 };
            }
        }
        Ok(uses)
    }

    async fn rollups(
        &self,
        access: &Access,
        period: Period,
        since: i64,
    ) -> Result<Vec<Rollup>, StoreError> {
        match &self.table {
            Some(table) => table.rollups(access, period, since).await,
            None => Ok(Vec::new()),
        }
    }
}
