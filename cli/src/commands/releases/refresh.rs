use anyhow::Context;
use portico_ledger::{Outcome, RefreshOptions};
use serde_json::json;

use super::{WriteArgs, print, text};
use crate::{
    Exit,
    globals::{Globals, Target},
    stack::Stack,
};

/// Probe the verticals now, and publish what may pass
///
/// With --stack it is the stack's refresh function that does so, with the deployed config. With
/// --remote, only the token's verticals are probed.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(Args { write }: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let (actor, dry_run) = (write.actor.actor(globals), write.dry_run);
    let outcome: Outcome = if let Target::Stack(name) = globals.target()? {
        let event =
            json!({"action": "refresh", "who": actor.who, "why": actor.why, "dryRun": dry_run});
        serde_json::from_value(Stack(&name).invoke(&event).await?)
            .context("the refresh ran, but its answer cannot be read; see `portico status`")?
    } else if let Target::Remote(url) = globals.target()? {
        write.send(None, globals.remote(url)).await?
    } else {
        let options = RefreshOptions { dry_run, ..RefreshOptions::default() };
        globals.app().await?.refresh_as(&actor, options).await?
    };
    print(&outcome, &text::overview(&outcome.status), globals)
}
