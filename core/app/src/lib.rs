//! From a config to a wired proxy and store.
//!
//! [`App`] is what a config describes, and [`lambda`] runs that as a function.

mod app;
mod aws;
mod catalog_owner;
mod clients;
mod credentials;
mod error;
mod kept_secret;
pub mod lambda;
mod logging;
mod program;
mod refreshing;
mod runtime;
mod secrets;
mod serving;
mod sessions;
mod token_list;

pub use app::{App, LAMBDA_RESULT_BYTES, Place};
pub use aws::{aws_config, use_aws_profiles};
pub use error::SetupError;
pub use kept_secret::kept_secret;
pub use logging::{LogFormat, start_logging};
pub use program::Program;
pub use refreshing::Schedule;
