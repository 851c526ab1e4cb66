//! Model providers for the sandbox, `eval` and `check --deep`.
//!
//! [`Models`] is what the config and the environment offer; a [`Model`] gives one [`Reply`] to a
//! [`Conversation`]. Nothing here calls a tool: that is for the caller to decide.

mod conversation;
mod error;
mod model;
mod models;
mod provider;
mod reply;

pub use conversation::{Conversation, Message, host_prompt};
pub use error::ModelError;
pub use model::Model;
pub use models::{ChoiceError, ModelSettings, Models};
pub use provider::Provider;
pub use reply::{Memo, Reply, Shortfall, ToolCall};
