use std::time::Duration;

use anyhow::Context;
use jiff::Timestamp;
use portico_access::Grant;
use portico_config::{WebUrl, parse_duration};
use serde::Deserialize;
use serde_json::json;

use super::token::Issuer;
use crate::{
    Exit,
    globals::{Globals, Target},
    output,
};

/// Print an expiring URL at which a team can try its own candidate in ChatGPT
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_name = "V")]
    vertical: String,

    /// How long it works; with --remote, at most as long as your token
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = parse_duration)]
    ttl: Duration,

    /// Where the Portico is reached [default: its public URL, else that of `portico dev`]
    #[arg(long, value_name = "URL")]
    public_url: Option<WebUrl>,
}

#[derive(Deserialize)]
struct Preview {
    token: String,
    expires: Timestamp,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let (Preview { token, expires }, known_url) = match globals.target()? {
        Target::Remote(url) => {
            let query = serde_urlencoded::to_string([
                ("vertical", args.vertical.clone()),
                ("seconds", args.ttl.as_secs().to_string()),
            ])?;
            let preview =
                globals.remote(url.clone()).post(&format!("/previews?{query}"), &json!({})).await?;
            (serde_json::from_value(preview).context("the reply holds no preview")?, Some(url))
        }
        _ => {
            let issuer = Issuer::of(globals).await?;
            let vertical = issuer.app.config.vertical_id(&args.vertical)?.clone();
            let (token, expires) = issuer.issue(Grant::Preview { vertical }, args.ttl)?;
            (Preview { token, expires }, issuer.app.config.public_url.clone())
        }
    };
    let base = match args.public_url.or(known_url) {
        Some(url) => url,
        None => super::dev::default_url(globals)?,
    };
    let url = base.route(&format!("/mcp/preview/{token}"));
    output::note(format!("Anyone with this URL can call {} until {expires}.", args.vertical));
    let described = json!({"url": url, "vertical": args.vertical, "expires": expires});
    globals.format.print(&described, || &url)?;
    Ok(Exit::Fine)
}
