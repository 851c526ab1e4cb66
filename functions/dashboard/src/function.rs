use std::process::ExitCode;

use portico_app::{Program, lambda, stamp};

/// Runs as a Lambda function.
pub fn run(program: Program) -> ExitCode {
    lambda::start(stamp!("dashboard"), program);
    lambda::serve_pages(|app| Ok(crate::router(app)))
}
