//! The one map from what went wrong to a JSON-RPC error and an HTTP status.

use http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Era, MODERN_VERSION, VERSIONS, json::JsonError};

/// The error codes that JSON-RPC and MCP define.
pub mod code {
    pub const PARSE_ERROR: i64 = -32700;
    pub const INVALID_REQUEST: i64 = -32600;
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const INTERNAL_ERROR: i64 = -32603;
    /// Legacy only; the modern era uses [`INVALID_PARAMS`].
    pub const RESOURCE_NOT_FOUND: i64 = -32002;
    pub const HEADER_MISMATCH: i64 = -32020;
    pub const MISSING_CAPABILITY: i64 = -32021;
    pub const UNSUPPORTED_VERSION: i64 = -32022;
    /// Legacy only.
    pub(super) const URL_ELICITATION_REQUIRED: i64 = -32042;
}

/// The `error` member of a JSON-RPC response.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, thiserror::Error)]
#[error("{message} (code {code})")]
pub struct RpcError {
    pub code: i64,
    #[serde(default)]
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

impl RpcError {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }
}

/// What stands between a caller and something that needs a sign-in.
#[derive(Debug)]
pub struct SignInNeeded {
    pub message: &'static str,
    /// For `WWW-Authenticate`; `None` where nobody can sign in, as over stdio.
    pub challenge: Option<String>,
    /// They are, but lack a scope.
    pub is_signed_in: bool,
}

/// Why a request gets an error in place of a result.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("The request cannot be read: {0}")]
    Unreadable(#[from] JsonError),
    #[error("The request is larger than the limit of {limit} bytes; send less data")]
    TooLarge { limit: usize },
    #[error("Invalid request: {0}")]
    InvalidRequest(&'static str),
    #[error("Add {0:?} to params._meta: protocol {MODERN_VERSION} requires it on every request")]
    MissingMeta(&'static str),
    #[error("The {header} header {problem}")]
    HeaderMismatch { header: String, problem: &'static str },
    #[error("Unsupported protocol version {requested:?}")]
    UnsupportedVersion { requested: String },
    #[error("Method not found: {0}")]
    UnknownMethod(String),
    #[error("Invalid params: {0}")]
    InvalidParams(&'static str),
    #[error("Unknown tool: {0}")]
    UnknownTool(String),
    #[error("Unknown prompt: {0}")]
    UnknownPrompt(String),
    #[error("Resource not found: {0}")]
    UnknownResource(String),
    #[error("Unknown scope {scope:?}. Valid scopes: {}", valid.join(", "))]
    UnknownScope { scope: String, valid: Vec<String> },
    #[error("There is no {0}")]
    UnknownCatalog(String),
    #[error("The catalog is not available yet; try again in a few seconds")]
    CatalogUnavailable,
    #[error("{}", .0.message)]
    SignIn(SignInNeeded),
    #[error("{0}")]
    Internal(String),
    /// A vertical's own error, which keeps its code and data.
    #[error("{}", .0.message)]
    Relayed(RpcError),
}

impl Fault {
    /// The status and error for a host of the given era.
    ///
    /// Legacy hosts take 404 to mean that their session expired, so most of their errors are 200s.
    pub fn to_wire(&self, era: Era) -> (StatusCode, RpcError) {
        use StatusCode as Status;
        let by_era = |modern, legacy| if era == Era::Modern { modern } else { legacy };
        let (status, code, data) = match self {
            Self::Unreadable(JsonError::Syntax(_)) => {
                (Status::BAD_REQUEST, code::PARSE_ERROR, None)
            }
            Self::Unreadable(_) | Self::InvalidRequest(_) => {
                (Status::BAD_REQUEST, code::INVALID_REQUEST, None)
            }
            Self::TooLarge { .. } => (Status::PAYLOAD_TOO_LARGE, code::INVALID_REQUEST, None),
            Self::MissingMeta(_) => {
                (Status::BAD_REQUEST, code::INVALID_PARAMS, Some(json!({"supported": VERSIONS})))
            }
            Self::HeaderMismatch { .. } => (Status::BAD_REQUEST, code::HEADER_MISMATCH, None),
            Self::UnsupportedVersion { requested } => {
                let data = json!({"supported": VERSIONS, "requested": requested});
                (Status::BAD_REQUEST, code::UNSUPPORTED_VERSION, Some(data))
            }
            Self::UnknownMethod(_) => {
                (by_era(Status::NOT_FOUND, Status::OK), code::METHOD_NOT_FOUND, None)
            }
            Self::InvalidParams(_) | Self::UnknownTool(_) | Self::UnknownPrompt(_) => {
                (Status::OK, code::INVALID_PARAMS, None)
            }
            Self::UnknownResource(uri) => {
                (Status::OK, in_era(code::RESOURCE_NOT_FOUND, era), Some(json!({"uri": uri})))
            }
            Self::UnknownScope { valid, .. } => {
                (Status::NOT_FOUND, code::INVALID_PARAMS, Some(json!({"scopes": valid})))
            }
            Self::UnknownCatalog(_) => (Status::NOT_FOUND, code::INVALID_PARAMS, None),
            Self::CatalogUnavailable => (Status::SERVICE_UNAVAILABLE, code::INTERNAL_ERROR, None),
            Self::SignIn(SignInNeeded { challenge: Some(_), is_signed_in: false, .. }) => {
                (Status::UNAUTHORIZED, code::INVALID_REQUEST, None)
            }
            Self::SignIn(_) => (Status::FORBIDDEN, code::INVALID_REQUEST, None),
            Self::Internal(_) => (Status::OK, code::INTERNAL_ERROR, None),
            Self::Relayed(error) => {
                let refused = error.code == code::MISSING_CAPABILITY && era == Era::Modern;
                let status = if refused { Status::BAD_REQUEST } else { Status::OK };
                (status, in_era(error.code, era), error.data.clone())
            }
        };
        (status, RpcError { code, message: self.to_string(), data })
    }
}

/// Replaces the codes that the modern era has retired.
fn in_era(code: i64, era: Era) -> i64 {
    match (code, era) {
        (code::RESOURCE_NOT_FOUND, Era::Modern) => code::INVALID_PARAMS,
        (code::URL_ELICITATION_REQUIRED, Era::Modern) => code::INTERNAL_ERROR,
        _ => code,
    }
}
