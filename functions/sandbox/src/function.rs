use std::process::ExitCode;

use portico_app::{Program, lambda, stamp};

/// Runs as a Lambda function.
pub fn run(program: Program) -> ExitCode {
    lambda::start(stamp!("sandbox"), program);
    lambda::serve_pages(|app| {
        let origin = app.config.public_url.as_ref().map(|url| url.route(""));
        Ok(crate::router(app, origin))
    })
}
