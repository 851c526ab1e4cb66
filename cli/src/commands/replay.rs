use std::collections::{BTreeSet, HashMap};

use crate::replay::{NewTool, Replay, Shares, Traffic};
use anyhow::{Context, bail, ensure};
use portico_ledger::{Reader, ReleaseListing, Status};
use portico_protocol::{Tool, VerticalId};
use portico_proxy::View;
use portico_releases::Adapter;
use portico_telemetry::{CallQuery, CallRecord, parse_query};

use super::logs::Calls;
use crate::{
    Exit,
    globals::{Globals, Target},
    listing::ServerArgs,
    output,
};

const MOST_REASONS_SHOWN: usize = 20;

/// Check recorded calls against new definitions, executing nothing
///
/// Adapters are applied first. A call is accepted if its recorded values fit and the hidden ones
/// face no new constraint, refused if what was recorded breaks the schema or the tool is gone, and
/// unknown if it depends on a value that was not recorded. Each value that a boolean or an `enum`
/// can have had is tried, and an unknown call names the setting that would settle it.
///
/// Bypass and preview calls are left out. Under --remote only the tools' own adapters apply;
/// `portico plan` knows the operator's too.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A saved tools/list, a URL, V@published, or V@candidate for what the last refresh found
    #[arg(value_name = "TARGET", required_unless_present = "command", conflicts_with = "command")]
    target: Option<String>,

    /// Whose calls to check [default: the vertical whose tool names TARGET has]
    #[arg(long, value_name = "V")]
    vertical: Option<String>,

    /// How many of the newest calls to read
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    limit: usize,

    /// Only calls since a time in UTC, such as 2026-06-01T12:00, or an age, such as 7d
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,

    /// Exit with 1 if a call that was accepted would be refused
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    server: ServerArgs,
}

/// New definitions, and the adapters that the operator has for them, by the tool's name there.
struct Proposal {
    tools: Vec<Tool>,
    adapters: HashMap<String, Adapter>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let named = |suffix| args.target.as_deref()?.strip_suffix(suffix);
    let only = match named("@candidate").or(named("@published")).or(args.vertical.as_deref()) {
        Some(name) => Some(published_vertical(name, globals).await?),
        None => None,
    };
    let mut proposal = match only.as_ref().filter(|_| named("@candidate").is_some()) {
        Some(vertical) => candidate(vertical, globals).await?,
        None => {
            let source = args.server.sources(&args.target)?.pop().context("name a TARGET")?;
            let tools = source.load(&args.server, globals).await?.offer.tools;
            Proposal { tools, adapters: HashMap::new() }
        }
    };
    let since = parse_query(args.since.as_deref().map(|since| ("since", since)))?.since;
    let query =
        CallQuery { limit: args.limit, since, vertical: only.clone(), ..CallQuery::default() };
    let traffic = with_releases(Calls::open(globals).await?.newest(&query).await?, globals).await?;

    let verticals = match only {
        Some(vertical) => BTreeSet::from([vertical]),
        None => owners(&traffic, &proposal.tools)?,
    };
    if named("@candidate").is_none() {
        proposal.adapters = configured_adapters(&verticals, globals).await?;
    }
    let Proposal { tools, mut adapters } = proposal;
    let tools: Vec<_> =
        tools.iter().map(|tool| NewTool::new(tool, adapters.remove(tool.name()))).collect();
    let replay = traffic.replay(verticals, &tools);
    let target = globals.target()?;
    globals.format.print(&replay, || match replay.total.calls {
        0 => format!("No calls to check are recorded in {target}."),
        _ => to_text(&replay),
    })?;
    Ok(Exit::findings_if(args.strict && replay.newly_refused > 0))
}

/// A mistyped name would find no calls, and so pass `--strict`.
async fn published_vertical(name: &str, globals: &Globals) -> anyhow::Result<VerticalId> {
    let (vertical, known) = match globals.target()? {
        Target::Remote(url) => {
            let status: Status = globals.remote(url).get("/versioning").await?;
            (None, Vec::from_iter(status.verticals.into_iter().map(|it| it.vertical)))
        }
        Target::Data(folder) if !folder.exists() => (None, Vec::new()),
        _ => {
            let catalog = Reader::new(&globals.store().await?).catalog(&View::Published).await?;
            let catalog = catalog.unwrap_or_default();
            let mut releases = catalog.verticals.iter().map(|served| &served.contract);
            let aliased = releases.find(|it| it.has_scope_alias(name));
            (aliased.map(|it| it.vertical.clone()), Vec::from_iter(catalog.reports.into_keys()))
        }
    };
    let vertical = vertical.unwrap_or_else(|| name.into());
    // A store with no catalog may still hold imported calls.
    let known = BTreeSet::from_iter(known);
    ensure!(
        known.is_empty() || known.contains(&vertical),
        "there is no vertical {name:?}; there are: {}",
        names(&known)
    );
    Ok(vertical)
}

async fn candidate(vertical: &VerticalId, globals: &Globals) -> anyhow::Result<Proposal> {
    let reader = Reader::new(&globals.store().await?);
    let catalog = reader.catalog(&View::Candidate(vertical.clone())).await?;
    let Some(release) = catalog.and_then(|mut catalog| Some(catalog.verticals.pop()?.contract))
    else {
        bail!("{vertical} has no candidate; `portico status` lists the verticals");
    };
    let published = reader.catalog(&View::Published).await?.unwrap_or_default();
    let links = published.vertical(vertical).into_iter().flat_map(|it| it.bindings.tools.values());
    let adapters = links.filter_map(|link| {
        let live = link.live.as_ref()?;
        Some((release.namespace.public_name(&live.source).to_string(), live.adapter.clone()?))
    });
    let tools = release.tools.iter().map(|tool| tool.definition.clone());
    Ok(Proposal { tools: tools.collect(), adapters: adapters.collect() })
}

async fn configured_adapters(
    verticals: &BTreeSet<VerticalId>,
    globals: &Globals,
) -> anyhow::Result<HashMap<String, Adapter>> {
    let configured = match globals.target()? {
        // The local config does not speak for a Portico that runs elsewhere.
        Target::Remote(_) => return Ok(HashMap::new()),
        Target::Stack(_) => globals.app().await?.config.verticals.clone(),
        Target::Data(_) | Target::Store(_) => globals.config()?.verticals,
    };
    let own = configured.into_iter().filter(|(id, _)| verticals.contains(id));
    let tools = own.flat_map(|(_, vertical)| vertical.tools);
    Ok(tools.filter_map(|(name, tool)| Some((name.to_string(), tool.adapter?))).collect())
}

/// The definitions that the calls met tell much about the values that were not recorded.
async fn with_releases(calls: Vec<CallRecord>, globals: &Globals) -> anyhow::Result<Traffic> {
    let ids: BTreeSet<_> = calls.iter().filter_map(|call| call.release.clone()).collect();
    let (mut releases, mut listed) = (HashMap::new(), HashMap::new());
    if let Target::Remote(url) = globals.target()? {
        let remote = globals.remote(url);
        for id in ids {
            let path = format!("/control/release?release={}", id.0);
            let found = remote.get::<ReleaseListing>(&path).await;
            listed.extend(found.ok().map(|found| (id, found.offer.tools)));
        }
    } else if !ids.is_empty() {
        let reader = Reader::new(&globals.store().await?);
        for id in ids {
            // A preview's release was never stored, and an imported call's may be elsewhere.
            releases.extend(reader.release(&id).await.ok().map(|release| (id, release)));
        }
    }
    Ok(Traffic { calls, releases, listed })
}

fn owners(traffic: &Traffic, tools: &[Tool]) -> anyhow::Result<BTreeSet<VerticalId>> {
    let (verticals, by_public_names) = traffic.owners(tools);
    ensure!(
        !verticals.is_empty() || traffic.calls.is_empty(),
        "no recorded call is to a tool of this name; say whose they are with --vertical"
    );
    ensure!(
        by_public_names || verticals.len() <= 1,
        "these tools could be those of {}; choose one with --vertical",
        names(&verticals)
    );
    Ok(verticals)
}

fn names(verticals: &BTreeSet<VerticalId>) -> String {
    verticals.iter().map(VerticalId::as_str).collect::<Vec<_>>().join(", ")
}

fn to_text(replay: &Replay) -> String {
    let row = |name: &str, shares: &Shares| {
        let share = |count: usize| match count {
            0 => "0".into(),
            _ => format!("{count} ({:.1}%)", 100.0 * count as f64 / shares.calls as f64),
        };
        let Shares { calls, accepted, refused, unknown } = *shares;
        [name.into(), calls.to_string(), share(accepted), share(refused), share(unknown)]
    };
    let head = ["TOOL", "CALLS", "ACCEPTED", "REFUSED", "UNKNOWN"].map(String::from);
    let rows = replay.tools.iter().map(|(tool, shares)| row(tool, shares));
    let mut parts =
        vec![output::table([head].into_iter().chain(rows).chain([row("all", &replay.total)]))];

    if !replay.reasons.is_empty() {
        let reasons = replay.reasons.iter().take(MOST_REASONS_SHOWN);
        parts.push(output::table(reasons.map(|one| {
            [one.calls.to_string(), one.verdict.into(), one.tool.clone(), one.reason.clone()]
        })));
    }
    parts.push(format!(
        "Of the calls to {}, {} that were accepted would be refused. Nothing was executed.",
        names(&replay.verticals),
        replay.newly_refused
    ));
    parts.join("\n\n")
}
