//! Clients for MCP servers over HTTP and over a child process.
//!
//! [`HttpVertical`] and [`ChildVertical`] hide a server's era, sessions and transport behind
//! [`portico_protocol::Vertical`]. [`probe`] asks any vertical for everything that it offers.

mod child;
mod dialect;
mod http;
mod in_process;
mod incoming;
mod limits;
mod probe;
mod session;
mod tls;
mod waiting;

pub use child::{ChildSettings, ChildVertical};
pub use in_process::*;
pub use limits::ReplyLimits;
pub use probe::{ProbeError, probe};
pub use session::{
    SessionKey, SessionMode, SessionRecord, SessionSettings, SessionStore, SessionStoreError,
};
pub use tls::{TlsSettings, http_client};

pub use self::http::{HttpSettings, HttpVertical, SettingsError, SigV4};

const USER_AGENT: &str = concat!("portico/", env!("CARGO_PKG_VERSION"));
