use portico_ledger::Command;

use super::{SubjectArgs, WriteArgs};
use crate::{Exit, globals::Globals};

/// Bring back a tool or a vertical that is suspended or retired
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    subject: SubjectArgs,

    /// Change the list even during a freeze
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    args.write.apply_forced(Command::Resume(args.subject.into()), args.force, globals).await
}
