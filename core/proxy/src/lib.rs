//! The MCP proxy: routing and the call pipeline.
//!
//! [`Proxy::handle`] turns the bytes of a message into the bytes of its reply, the same on Lambda,
//! the local server, stdio and the command line. What it needs from outside comes through four
//! traits: [`CatalogSource`], [`portico_protocol::Vertical`], [`Host`] and [`Recorder`].
//!
//! Two things cannot be left out, since the types allow no way around them: only a `Permit` can
//! send to a vertical, and only the `outbound` filter can make its answer fit for a [`Reply`].

mod admission;
mod breaker;
mod call;
mod catalog;
mod catalog_source;
mod context;
mod excerpt;
mod exchange;
mod handshake;
mod host;
mod limits;
mod lists;
mod outbound;
mod permit;
mod prompts;
mod proxy;
mod recorder;
mod relay;
mod reply;
mod resources;
mod services;
mod trace;

pub use admission::{admit, era_of};
pub use call::Called;
pub use catalog::Watch;
pub use catalog_source::{CatalogError, CatalogSource, View};
pub use context::{Context, Transport};
pub use host::{Caller, Host, WidgetContext};
pub use limits::Limits;
pub use outbound::{Guard, GuardAction};
pub use proxy::Proxy;
pub use recorder::{AnsweredCall, Failure, RateLimiter, Recorder};
pub use reply::Reply;
pub use services::{ProxyParts, VerticalClient};
pub use trace::Trace;
