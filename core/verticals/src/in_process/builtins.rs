//! The verticals that one program has, and how each is started.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use portico_protocol::Object;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{InProcess, ToolServer, schema};

/// Why a vertical cannot start. `?` makes one of any error, and `.into()` of a text.
pub type SetupFailure = Box<dyn std::error::Error + Send + Sync>;

/// What a vertical is given when it starts.
pub struct Setup<'a> {
    settings: &'a Object,
    variables: &'a dyn Fn(&str) -> Option<String>,
}

impl<'a> Setup<'a> {
    #[doc(hidden)]
    pub fn new(settings: &'a Object, variables: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { settings, variables }
    }

    /// The `settings` table of the vertical's config, with each `${NAME}` filled in.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T, SetupFailure> {
        let settings = Value::Object(self.settings.clone());
        schema::read(&settings)
            .map_err(|problem| format!("in its `settings`, {}", hide(problem, &settings)).into())
    }

    /// A variable of the process, of `.env` or of the stack's secret. An empty one is unset.
    pub fn variable(&self, name: &str) -> Option<String> {
        (self.variables)(name)
    }
}

/// Serde quotes the text that it refuses, and a setting may be a credential.
fn hide(problem: String, value: &Value) -> String {
    match value {
        Value::String(text) => {
            problem.replace(&format!("{text:?}"), "\"…\"").replace(&format!("`{text}`"), "`…`")
        }
        Value::Array(items) => items.iter().fold(problem, hide),
        Value::Object(fields) => fields.values().fold(problem, hide),
        _ => problem,
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(
        "this program has no built-in vertical `{name}`; expected one of: {}. For one that \
         `portico new` added, use that crate's `cargo run --`",
        if known.is_empty() { "(none)".into() } else { known.join(", ") }
    )]
    Unknown { name: String, known: Vec<&'static str> },
    #[error("{0}")]
    Failed(SetupFailure),
    #[error("it panicked as it started")]
    Panicked,
}

type Start = dyn Fn(&Setup) -> Result<InProcess, SetupFailure> + Send + Sync;

/// What `builtin` in the config may be set to.
#[derive(Clone, Default)]
pub struct Builtins(Vec<(&'static str, Arc<Start>)>);

impl Builtins {
    /// # Panics
    /// If the name is taken.
    pub fn with<S: Send + Sync + 'static>(
        mut self,
        name: &'static str,
        server: impl Fn(&Setup) -> Result<ToolServer<S>, SetupFailure> + Send + Sync + 'static,
    ) -> Self {
        assert!(!self.has(name), "two built-in verticals are named `{name}`");
        self.0.push((name, Arc::new(move |setup| server(setup)?.finish(name))));
        self
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|(name, _)| *name).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(known, _)| *known == name)
    }

    pub fn start(&self, name: &str, setup: &Setup) -> Result<InProcess, StartError> {
        let Some((_, start)) = self.0.iter().find(|(known, _)| *known == name) else {
            return Err(StartError::Unknown { name: name.into(), known: self.names() });
        };
        let started = catch_unwind(AssertUnwindSafe(|| start(setup)));
        started.or(Err(StartError::Panicked))?.map_err(StartError::Failed)
    }
}
