mod import;
mod source;
pub(super) mod user;

use std::{collections::BTreeSet, time::Duration};

use anyhow::ensure;
use jiff::Timestamp;
use portico_protocol::CallStatus;
use portico_telemetry::{CallKey, CallQuery, CallRecord, parse_query};

pub(super) use self::source::Calls;
use crate::{
    Exit,
    globals::{Globals, Target},
    output::{self, Format},
    server,
};

const POLL_EVERY: Duration = Duration::from_secs(1);
/// A record bears the time at which its call began, so a slow call's is stored this much later.
const LATEST_ARRIVAL: Duration = Duration::from_secs(35);
const USUAL_ARRIVAL: Duration = Duration::from_secs(3);
/// One poll in so many looks for slow calls.
const LOOK_BACK_EVERY: u32 = 5;
const MOST_A_POLL: usize = 10_000;

/// Show recorded calls, oldest first; with `--format json`, one object a line
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    /// How many of the newest calls to show [default: 50, or all of a --user]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,

    /// Go on showing calls as they come
    #[arg(long, short, conflicts_with = "until")]
    follow: bool,

    /// Only this vertical's calls
    #[arg(long, value_name = "V")]
    vertical: Option<String>,

    /// Only this tool's, by its public name
    #[arg(long)]
    tool: Option<String>,

    /// Only those that ended so
    #[arg(long, value_parser = ["ok", "error", "blocked"], ignore_case = true)]
    status: Option<String>,

    /// Only this conversation's, by the host's id or the recorded hash
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,

    /// Only this person's, by the host's id or the recorded hash. It looks at every stored call
    #[arg(long, value_name = "ID", conflicts_with_all = ["follow", "conversation", "id"])]
    user: Option<String>,

    /// Only those with this x-request-id
    #[arg(long)]
    id: Option<String>,

    /// From a time in UTC, such as 2026-06-01T12:00, or an age, such as 15m
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,

    /// Up to a time or an age
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    Import(import::Args),
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let is_selective = args.follow || args.user.is_some() || args.filters().next().is_some();
    if let Some(Action::Import(import)) = args.action {
        // Checked here since clap would refuse the global options before `import` as well.
        ensure!(!is_selective, "`logs import` takes neither filters nor --follow");
        return import::run(import, globals).await;
    }
    let query = args.query()?;
    if args.follow {
        tokio::select! {
            () = server::stop_signal()? => {}
            ended = follow(&query, globals) => ended?,
        }
        return Ok(Exit::Fine);
    }
    let calls = match &args.user {
        Some(id) => {
            let calls = user::records_of(id, globals).await?.read(user::show_progress()).await?;
            let wanted = calls.into_iter().filter(|call| query.admits(call));
            wanted.take(args.limit.unwrap_or(usize::MAX)).collect()
        }
        None => Calls::open(globals).await?.newest(&query).await?,
    };
    if calls.is_empty() && query.limit > 0 {
        output::note(format!("No such calls are recorded in {}.", globals.target()?));
    }
    print(&calls, globals.format)?;
    Ok(Exit::Fine)
}

impl Args {
    fn filters(&self) -> impl Iterator<Item = (&str, &str)> {
        let filters = [
            ("vertical", &self.vertical),
            ("tool", &self.tool),
            ("status", &self.status),
            ("conversation", &self.conversation),
            ("id", &self.id),
            ("since", &self.since),
            ("until", &self.until),
        ];
        filters.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?)))
    }

    fn query(&self) -> anyhow::Result<CallQuery> {
        let query = parse_query(self.filters())?;
        Ok(CallQuery { limit: self.limit.unwrap_or(query.limit), ..query })
    }
}

async fn follow(query: &CallQuery, globals: &Globals) -> anyhow::Result<()> {
    // The server whose calls are to be followed may not have made its folder yet.
    if let Target::Data(_) = globals.target()? {
        globals.store().await?;
    }
    let calls = Calls::open(globals).await?;
    let recent = |since: Timestamp| CallQuery {
        limit: MOST_A_POLL,
        since: query.since.max(Some(since)),
        ..query.clone()
    };
    // What is older than the first calls shown must not turn up later as if it were new.
    let mut polled_at = Timestamp::now();
    let earlier = calls.newest(&recent(polled_at - LATEST_ARRIVAL)).await?;
    let first = calls.newest(query).await?;
    let mut seen: BTreeSet<CallKey> = earlier.iter().chain(&first).map(|call| call.key).collect();
    print(&first, globals.format)?;

    let mut is_failing = false;
    for poll in (1..=LOOK_BACK_EVERY).cycle().take_while(|_| !output::is_closed()) {
        tokio::time::sleep(POLL_EVERY).await;
        let now = Timestamp::now();
        let look_back = if poll == LOOK_BACK_EVERY { LATEST_ARRIVAL } else { USUAL_ARRIVAL };
        match calls.newest(&recent(polled_at - look_back)).await {
            Ok(mut new) => {
                let is_sample = new.len() == MOST_A_POLL
                    && new.last().is_some_and(|call| call.time > polled_at);
                if is_sample {
                    output::note("Calls come faster than they can be shown; some are left out.");
                }
                new.retain(|call| seen.insert(call.key));
                print(&new, globals.format)?;
                seen.retain(|key| key.time() >= now - LATEST_ARRIVAL - POLL_EVERY);
                (polled_at, is_failing) = (now, false);
            }
            Err(_) if is_failing => {}
            Err(error) => {
                output::error(&error.context("still trying"));
                is_failing = true;
            }
        }
    }
    Ok(())
}

fn print(newest_first: &[CallRecord], format: Format) -> anyhow::Result<()> {
    newest_first.iter().rev().try_for_each(|call| match format {
        Format::Json => output::json_line(call),
        _ => output::line(to_text(call)),
    })
}

/// The columns have fixed widths, so that lines which come one by one still line up.
fn to_text(call: &CallRecord) -> String {
    let status = match call.status {
        CallStatus::Ok => "ok",
        CallStatus::Error => "error",
        CallStatus::Blocked => "blocked",
    };
    let [tool, id, error] =
        [&call.tool, &call.id, call.error.as_deref().unwrap_or_default()].map(output::one_line);
    let (time, latency) = (call.time, call.latency_ms);
    format!("{time:.3}  {status:7} {latency:7.1} ms  {tool:32}  {id:36}  {error}").trim_end().into()
}
