//! The catalog as it is served: indexed for routing.

mod index;
mod indexes;
pub(crate) mod overview;
mod uris;
mod watch;

pub(crate) use index::{Index, List, Route};
pub(crate) use indexes::Indexes;
pub use watch::Watch;
