//! One page of the audit trail.

use askama::Template;
use portico_ledger::{AuditEntry, TrailQuery};
use portico_protocol::{Access, VerticalId};
use portico_web::{PageError, Prose, Query, format};

use super::cut;
use crate::Dashboard;

/// A page ends after this many of the ledger's, even if few of their entries were wanted.
const MOST_READS: usize = 10;

#[derive(Template)]
#[template(path = "parts/trail.html")]
pub(crate) struct TrailCard<'a> {
    /// Newest first.
    pub(crate) entries: Vec<AuditEntry>,
    /// The `before` of the older ones.
    pub(crate) next: Option<String>,
    query: &'a Query,
}

impl<'a> TrailCard<'a> {
    /// What the search finds, from the place that the parameter `before` names.
    pub(crate) async fn read(
        dashboard: &Dashboard,
        access: &Access,
        vertical: Option<&VerticalId>,
        query: &'a Query,
        limit: usize,
    ) -> Result<Self, PageError> {
        let wrong = || PageError::bad_request("`before` must be the `auditNext` of a page.");
        let (mut cursor, mut skipped) = read_place(query.get("before")).ok_or_else(wrong)?;
        let mut entries = Vec::new();
        for _ in 0..MOST_READS {
            let wanted = TrailQuery { since: None, vertical: vertical.cloned(), cursor };
            let page = dashboard.ledger.trail(&wanted, access).await;
            let page = page.map_err(PageError::unavailable)?;
            for (index, entry) in page.entries.into_iter().enumerate().skip(skipped) {
                if !is_found(query, &entry) {
                    continue;
                }
                if entries.len() == limit {
                    return Ok(Self { entries, next: Some(place(cursor, index)), query });
                }
                entries.push(entry);
            }
            (cursor, skipped) = (page.next, 0);
            if cursor.is_none() {
                break;
            }
        }
        Ok(Self { entries, next: cursor.map(|_| place(cursor, 0)), query })
    }
}

fn is_found(query: &Query, entry: &AuditEntry) -> bool {
    let action = entry.action.to_string();
    let always = [action.as_str(), entry.who.as_str(), entry.summary.as_str()];
    query.finds(always.into_iter().chain(entry.vertical.as_deref()).chain(entry.why.as_deref()))
}

/// One of the ledger's pages and an entry in it, since one commit can make hundreds.
fn place(cursor: Option<u64>, index: usize) -> String {
    format!("{}.{index}", cursor.unwrap_or(0))
}

fn read_place(text: &str) -> Option<(Option<u64>, usize)> {
    if text.is_empty() {
        return Some((None, 0));
    }
    let (cursor, index) = text.split_once('.')?;
    Some((Some(cursor.parse::<u64>().ok()?).filter(|cursor| *cursor > 0), index.parse().ok()?))
}
