//! JSON-RPC and both MCP eras as lossless views over JSON.
//!
//! Nothing here copies a message into a struct with fixed fields: a [`Tool`] is the JSON that its
//! server sent, so unknown fields, key order and every digit survive. Start at [`Message`] for
//! what a host sends, [`Offer`] for what a server has, and [`Fault`] for what can go wrong.

mod access;
mod credential;
mod era;
mod fault;
pub mod headers;
mod message;
mod method;
mod names;
mod namespace;
mod offer;
mod payload;
pub mod result;
mod schema;
mod status;
mod tool;
mod vertical;
pub mod widget;

pub use access::{Access, TokenId, User, challenge};
pub use credential::{Credential, CredentialError};
pub use era::{Era, LEGACY_VERSIONS, MODERN_VERSION, VERSIONS, meta_key};
pub use fault::{Fault, RpcError, SignInNeeded, code};
pub use json::Object;
pub use message::{Message, Request, RequestId};
pub use method::Method;
pub use names::{PublicName, ToolName, VerticalId};
pub use namespace::Namespace;
pub use offer::{Offer, OfferPart, Server, Unread};
pub use payload::{Part, Payload};
pub use portico_json as json;
pub use schema::{Repair, RepairKind, Schema, SchemaError, Violation};
pub use status::{CallStatus, FailureKind, UpstreamCode};
pub use tool::{Hints, Tool};
pub use vertical::{
    Effect, SessionOwner, Vertical, VerticalError, VerticalFailure, VerticalRequest,
};
