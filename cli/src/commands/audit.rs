use anyhow::Context;
use jiff::Timestamp;
use portico_ledger::{AuditEntry, Edit, ItemChange, Reader, TrailPage, TrailQuery};
use portico_protocol::Access;

use super::releases::existing_store;
use crate::{
    Exit,
    globals::{Globals, Target},
    output::{self, Format, one_line},
};

/// Print who changed what, when and why, oldest first; with --format json, an object a line
///
/// A name is verified where Portico itself established it: a token's, `schedule` and `deploy`. Any
/// other is the word of someone who could write to the store.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only from this time on: 2h, 30d, 2027-01-31 or 2027-01-31T09:00:00Z
    #[arg(long, value_name = "T", value_parser = since)]
    since: Option<Timestamp>,

    /// Only this vertical's entries
    #[arg(long, value_name = "V")]
    vertical: Option<String>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let query =
        TrailQuery { since: args.since, vertical: args.vertical.map(Into::into), cursor: None };
    let entries = match globals.target()? {
        Target::Remote(url) => {
            let remote = globals.remote(url);
            let path = |query: &TrailQuery| {
                serde_urlencoded::to_string(query).map(|it| format!("/control/audit?{it}"))
            };
            all(query, async |query: &TrailQuery| remote.get(&path(query)?).await).await?
        }
        _ => {
            let reader = Reader::new(&existing_store(globals).await?);
            all(query, async |query: &TrailQuery| {
                Ok(reader.trail(query, &Access::Reviewer).await?)
            })
            .await?
        }
    };
    if entries.is_empty() {
        output::note("The trail has no such entries.");
    }
    for entry in entries.iter().rev() {
        match globals.format {
            Format::Json => output::json_line(entry)?,
            _ => output::line(to_text(entry))?,
        }
    }
    Ok(Exit::Fine)
}

async fn all(
    mut query: TrailQuery,
    page: impl AsyncFn(&TrailQuery) -> anyhow::Result<TrailPage>,
) -> anyhow::Result<Vec<AuditEntry>> {
    let mut entries = Vec::new();
    loop {
        let page = page(&query).await?;
        entries.extend(page.entries);
        let Some(next) = page.next else { return Ok(entries) };
        query.cursor = Some(next);
    }
}

fn to_text(entry: &AuditEntry) -> String {
    let AuditEntry { at, who, action, summary, .. } = entry;
    let proof = if entry.verified { "verified" } else { "unverified" };
    let vertical = entry.vertical.as_deref().map(|it| format!(" {it}")).unwrap_or_default();
    let mut lines = vec![summary.clone()];
    lines.extend(entry.why.iter().map(|why| format!("why: {why}")));
    if let Some((was, is)) = entry.previous_release.as_ref().zip(entry.release.as_ref()) {
        lines.extend(entry.changed.iter().map(change));
        lines.push(format!("$ portico diff {was} {is}"));
    }
    let heading = one_line(&format!("{at:.0} {action}{vertical}, by {who} ({proof})"));
    lines.iter().fold(heading, |text, line| format!("{text}\n  {}", one_line(line)))
}

fn change(ItemChange { name, change, fields, .. }: &ItemChange) -> String {
    match change {
        Edit::Added => format!("+ {name}"),
        Edit::Removed => format!("- {name}"),
        Edit::Changed => format!("~ {name}: {}", fields.join(", ")),
    }
}

fn since(text: &str) -> anyhow::Result<Timestamp> {
    let ago = || Timestamp::now().checked_sub(portico_config::parse_duration(text).ok()?).ok();
    let day = || format!("{text}T00:00:00Z").parse::<Timestamp>().ok();
    (text.parse::<Timestamp>().ok().or_else(day).or_else(ago)).context(
        "expected a duration such as 2h, a day such as 2027-01-31, or a time with its zone",
    )
}
