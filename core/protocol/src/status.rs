//! How a call ended.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CallStatus {
    Ok,
    /// The vertical failed.
    Error,
    /// The proxy refused before routing.
    Blocked,
}

/// Why a call failed. The serialised names are stable: they are the envelope's `debug_code`s.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum FailureKind {
    UnknownTool,
    InvalidArguments,
    SignInRequired,
    RateLimited,
    Suspended,
    /// The team changed the tool in a way that this call cannot follow.
    ToolChanged,
    CircuitOpen,
    Unavailable,
    Timeout,
    /// The vertical answered with a JSON-RPC error.
    UpstreamError,
    /// The tool itself reported `isError`.
    ToolError,
    InvalidResult,
    ResultTooLarge,
    ResultBlocked,
    /// The caller went away while the vertical was at work, so there was no reply.
    Abandoned,
}

impl FailureKind {
    pub fn is_outage(self) -> bool {
        matches!(self, Self::CircuitOpen | Self::Unavailable)
    }
}

/// The number with which a vertical refused a call.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UpstreamCode {
    Http(u16),
    Rpc(i64),
}

impl fmt::Display for UpstreamCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http(status) => write!(f, "HTTP {status}"),
            Self::Rpc(code) => write!(f, "JSON-RPC error {code}"),
        }
    }
}
