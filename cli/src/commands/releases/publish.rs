use portico_ledger::Command;
use portico_releases::CandidateId;

use super::WriteArgs;
use crate::{Exit, globals::Globals};

/// Publish a vertical's held changes, as `status` shows them
///
/// Ships what the last refresh stored, without asking the team's server again, and never a tool
/// with an error finding. It also lifts the pin that a rollback left.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_name = "V")]
    vertical: String,

    /// Publish only this tool, prompt or resource; may be repeated
    #[arg(long, value_name = "NAME")]
    tool: Vec<String>,

    /// Fail unless this is still the candidate
    #[arg(long, value_name = "ID")]
    candidate: Option<String>,

    /// Also publish a less safe hint, or a breaking change that has no adapter; and pass a freeze
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let command = Command::Publish {
        vertical: args.vertical.into(),
        only: args.tool,
        candidate: args.candidate.map(CandidateId),
        force: args.force,
    };
    args.write.apply(command, globals).await
}
