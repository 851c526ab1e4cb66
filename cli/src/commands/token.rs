use std::time::Duration;

use anyhow::{Context, bail};
use jiff::Timestamp;
use portico_access::{Grant, Pass};
use portico_app::App;
use portico_config::parse_duration;
use portico_protocol::VerticalId;
use serde_json::json;

use crate::{
    Exit,
    globals::{Globals, Target},
    output,
};

/// Print an access token for the dashboards: a reviewer's, or one team's
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Open only this vertical; repeat it for a team that has several
    #[arg(long, value_name = "V", value_delimiter = ',')]
    vertical: Vec<String>,

    /// How long it works
    #[arg(long, value_name = "DURATION", default_value = "30d", value_parser = parse_duration)]
    ttl: Duration,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let issuer = Issuer::of(globals).await?;
    let verticals = args.vertical.iter().map(|name| issuer.app.config.vertical_id(name).cloned());
    let verticals: Vec<VerticalId> = verticals.collect::<Result<_, _>>()?;
    let grant = match verticals.as_slice() {
        [] => Grant::Reviewer,
        _ => Grant::Team { verticals: verticals.clone() },
    };
    let (token, expires) = issuer.issue(grant, args.ttl)?;

    let opens = if verticals.is_empty() { "every vertical".into() } else { verticals.join(", ") };
    output::note(format!("Opens {opens} on {} until {expires}.", globals.target()?));
    let described = json!({"token": token, "verticals": verticals, "expires": expires});
    globals.format.print(&described, || &token)?;
    Ok(Exit::Fine)
}

/// Signs with the target's secret.
pub(super) struct Issuer {
    pub(super) app: App,
}

impl Issuer {
    pub(super) async fn of(globals: &Globals) -> anyhow::Result<Self> {
        let mut app = match globals.target()? {
            Target::Stack(_) => globals.app().await?,
            Target::Data(_) | Target::Store(_) => globals.app_in_memory()?,
            Target::Remote(_) => {
                bail!("making a token needs the secret: use --stack, not --remote")
            }
        };
        globals.ensure_secret(&mut app)?;
        Ok(Self { app })
    }

    pub(super) fn issue(&self, grant: Grant, ttl: Duration) -> anyhow::Result<(String, Timestamp)> {
        let pass = Pass::lasting(grant, ttl);
        let tokens = self.app.tokens().context("no signing secret is set")?;
        Ok((tokens.issue(&pass), pass.expires))
    }
}
