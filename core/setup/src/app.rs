//! The one value that every function's router and every command is built from.

use crate::{Config, Environment};

/// A config, wired to its store.
pub struct App {
    pub config: Config,
    pub environment: Environment,
}
