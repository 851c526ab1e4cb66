//! Portico's in-process demo verticals.
//!
//! Each is a small MCP server whose results are made up from its arguments, the same for the same
//! input. They keep no state: an id holds what is needed to make its record again. Start at
//! [`vertical`].

mod air;
mod arguments;
mod destination;
mod dice;
mod schema;
mod server;
mod tool;
mod toolchecker;
mod verticals;
mod widget;

use std::sync::Arc;

use portico_protocol::Vertical;
pub use toolchecker::{SettingError, ToolCheckerSettings};

/// The name of the ToolChecker vertical.
pub const TOOLCHECKER: &str = "tc";

/// What `builtin` in the config may be set to.
pub const NAMES: &[&str] = &[
    "hotel",
    "flug",
    "pauschalreise",
    "versicherung",
    "ferienwohnung",
    "mietwagen",
    "bahn",
    TOOLCHECKER,
];

/// The demo vertical called `name`, if it is one of [`NAMES`].
pub fn vertical(name: &str, toolchecker: &ToolCheckerSettings) -> Option<Arc<dyn Vertical>> {
    Some(Arc::new(match name {
        "hotel" => verticals::hotel::server(),
        "flug" => verticals::flug::server(),
        "pauschalreise" => verticals::pauschalreise::server(),
        "versicherung" => verticals::versicherung::server(),
        "ferienwohnung" => verticals::ferienwohnung::server(),
        "mietwagen" => verticals::mietwagen::server(),
        "bahn" => verticals::bahn::server(),
        TOOLCHECKER => toolchecker::server(toolchecker),
        _ => return None,
    }))
}
