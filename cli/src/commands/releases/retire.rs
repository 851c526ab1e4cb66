use portico_ledger::Command;

use super::{SubjectArgs, WriteArgs};
use crate::{Exit, globals::Globals};

/// Take a tool or a vertical out of the catalog, until `resume`
///
/// ChatGPT drops a tool at its next scan, and takes it back only after a review. To stop calls
/// for a while, use `suspend`.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    subject: SubjectArgs,

    /// Keep the tool, and stop accepting calls in its earlier shapes; this cannot be undone
    #[arg(long)]
    previous: bool,

    /// Change the list even during a freeze
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let command = if args.previous { Command::RetirePrevious } else { Command::Retire };
    args.write.apply_forced(command(args.subject.into()), args.force, globals).await
}
