//! Portico as a library, for a company that compiles verticals of its own into it.
//!
//! A [`tool`] is an async function, a [`ToolServer`] holds some, and [`Portico`] is the `portico`
//! command with such servers inside. `portico new` writes a crate that shows all three.

mod cases;
mod commands;
pub mod functions;
mod globals;
mod listing;
mod output;
mod program;
mod remote;
mod replay;
mod scaffold;
mod secrets;
mod server;
mod session;
mod stack;
mod stdio;
mod testing;

use std::{process::ExitCode, thread};

use clap::Parser;
use portico_app::{LogFormat, start_logging};
pub use portico_protocol::User;
#[doc(hidden)]
pub use portico_verticals::macro_support;
pub use portico_verticals::{
    Call, Setup, SetupFailure, ToolError, ToolFn, ToolServer, WidgetPage, http_client, tool,
};
pub use program::{Demo, Portico};
pub use testing::TestHost;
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

fn main(portico: Portico) -> ExitCode {
    match run(portico) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

fn run(portico: Portico) -> anyhow::Result<Exit> {
    let Cli { command, mut globals } = Cli::parse();
    globals.portico = portico;
    globals.load_environment()?;
    start_logging(globals.environment(), command.log_level(), LogFormat::Text)?;
    portico_app::use_aws_profiles();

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
