mod deep;
mod excerpt;
pub(super) mod github;
pub(super) mod sarif;
mod server;
mod text;

use anyhow::{bail, ensure};
use futures_util::future::join_all;
use portico_conformance::{Report, RuleSet};
use portico_ledger::Reader;
use portico_protocol::VerticalId;
use portico_proxy::View;
use portico_releases::Profile;

pub(super) use self::excerpt::place;
use self::{excerpt::Remark, server::Server};
use crate::{
    Exit,
    globals::{Globals, Target},
    listing::{ServerArgs, Source},
    output::{self, Format},
};

/// Find what a host or its review would hold against a server, and how to fix it
///
/// A TARGET needs no config. A URL or a command is checked with its prompts, resources and widgets;
/// a command gets your environment without `PORTICO_*`. With --remote or --stack and no TARGET, it
/// shows what the last refresh found.
///
/// A saved list may be the bare array, the result or the whole JSON-RPC reply; an event stream, a
/// batch, a stdio session or several pages in a row; between HTTP headers, log lines or code
/// fences; in UTF-8, or UTF-16 with a byte order mark. Broken JSON is refused with its line.
///
/// `--format json` gives `{summary, withheldCount, withheldTools, findings}`, `github` gives
/// workflow annotations, and `sarif` gives SARIF 2.1.0, which places a live server's findings on
/// portico.toml.
///
/// --deep adds a model's concerns as `model_review` warnings, and drops any that quotes words which
/// the tool does not have. A model that fails is reported on stderr.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A saved tools/list (`-` for stdin), a URL, or V@published [default: the configured verticals]
    target: Option<String>,

    /// openai, strict, mcp or off; pin a version as in openai@1 [default: the config's, else openai]
    #[arg(long, value_name = "SET")]
    rules: Option<RuleSet>,

    /// Only this vertical; with a TARGET, check that under this vertical's prefix and settings
    #[arg(long, value_name = "V")]
    vertical: Option<String>,

    /// Ask a model for a second opinion, which never fails the check
    #[arg(long)]
    deep: bool,

    /// The model to ask: a name in the config, a provider, or PROVIDER:MODEL
    #[arg(long, value_name = "NAME", requires = "deep")]
    model: Option<String>,

    #[command(flatten)]
    server: ServerArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let sources = args.server.sources(&args.target)?;
    let model = args.deep.then(|| deep::choose(args.model.as_deref(), globals)).transpose()?;
    let (mut servers, only) = match (sources.as_slice(), globals.named_target()?) {
        ([], Some(target @ (Target::Remote(_) | Target::Stack(_)))) => {
            let report = deployed(&args, target, globals).await?;
            let remarks = report.findings.iter().map(|finding| Remark { finding, place: None });
            return print(&report, &remarks.collect::<Vec<_>>(), globals.format);
        }
        ([], _) => configured(&args, globals).await?,
        ([source], _) => (vec![given(source, &args, globals).await?], None),
        _ => bail!("give either a TARGET or a command after `--`"),
    };
    for server in &mut servers {
        server.profile.rulebook.rules = args.rules.unwrap_or(server.profile.rulebook.rules);
    }
    // The others are checked too, since names collide and tools look alike across verticals.
    server::check_together(&mut servers);
    servers.retain(|server| only.as_ref().is_none_or(|only| server.profile.id == *only));
    if let Some(model) = &model {
        deep::review(model, &mut servers).await;
    }
    let reports: Vec<_> = servers.iter().map(|server| server.report(!sources.is_empty())).collect();
    let remarks: Vec<_> = servers.iter().flat_map(excerpt::remarks).collect();
    print(&Report::merge(&reports), &remarks, globals.format)
}

fn print(report: &Report, remarks: &[Remark<'_>], format: Format) -> anyhow::Result<Exit> {
    match format {
        Format::Text => output::styled(&text::render(report, remarks))?,
        Format::Json => output::json(report)?,
        Format::Sarif => output::json(&sarif::log(remarks))?,
        Format::Github => output::line(github::render(report, remarks))?,
    }
    Ok(Exit::findings_if(report.summary.errors > 0))
}

/// Every vertical of the config, and the one that is to be shown alone.
async fn configured(
    args: &Args,
    globals: &Globals,
) -> anyhow::Result<(Vec<Server>, Option<VerticalId>)> {
    if globals.config_source()?.path.is_none() {
        output::note("There is no TARGET and no portico.toml, so this checks the demo.");
    }
    let app = globals.app_in_memory()?;
    let only = args.vertical.as_ref().map(|name| app.config.vertical_id(name)).transpose()?;
    let servers = join_all(app.plan().await?.verticals.into_iter().map(Server::probe)).await;
    Ok((servers, only.cloned()))
}

/// A TARGET needs no config, and reads one only for the settings of `--vertical`.
async fn given(source: &Source, args: &Args, globals: &Globals) -> anyhow::Result<Server> {
    let mut profile = match &args.vertical {
        Some(name) if globals.config_source()?.path.is_some() => {
            let config = globals.config()?;
            let id = config.vertical_id(name).ok();
            id.map_or_else(|| Profile::new(name), |id| config.profile(id, &config.verticals[id]))
        }
        Some(name) => Profile::new(name),
        None => Profile { namespace: Default::default(), ..Profile::new(&short_name(source)) },
    };
    if let Source::Url(url) = source {
        profile.url = Some(url.to_url());
    }
    let listing = source.load(&args.server, globals).await?;
    Ok(Server::new(profile, listing.offer, listing.saved))
}

/// What findings give as the vertical. Their ids depend on it, so no folder or port is part of it.
fn short_name(source: &Source) -> String {
    match source {
        Source::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into(),
        Source::Url(url) => url.host_str().unwrap_or_default().into(),
        Source::Release(query) => query.vertical.clone().unwrap_or_else(|| "release".into()),
        Source::Stdin | Source::Command(..) => "server".into(),
    }
}

/// What a deployment's last refresh found.
async fn deployed(args: &Args, target: Target, globals: &Globals) -> anyhow::Result<Report> {
    ensure!(
        args.rules.is_none() && !args.deep,
        "{target} reports its last refresh; --rules and --deep need a TARGET, such as V@published"
    );
    if let Target::Remote(url) = &target {
        let path =
            args.vertical.as_ref().map_or("/feedback".into(), |name| format!("/feedback/{name}"));
        return globals.remote(url.clone()).get(&path).await;
    }
    let catalog = Reader::new(&globals.store().await?).catalog(&View::Published).await?;
    let reports = catalog.unwrap_or_default().reports;
    match &args.vertical {
        None => Ok(Report::merge(reports.values())),
        Some(name) => reports
            .get(&**name)
            .cloned()
            .ok_or_else(|| anyhow::anyhow!("{target} has no vertical {name}")),
    }
}
