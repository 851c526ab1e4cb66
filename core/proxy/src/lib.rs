//! The MCP proxy: routing and the call pipeline.
//!
//! [`Proxy::handle`] turns the bytes of a message into the bytes of its reply, the same on Lambda,
//! the local server, stdio and the command line. What it needs from outside comes through four
//! traits: [`CatalogSource`], [`portico_protocol::Vertical`], [`Host`] and [`Recorder`].

mod admission;
mod breaker;
mod call;
mod catalog;
mod catalog_source;
mod context;
mod exchange;
mod guard;
mod handshake;
mod host;
mod internal_keys;
mod limits;
mod prompts;
mod proxy;
mod recorder;
mod relay;
mod reply;
mod resources;
mod trace;

pub use admission::{admit, era_of};
pub use catalog::Watch;
pub use catalog_source::{CatalogError, CatalogSource, View};
pub use context::{Context, Transport};
pub use guard::{Guard, GuardAction};
pub use host::{Caller, Host, WidgetContext};
pub use limits::Limits;
pub use proxy::{Proxy, ProxyParts, VerticalClient};
pub use recorder::{AnsweredCall, Failure, RateLimiter, Recorder};
pub use reply::Reply;
pub use trace::Trace;
