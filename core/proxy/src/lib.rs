//! The MCP proxy: routing and the call pipeline.

mod access;
mod catalog_source;
mod host;
mod recorder;
mod vertical;

pub use access::{Access, User};
pub use catalog_source::{CatalogError, CatalogSource, View};
pub use host::{Caller, Host, WidgetContext};
pub use recorder::{AnsweredCall, CallStatus, Failure, FailureKind, RateLimiter, Recorder, Trace};
pub use vertical::{Vertical, VerticalError, VerticalRequest};
