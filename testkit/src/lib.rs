//! What Portico's tests share.
//!
//! A [`Stub`] is a scripted MCP server, a [`Project`] is a folder in which the built `portico`
//! binary runs, and a [`Client`] talks to either. Every helper panics when it cannot do its job.
//!
//! ```ignore
//! let shop = Stub::legacy().with_tools([tool("get_item")]);
//! let portico = Project::new(&shop.config("shop")).dev();
//! let result = portico.client().call("shop_get_item", json!({"id": 7})).await;
//! assert_eq!(result["structuredContent"], json!({"id": 7}));
//! assert_eq!(shop.seen("tools/call")[0].params()["name"], "get_item");
//! ```

#![allow(clippy::unwrap_used)]

mod client;
mod corpus;
mod fixtures;
mod model;
mod project;
mod reply;
mod script;
mod server;
mod stub;

pub use client::{Answer, Client, eventually, get, http};
pub use corpus::corpus;
pub use fixtures::{free_port, repo_root, tool, widget_tool};
pub use model::{Asked, ModelStub, Says};
pub use project::{Output, Project, Running};
pub use reply::Reply;
pub use script::Seen;
pub use stub::Stub;

const MODERN_VERSION: &str = "2026-07-28";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
