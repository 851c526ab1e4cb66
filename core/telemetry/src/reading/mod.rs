//! The questions that dashboards and commands ask. Each is answered from a bounded number of items.

mod condition;
mod conversation;
mod funnel;
mod health;
mod insights;
mod query;
mod repairs;
mod sent;
mod time;

use std::{collections::BTreeMap, sync::Arc};

use crate::table::{CallPage, CallQuery, CallReader, Period, Rollup, Shard};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use portico_privacy::IdHasher;
use portico_protocol::{Access, VerticalId};
use portico_releases::Catalog;
use portico_store::{Store, StoreError};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use self::condition::Examination;
pub use self::{
    condition::{Condition, Failing},
    conversation::{Conversation, ConversationPage},
    funnel::{Funnel, FunnelStep, Stage},
    health::{Figures, Health, Light, Point, Thresholds, VerticalHealth, Window},
    insights::{Insights, Problem, RefusedArgument, Retry, Switch},
    query::{QueryError, parse_query},
    repairs::RepairedArgument,
};
use crate::recording::is_plain_request_id;

/// Shared among the verticals that had errors lately, within 10 to 100 for each.
const CALLS_EXAMINED: usize = 2000;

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

    /// Lists the `known` verticals even if they had no calls.
    pub async fn health(
        &self,
        access: &Access,
        window: Window,
        known: &[VerticalId],
    ) -> Result<Health, StoreError> {
        let now = Timestamp::now();
        let known = known.iter().filter(|vertical| access.covers(vertical));
        let (mut rollups, mut conditions) = (Vec::new(), BTreeMap::new());
        if let Some(table) = &self.table {
            let shards = table.shards(access).await?;
            rollups = table.rollups(&shards, Period::Minute, Window::Hour.start(now)).await?;
            conditions = self.conditions(table, &shards, &rollups).await?;
            if window == Window::Day {
                rollups = table.rollups(&shards, Period::Hour, window.start(now)).await?;
            }
        }
        Ok(Health::of(&rollups, conditions, known, window, now, self.thresholds))
    }

    async fn conditions(
        &self,
        table: &CallReader,
        shards: &[Shard],
        minutes: &[Rollup],
    ) -> Result<BTreeMap<VerticalId, Condition>, StoreError> {
        let mut verticals = BTreeMap::new();
        // The shards of a vertical, and so its rollups, lie together.
        for own in minutes.chunk_by(|one, other| one.vertical == other.vertical) {
            verticals.extend(own[0].vertical.clone().map(|name| (name, condition::tallies(own))));
        }
        let with_errors = verticals.values().filter(|it| condition::recent(it).errors > 0).count();
        let limit = (CALLS_EXAMINED / with_errors.max(1)).clamp(10, 100);
        let mut examinations = Vec::new();
        for (vertical, minutes) in &verticals {
            let shards = shards.iter().filter(|it| it.vertical == *vertical).cloned().collect();
            let thresholds = self.thresholds;
            examinations
                .push(Examination { table, thresholds, shards, minutes, limit }.condition());
        }
        let conditions = try_join_all(examinations).await?;
        Ok(verticals.into_keys().zip(conditions).collect())
    }

    /// The calls of the last hour or two that were logged but not stored.
    pub async fn lost(&self, access: &Access) -> Result<u64, StoreError> {
        let since = Period::Hour.start(Timestamp::now()) - Period::Hour.seconds();
        Ok(self.hours(access, since).await?.iter().map(|rollup| rollup.tally.lost).sum())
    }

    /// From the newest `period.limit` calls that `period` admits. The catalog says which tools are
    /// confusable.
    pub async fn insights(
        &self,
        access: &Access,
        catalog: &Catalog,
        period: &CallQuery,
    ) -> Result<Insights, StoreError> {
        let page = match &self.table {
            Some(table) => table.many_calls(access, period).await?,
            None => CallPage::default(),
        };
        Ok(Insights::of(page, catalog))
    }

    /// By public tool name. A tool that is missing had no such call in the last seven days.
    pub async fn previous_use(
        &self,
        access: &Access,
    ) -> Result<BTreeMap<String, PreviousUse>, StoreError> {
        let day = Window::Day.start(Timestamp::now());
        let week = day - 6 * 24 * Period::Hour.seconds();
        let mut uses = BTreeMap::<_, PreviousUse>::new();
        for rollup in self.hours(access, week).await? {
            for (tool, calls) in rollup.tally.previous {
                let used = uses.entry(tool).or_default();
                used.last_week += calls;
                used.last_day += if rollup.start >= day { calls } else { 0 };
            }
        }
        Ok(uses)
    }

    async fn hours(&self, access: &Access, since: i64) -> Result<Vec<Rollup>, StoreError> {
        let Some(table) = &self.table else { return Ok(Vec::new()) };
        table.rollups(&table.shards(access).await?, Period::Hour, since).await
    }
}
