//! Reading the audit trail.

use jiff::Timestamp;
use portico_protocol::{Access, VerticalId};
use serde::{Deserialize, Serialize};

use crate::{Action, AuditEntry, Error, Reader};

/// Commits, each of which has one entry or a few.
const STEPS_PER_PAGE: u16 = 50;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct TrailQuery {
    pub since: Option<Timestamp>,
    pub vertical: Option<VerticalId>,
    /// The `next` of the page before.
    pub cursor: Option<u64>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct TrailPage {
    /// Newest first. It may be empty although more follows.
    pub entries: Vec<AuditEntry>,
    pub next: Option<u64>,
}

impl AuditEntry {
    /// What concerns the whole app is every team's to see, but for tokens that open all of it.
    pub fn is_shown_to(&self, access: &Access) -> bool {
        match &self.vertical {
            Some(vertical) => access.covers(vertical),
            None if matches!(self.action, Action::Token | Action::Revoke) => {
                *access == Access::Reviewer
            }
            None => *access != Access::Public,
        }
    }
}

impl Reader {
    /// One page of who changed what, when and why. Each costs the same, whatever it leaves out.
    pub async fn trail(&self, query: &TrailQuery, access: &Access) -> Result<TrailPage, Error> {
        let steps = self.backend().audit(query.cursor.unwrap_or(u64::MAX), STEPS_PER_PAGE).await?;
        let mut blobs = self.fetch(steps.iter().map(|(_, id)| id.as_str()).collect()).await?;
        let mut entries = Vec::new();
        for (_, id) in &steps {
            entries.extend(blobs.get::<Vec<AuditEntry>>(id)?.iter().rev().cloned());
        }
        let is_recent = |entry: &AuditEntry| query.since.is_none_or(|since| entry.at >= since);
        // Writers' clocks differ a little, so one older entry does not end the search.
        let next =
            steps.last().map(|(oldest, _)| *oldest).filter(|_| entries.iter().any(is_recent));
        entries.retain(|entry| {
            let is_asked_for = query.vertical.is_none() || entry.vertical == query.vertical;
            is_asked_for && is_recent(entry) && entry.is_shown_to(access)
        });
        Ok(TrailPage { entries, next })
    }

    /// The newest entries, of one vertical or of all.
    pub async fn audit(
        &self,
        vertical: Option<&VerticalId>,
        limit: usize,
    ) -> Result<Vec<AuditEntry>, Error> {
        let mut query = TrailQuery { vertical: vertical.cloned(), ..TrailQuery::default() };
        let mut entries = Vec::new();
        while entries.len() < limit {
            let page = self.trail(&query, &Access::Reviewer).await?;
            entries.extend(page.entries);
            let Some(next) = page.next else { break };
            query.cursor = Some(next);
        }
        entries.truncate(limit);
        Ok(entries)
    }
}
