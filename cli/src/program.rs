//! What a `main` says about its Portico.

use std::process::ExitCode;

use futures_util::future::LocalBoxFuture;
use portico_app::Program;
use portico_verticals::{Builtins, Setup, SetupFailure, ToolServer};
use serde_json::Value;

/// Portico, with the verticals that are compiled into it.
#[derive(Clone, Default)]
pub struct Portico {
    pub(crate) program: Program,
    pub(crate) demo: Option<Demo>,
}

/// What the released binary serves where there is no config.
#[doc(hidden)]
#[derive(Clone)]
pub struct Demo {
    pub config: &'static str,
    pub verticals: Builtins,
    /// A text that only a program with these verticals contains.
    pub mark: &'static str,
    /// Holds the made-up conversation of this number, for `dev --demo-traffic`.
    pub converse: for<'a> fn(u64, &'a DemoCaller<'a>) -> LocalBoxFuture<'a, ()>,
}

/// From a built-in vertical and a call's params, in its own names, to the structured result.
type DemoCaller<'a> = dyn Fn(&'static str, Value) -> LocalBoxFuture<'a, Value> + 'a;

impl Portico {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a vertical, which a config then serves with `builtin = "NAME"`.
    ///
    /// `server` runs when a process starts, and when `bundle` or `doctor` checks the config. So it
    /// must not wait for the network: connect on first use.
    ///
    /// # Panics
    /// If the name is taken.
    pub fn vertical<S: Send + Sync + 'static>(
        mut self,
        name: &'static str,
        server: impl Fn(&Setup) -> Result<ToolServer<S>, SetupFailure> + Send + Sync + 'static,
    ) -> Self {
        self.program.builtins = self.program.builtins.with(name, server);
        self
    }

    #[doc(hidden)]
    pub fn with_demo(demo: Demo) -> Self {
        let builtins = demo.verticals.clone();
        let program = Program { builtins, config: demo.config.as_bytes(), manifest: &[] };
        Self { program, demo: Some(demo) }
    }

    /// Runs the command that the process was started with.
    pub fn run(self) -> ExitCode {
        crate::main(self)
    }
}
