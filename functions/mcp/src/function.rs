use std::process::ExitCode;

use portico_app::{Program, lambda, stamp};

/// Runs as a Lambda function.
pub fn run(program: Program) -> ExitCode {
    lambda::start(stamp!("mcp"), program);
    lambda::serve_endpoint(|app, proxy| Ok(crate::router(crate::Endpoint::of(app, proxy)?)))
}
