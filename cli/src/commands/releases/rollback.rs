use portico_ledger::Command;

use super::WriteArgs;
use crate::{Exit, globals::Globals};

/// Go back to a vertical's previous release, and pin it there
///
/// Restores definitions, not the team's server. Refreshes publish nothing for the vertical until
/// the next `publish`. The other verticals are untouched. If the team has already gone back to an
/// older release by itself, nothing changes without `--to`.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_name = "V")]
    vertical: String,

    /// Go back to this release, from those that `status V` lists
    #[arg(long, value_name = "RELEASE")]
    to: Option<String>,

    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let command = Command::Rollback { vertical: args.vertical.into(), to: args.to };
    args.write.apply(command, globals).await
}
