use portico_ledger::Ledger;

use super::{WriteArgs, existing_store, print, text};
use crate::{Exit, globals::Globals};

/// End a freeze, and publish what has waited only for that
///
/// Ships what the last refresh stored, without asking the teams' servers again. `--dry-run` shows
/// what would flow. What needs a `publish` stays held.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(Args { write }: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let ledger = Ledger::stored(&existing_store(globals).await?);
    let outcome = ledger.unfreeze(&write.actor.actor(globals), write.dry_run).await?;
    print(&outcome, &text::overview(&outcome.status), globals)
}
