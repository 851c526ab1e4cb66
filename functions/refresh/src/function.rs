use std::process::ExitCode;

use lambda_runtime::{Error, LambdaEvent, service_fn};
use portico_app::{Program, lambda, stamp};
use serde_json::Value;

/// Runs as a Lambda function.
pub fn run(program: Program) -> ExitCode {
    lambda::start(stamp!("refresh"), program);
    // The template runs this binary a second time, behind the API.
    if std::env::var_os("PORTICO_SERVES").is_some_and(|routes| routes == "control") {
        return lambda::serve_control(crate::control::router);
    }
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn serve() -> Result<(), Error> {
    lambda_runtime::run(service_fn(async |LambdaEvent::<Value> { payload, context }| {
        crate::handle(payload, context.deadline()).await.map_err(Error::from)
    }))
    .await
}
