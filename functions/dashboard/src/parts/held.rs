//! Held changes, each with its diff and the command that resolves it.

use std::time::Duration;

use askama::Template;
use portico_ledger::{HeldChange, VerticalStatus};
use portico_releases::{Contract, Difference, ItemKind};
use portico_web::{PageError, Paged, Prose, Query, format};
use similar::{ChangeTag, TextDiff};

use super::{Commands, cut};
use crate::{Dashboard, scope::Scope};

const CHANGES_A_PAGE: usize = 8;
const MOST_DETAILS: usize = 8;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 200;
/// Past this the diff is still right, and longer than it need be.
const DIFF_TIME: Duration = Duration::from_millis(100);

#[derive(Template)]
#[template(path = "parts/held.html")]
pub(crate) struct Held<'a> {
    page: Paged<(&'a VerticalStatus, &'a HeldChange)>,
    /// For each change of the page, its lines with the class that colours them.
    diffs: Vec<Vec<(&'static str, String)>>,
    commands: Commands<'a>,
    is_search: bool,
}

impl<'a> Held<'a> {
    pub(crate) async fn new(
        dashboard: &Dashboard,
        scope: &'a Scope,
        query: &Query,
        commands: Commands<'a>,
    ) -> Result<Self, PageError> {
        let mut all = Vec::new();
        for status in &scope.status.verticals {
            let found =
                status.held.iter().filter(|it| query.finds([&*status.vertical, &it.change.name]));
            all.extend(found.map(|held| (status, held)));
        }
        let page = Paged::of(all, CHANGES_A_PAGE, query, "held");
        let mut diffs = Vec::new();
        if page.total > 0 {
            let offered = dashboard.ledger.observed().await.map_err(PageError::unavailable)?;
            for (status, held) in &page.items {
                let published = scope.served(&status.vertical).map(|it| &*it.contract);
                let offered = offered.get(&status.vertical).map(|it| &it.contract);
                let [before, after] = [published, offered].map(|it| definition(it, &held.change));
                diffs.push(diff(&before.unwrap_or_default(), &after.unwrap_or_default()));
            }
        }
        Ok(Self { page, diffs, commands, is_search: query.has("q") })
    }
}

fn definition(contract: Option<&Contract>, change: &Difference) -> Option<String> {
    let Difference { kind, name, .. } = change;
    let definition = match kind {
        ItemKind::Tool => &contract?.tool(name)?.definition.0,
        _ => &contract?.list(*kind).find(|it| it.name(*kind) == name)?.definition,
    };
    Some(format!("{definition:#}\n"))
}

fn diff(before: &str, after: &str) -> Vec<(&'static str, String)> {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(3) {
        lines.extend((!lines.is_empty()).then(|| ("muted", "  ⋯".to_owned())));
        for change in group.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let (class, sign) = match change.tag() {
                ChangeTag::Delete => ("removed", '-'),
                ChangeTag::Insert => ("added", '+'),
                ChangeTag::Equal => ("muted", ' '),
            };
            let text = format::excerpt(change.value().trim_end(), LONGEST_LINE);
            lines.push((class, format!("{sign} {text}")));
        }
    }
    if lines.len() > MOST_LINES {
        let more = format::counted(lines.split_off(MOST_LINES).len(), "more line");
        lines.push(("muted", format!("  and {more}")));
    }
    lines
}
