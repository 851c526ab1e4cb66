use lambda_runtime::{Error, LambdaEvent, service_fn};
use serde_json::Value;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    portico_app::lambda::start_logging();
    lambda_runtime::run(service_fn(async |LambdaEvent::<Value> { payload, context }| {
        portico_fn_refresh::handle(payload, context.deadline()).await.map_err(Error::from)
    }))
    .await
}
