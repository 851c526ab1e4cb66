use std::time::Duration;

use anyhow::{Context, bail};
use jiff::Timestamp;
use portico_access::{Grant, Pass, Tokens};
use portico_app::App;
use portico_config::parse_duration;
use portico_ledger::{Ledger, NamedToken};
use portico_protocol::VerticalId;
use serde_json::json;

use super::releases::ActorArgs;
use crate::{
    Exit,
    globals::{Globals, Target},
    output,
};

/// Print an access token: a reviewer's, or one team's
///
/// Give it a --name, and it can be revoked alone and is in the audit trail. Without one, only a new
/// secret ends it early.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What `tokens`, `revoke` and the audit trail call it
    #[arg(long)]
    name: Option<String>,

    /// Let it refresh, publish, roll back, retire, suspend and resume its verticals with --remote
    #[arg(long, requires = "name")]
    write: bool,

    /// Open only this vertical; repeat it for a team that has several
    #[arg(long, value_name = "V", value_delimiter = ',')]
    vertical: Vec<String>,

    /// How long it works
    #[arg(long, value_name = "DURATION", default_value = "30d", value_parser = parse_duration)]
    ttl: Duration,

    #[command(flatten)]
    actor: ActorArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let issuer = Issuer::of(globals).await?;
    let verticals = args.vertical.iter().map(|name| issuer.app.config.vertical_id(name).cloned());
    let verticals: Vec<VerticalId> = verticals.collect::<Result<_, _>>()?;
    let grant = match verticals.as_slice() {
        [] => Grant::Reviewer,
        _ => Grant::Team { verticals: verticals.clone() },
    };
    let (token, expires) = match args.name.clone() {
        None => issuer.issue(grant, args.ttl)?,
        Some(name) => {
            let pass = Pass::lasting(grant, args.ttl);
            let (token, id) = issuer.tokens()?.issue_named(&pass)?;
            let (write, created, expires) = (args.write, Timestamp::now(), pass.expires);
            let named =
                NamedToken { name, id, verticals: verticals.clone(), write, created, expires };
            let ledger = Ledger::stored(&globals.store().await?);
            ledger.add_token(&named, &args.actor.actor(globals)).await?;
            (token, expires)
        }
    };

    let opens = if verticals.is_empty() { "every vertical".into() } else { verticals.join(", ") };
    let may = if args.write { "Opens and may change" } else { "Opens" };
    output::note(format!("{may} {opens} on {} until {expires}.", globals.target()?));
    let described = json!({"token": token, "verticals": verticals, "expires": expires, "name": args.name, "write": args.write});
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
        Ok((self.tokens()?.issue(&pass), pass.expires))
    }

    fn tokens(&self) -> anyhow::Result<Tokens> {
        self.app.tokens().context("no signing secret is set")
    }
}
