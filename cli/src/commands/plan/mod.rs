mod text;

use std::{fs::OpenOptions, io::Write, path::PathBuf};

use anyhow::{Context, bail, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use portico_ledger::{Forecast, Refresher};
use portico_protocol::Offer;

use super::check;
use crate::{
    Exit,
    globals::{Globals, Target},
    listing::{ServerArgs, Source},
    output::{self, Format},
};

/// Say what a refresh would do if TARGET were the vertical's server, before it is deployed
///
/// It is the refresh's own decision, with the vertical's rules, overlays and waivers, and it writes
/// nothing. Exits with 1 if a tool would newly be withheld, or a call that works today would not.
///
/// TARGET is probed from here, with no credential but your --header. With --remote, what it offers
/// is sent there. A saved list has only tools, so all else is taken to be as it was, and a widget
/// that it newly links to be sound.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_name = "V")]
    vertical: String,

    /// A URL or a saved tools/list (`-` for stdin); or leave it out and give a command after `--`
    target: Option<String>,

    /// Also append the plan to this file as Markdown, such as to a job's summary
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,

    /// Also write the findings to this file, for code scanning
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,

    #[command(flatten)]
    server: ServerArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let sources = args.server.sources(&args.target)?;
    let [source] = sources.as_slice() else {
        bail!("give either a TARGET or a command after `--`")
    };
    ensure!(
        !matches!(source, Source::Release(_)),
        "{source} is no server; `diff` compares releases"
    );
    let listing = source.load(&args.server, globals).await?;
    let forecast = forecast(&args.vertical, &listing.offer, globals).await?;

    let remarks = check::place(&forecast.report.findings, &listing);
    if let Some(path) = &args.summary {
        let file = OpenOptions::new().append(true).create(true).open(path);
        let written = file.and_then(|mut file| writeln!(file, "{}", text::markdown(&forecast)));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some(path) = &args.sarif {
        let written = std::fs::write(path, format!("{:#}\n", check::sarif::log(&remarks)));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    match globals.format {
        Format::Text => output::line(text::plain(&forecast))?,
        Format::Json => output::json(&forecast)?,
        Format::Sarif => output::json(&check::sarif::log(&remarks))?,
        Format::Github => {
            output::line(check::github::render(&forecast.report, &remarks))?;
            output::line(text::annotations(&forecast))?;
        }
    }
    Ok(Exit::findings_if(forecast.harmful))
}

async fn forecast(vertical: &str, offer: &Offer, globals: &Globals) -> anyhow::Result<Forecast> {
    let app = match globals.target()? {
        Target::Remote(url) => {
            let name = utf8_percent_encode(vertical, NON_ALPHANUMERIC);
            return globals.remote(url).ask(&format!("/control/plan/{name}"), offer).await;
        }
        // Opening a folder would make a store in it.
        Target::Data(folder) if !folder.exists() => {
            output::note(format!("There is no store in {}, so all is new.", folder.display()));
            globals.app_in_memory()?
        }
        _ => globals.app().await?,
    };
    let refresher = Refresher::new(app.plan().await?, app.ledger.clone());
    Ok(refresher.forecast(app.config.vertical_id(vertical)?, offer.clone()).await?)
}
