//! Portico's demo verticals, written on the authoring API as a company's would be.
//!
//! Their results are made up from their arguments, the same for the same input. They keep no
//! state: an id holds what is needed to make its record again. Start at `verticals/bahn.rs`.

mod air;
mod day;
mod destination;
mod dice;
mod offers;
mod toolchecker;
mod traffic;
mod verticals;
mod widget;

use portico::{Builtins, ToolServer};
pub use traffic::converse;

/// The repository's `portico.toml`.
pub const CONFIG: &str = include_str!("../demo.toml");

/// Starts each server's name, so only a program that has these verticals contains it.
pub const MARK: &str = "portico-demo-";

pub fn verticals() -> Builtins {
    Builtins::default()
        .with("hotel", verticals::hotel::server)
        .with("flug", verticals::flug::server)
        .with("pauschalreise", verticals::pauschalreise::server)
        .with("versicherung", verticals::versicherung::server)
        .with("ferienwohnung", verticals::ferienwohnung::server)
        .with("mietwagen", verticals::mietwagen::server)
        .with("bahn", verticals::bahn::server)
        .with("tc", toolchecker::server)
}

fn demo_server<S: Send + Sync + 'static>(name: &str, state: S) -> ToolServer<S> {
    ToolServer::new(state).name([MARK, name].concat())
}
