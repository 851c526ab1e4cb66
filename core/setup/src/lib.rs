//! From `portico.toml` to a wired proxy and store.
//!
//! [`ConfigSource`] reads the file, and [`App`] is what it describes.

mod app;
pub mod config;
mod environment;
mod logging;
mod text;

pub use app::App;
pub use config::{Config, ConfigError, ConfigSource};
pub use environment::{DotenvError, Environment, load_dotenv};
pub use logging::{LogFormat, start_logging};
pub use text::{decode_text, read_text};
