use axum::{
    Json,
    extract::rejection::{JsonRejection, QueryRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use portico_access::TokenError;
use portico_ledger::{Error, Refusal};
use serde_json::json;

/// Sent as `{error}`.
pub(super) struct ControlError {
    status: StatusCode,
    message: String,
}

impl ControlError {
    pub(super) fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }
}

impl From<TokenError> for ControlError {
    fn from(error: TokenError) -> Self {
        Self::new(error.status(), error)
    }
}

impl From<Error> for ControlError {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Refused(Refusal::NotYours(_) | Refusal::OperatorOnly(_)) => {
                StatusCode::FORBIDDEN
            }
            Error::Refused(Refusal::NoSuchRelease(_) | Refusal::UnknownVertical { .. }) => {
                StatusCode::NOT_FOUND
            }
            // Its text may name the stack's tables and roles.
            Error::Store(cause) => {
                tracing::warn!("{cause}");
                let message = "The store failed, and the function's log says how. Try again.";
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, message);
            }
            _ => StatusCode::CONFLICT,
        };
        Self::new(status, error)
    }
}

impl From<JsonRejection> for ControlError {
    fn from(rejection: JsonRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl From<QueryRejection> for ControlError {
    fn from(rejection: QueryRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl IntoResponse for ControlError {
    fn into_response(self) -> Response {
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer realm=\"portico\"")];
        let challenge = (self.status == StatusCode::UNAUTHORIZED).then_some(challenge);
        (self.status, challenge, Json(json!({"error": self.message}))).into_response()
    }
}
