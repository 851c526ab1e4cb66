//! The `portico` command. Each subcommand is a module under [`commands`].

mod commands;
mod globals;
mod listing;
mod output;
mod remote;
mod replay;
mod secrets;
mod server;
mod session;
mod stack;
mod stdio;

use std::{path::Path, process::ExitCode, thread};

use clap::Parser;
use portico_app::{LogFormat, start_logging};
use portico_config::{Environment, load_dotenv};
use tokio::runtime::{Builder, Runtime};

use crate::{commands::Command, globals::Globals};

/// One MCP endpoint in front of many teams' MCP servers
#[derive(Parser)]
#[command(name = "portico", bin_name = "portico", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

const AFTER_HELP: &str = "\
New here? `portico dev` serves the demo.

Exit codes: 0 fine; 1 error findings, breaking changes or a failed call; 2 could not run.";

/// How a command that could run ended. One that could not returns an error, and exits with 2.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Exit {
    Fine = 0,
    /// Error findings, breaking changes or a failed call.
    Findings = 1,
}

impl Exit {
    pub(crate) fn findings_if(found: bool) -> Self {
        if found { Self::Findings } else { Self::Fine }
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    match run() {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

fn run() -> anyhow::Result<Exit> {
    load_dotenv(Path::new(""))?;
    let Cli { command, globals } = Cli::parse();
    // A desktop host starts `serve` in a folder of its own choosing.
    if let Some(folder) = globals.config_path().as_deref().and_then(Path::parent) {
        load_dotenv(folder)?;
    }
    start_logging(&Environment::of_process(), command.log_level(), LogFormat::Text)?;

    let runtime = runtime()?;
    let exit = runtime.block_on(command.run(&globals));
    // A read of stdin cannot be interrupted, and would keep the process alive.
    runtime.shutdown_background();
    exit
}

/// On half the cores: the store and the verticals are on this machine too, and workers that compete
/// with them spend their time waking one another.
fn runtime() -> std::io::Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    if std::env::var_os("TOKIO_WORKER_THREADS").is_none() {
        builder.worker_threads(thread::available_parallelism().map_or(1, |n| n.get().div_ceil(2)));
    }
    builder.enable_all().build()
}
