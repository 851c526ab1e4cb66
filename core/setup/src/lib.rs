//! From `portico.toml` to a wired proxy and store.
//!
//! [`ConfigSource`] reads the file, [`App`] is what it describes, and [`lambda`] runs that as a
//! function.

mod app;
mod aws;
pub mod config;
mod dotenv;
mod environment;
mod error;
mod kept_secret;
pub mod lambda;
mod logging;
mod refreshing;
mod serving;
mod text;
mod upstreams;

pub use app::{App, LAMBDA_RESULT_BYTES, Place};
pub use aws::aws_config;
pub use config::{Config, ConfigError, ConfigSource};
pub use dotenv::{DotenvError, load_dotenv};
pub use environment::Environment;
pub use error::SetupError;
pub use kept_secret::kept_secret;
pub use logging::{LogFormat, start_logging};
pub use refreshing::Schedule;
pub use text::{decode_text, read_text};
