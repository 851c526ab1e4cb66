use portico_ledger::Ledger;

use super::{WriteArgs, existing_store, print, text};
use crate::{Exit, globals::Globals};

/// Hold every change to what hosts see, as during a review, until `unfreeze`
///
/// Teams' changes, new verticals and config edits wait, and calls go on as for any held change.
/// Sign-ins, `expose`, `suspend` and an operator's `rollback` still apply at once. `publish`,
/// and `retire` or `resume` where they change the list, need `--force`.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(Args { write }: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let ledger = Ledger::stored(&existing_store(globals).await?);
    let outcome = ledger.freeze(&write.actor.actor(globals), write.dry_run).await?;
    print(&outcome, &text::freeze(&outcome.status), globals)
}
