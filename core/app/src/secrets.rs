//! JSON secrets in Secrets Manager.

use std::error::Error;

use aws_sdk_secretsmanager::{
    Client,
    error::{DisplayErrorContext, ProvideErrorMetadata, SdkError},
};
use portico_protocol::{Object, json};
use serde_json::Value;

use crate::{SetupError, aws::aws_config};
use portico_config::Environment;

/// Adds the keys of a JSON secret in Secrets Manager to `environment`.
pub(crate) async fn add_secret(environment: &mut Environment, id: &str) -> Result<(), SetupError> {
    environment.extend(read_secret(id).await?.into_iter().filter_map(
        |(name, value)| match value {
            Value::Null => None,
            Value::String(text) => Some((name, text)),
            other => Some((name, other.to_string())),
        },
    ));
    Ok(())
}

pub(crate) async fn read_secret(id: &str) -> Result<Object, SetupError> {
    let request = Client::new(aws_config().await).get_secret_value().secret_id(id);
    let secret = Box::pin(request.send()).await.map_err(|error| failure(id, &error))?;
    match json::parse(secret.secret_string().unwrap_or_default().as_bytes(), 8) {
        Ok(Value::Object(keys)) => Ok(keys),
        _ => {
            let problem = r#"it must be a JSON object, such as {"SHOP_TOKEN": "…"}"#.into();
            Err(SetupError::Secret { id: id.into(), problem })
        }
    }
}

pub(crate) async fn write_secret(id: &str, keys: Object) -> Result<(), SetupError> {
    let request = Client::new(aws_config().await).put_secret_value().secret_id(id);
    let request = request.secret_string(Value::Object(keys).to_string());
    Box::pin(request.send()).await.map(drop).map_err(|error| failure(id, &error))
}

fn failure(id: &str, error: &SdkError<impl Error + ProvideErrorMetadata + 'static>) -> SetupError {
    let problem = match error.code() {
        Some(code) => format!("{code}: {}", error.message().unwrap_or_default()),
        // A reply that could not be read may hold the secret, so none is quoted.
        None if error.raw_response().is_some() => "the reply cannot be read".into(),
        None => DisplayErrorContext(error).to_string(),
    };
    SetupError::Secret { id: id.into(), problem }
}
