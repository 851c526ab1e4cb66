//! Verticals that are written in Rust and compiled into Portico: the authoring API.
//!
//! A function from a [`Setup`] to a [`ToolServer`] is a vertical. [`Builtins`] holds those of one
//! program by name, and starts each as an [`InProcess`], which the proxy cannot tell from a server.

mod builtins;
mod call;
mod error;
mod isolate;
mod schema;
mod server;
mod tool;
mod vertical;
mod widget;

pub use builtins::{Builtins, Setup, SetupFailure, StartError};
pub use call::Call;
pub use error::ToolError;
pub use portico_macros::tool;
pub use server::{HealthFact, ToolServer};
pub use tool::ToolFn;
pub use vertical::InProcess;
pub use widget::WidgetPage;

/// What `#[tool]` expands to.
#[doc(hidden)]
pub mod macro_support {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    pub struct NoArguments {}

    pub trait Stateful {
        type State;
    }

    impl<S> Stateful for super::Call<S> {
        type State = S;
    }
}
