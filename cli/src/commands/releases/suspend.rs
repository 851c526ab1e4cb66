use portico_ledger::Command;

use super::{SubjectArgs, WriteArgs, short_text};
use crate::{Exit, globals::Globals};

/// Refuse the calls of a tool or a vertical, and keep it listed, until `resume`
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    subject: SubjectArgs,

    /// What callers are told
    #[arg(long, short, value_name = "TEXT", value_parser = short_text)]
    #[arg(default_value = "Please try again later.")]
    message: String,

    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let command = Command::Suspend { subject: args.subject.into(), message: args.message };
    args.write.apply(command, globals).await
}
