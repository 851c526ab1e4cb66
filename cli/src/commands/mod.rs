//! One module a command, each with its `Args` (whose doc comment is its help) and its `run`.

mod add;
mod audit;
mod bundle;
mod call;
mod check;
mod dev;
mod diff;
mod doctor;
mod eval;
mod explain;
mod init;
mod list;
mod logs;
mod manifest;
mod mock;
mod new;
mod plan;
mod preview;
mod releases;
mod replay;
mod revoke;
mod rotate_key;
mod serve;
mod store;
mod token;
mod tokens;
mod verify;

use tracing::Level;

use crate::{Exit, globals::Globals, output::Format};

macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident => $($module:ident)::+,)*) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($(#[$attribute])* $name($($module)::+::Args),)*
        }

        impl Command {
            async fn dispatch(self, globals: &Globals) -> anyhow::Result<Exit> {
                match self {
                    $(Self::$name(args) => $($module)::+::run(args, globals).await,)*
                }
            }

            fn name(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => stringify!($name),)*
                }
            }
        }
    };
}

// In the order of `--help`.
commands! {
    // Serving and calling
    Dev => dev,
    Serve => serve,
    List => list,
    Call => call,

    // Setting up
    Init => init,
    Add => add,
    New => new,
    Bundle => bundle,
    Rehearse => releases::rehearse,
    Doctor => doctor,
    Token => token,
    Tokens => tokens,
    Revoke => revoke,
    Preview => preview,
    RotateKey => rotate_key,

    // Checking
    #[command(visible_alias = "conformance")]
    Check => check,
    Explain => explain,
    Diff => diff,
    Plan => plan,
    Eval => eval,
    Verify => verify,

    // Releasing
    Refresh => releases::refresh,
    Status => releases::status,
    Publish => releases::publish,
    Rollback => releases::rollback,
    Retire => releases::retire,
    Suspend => releases::suspend,
    Resume => releases::resume,
    Freeze => releases::freeze,
    Unfreeze => releases::unfreeze,
    Manifest => manifest,

    // Watching
    Logs => logs,
    Audit => audit,
    Replay => replay,
    Forget => releases::forget,

    // Standing in for other servers
    Mock => mock,
    Store => store,
}

impl Command {
    pub(crate) async fn run(self, globals: &Globals) -> anyhow::Result<Exit> {
        let is_report = matches!(globals.format, Format::Sarif | Format::Github);
        let reports = matches!(self.name(), "Check" | "Plan");
        anyhow::ensure!(!is_report || reports, "only `check` and `plan` have that format");
        self.dispatch(globals).await
    }

    /// Servers say what they do; the other commands have their results to show.
    pub(crate) fn log_level(&self) -> Level {
        match self {
            // A line for each made-up call would scroll the URLs away.
            Self::Dev(dev) if dev.demo_traffic => Level::WARN,
            Self::Dev(_) | Self::Serve(_) => Level::INFO,
            _ => Level::WARN,
        }
    }
}
