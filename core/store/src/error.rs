use std::error::Error;

use aws_sdk_dynamodb::error::{BuildError, ProvideErrorMetadata, SdkError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    /// Down, slow or throttling: the same request may work later.
    #[error("the store is not available: {0}")]
    Unavailable(String),
    #[error("the store refused a request: {0}")]
    Refused(String),
    /// A conditional write lost to another writer.
    #[error("another writer changed the store at the same time; try again")]
    Conflict,
    #[error(
        "the store holds an item in format {found}, and this version of Portico reads formats up \
         to {known}; upgrade Portico"
    )]
    NewerFormat { found: u64, known: u64 },
    #[error("the store holds a damaged item: {0}")]
    Damaged(String),
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E>> for StoreError {
    fn from(error: SdkError<E>) -> Self {
        let SdkError::ServiceError(service) = &error else {
            return Self::Unavailable(root_cause(&error));
        };
        let status = service.raw().status();
        let code = error.code().map_or_else(|| format!("HTTP {status}"), String::from);
        let message = error.message().unwrap_or("no reason given");
        let described = format!("{code}: {message}");
        // A cancelled transaction lists one reason for each of its actions in the message.
        let cancelled_by =
            |reason| code == "TransactionCanceledException" && message.contains(reason);
        match code.as_str() {
            "ConditionalCheckFailedException" | "TransactionConflictException" => Self::Conflict,
            _ if cancelled_by("ConditionalCheckFailed") || cancelled_by("TransactionConflict") => {
                Self::Conflict
            }
            "ProvisionedThroughputExceededException"
            | "RequestLimitExceeded"
            | "ThrottlingException" => Self::Unavailable(described),
            _ if status.is_server_error() || cancelled_by("Throttling") => {
                Self::Unavailable(described)
            }
            _ => Self::Refused(described),
        }
    }
}

impl From<BuildError> for StoreError {
    fn from(error: BuildError) -> Self {
        Self::Refused(error.to_string())
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
