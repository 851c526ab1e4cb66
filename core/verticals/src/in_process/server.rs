//! What an author puts together: state, tools and widgets.

use std::{collections::HashSet, sync::Arc, time::Duration};

use portico_protocol::Server;
use serde_json::{Value, json};

use super::{Call, InProcess, SetupFailure, ToolFn, WidgetPage, vertical::BoundTool};

/// A vertical's tools and widgets, around the state that its calls share.
pub struct ToolServer<S = ()> {
    state: S,
    tools: Vec<ToolFn<S>>,
    widgets: Vec<WidgetPage>,
    name: Option<String>,
    version: String,
    instructions: Option<String>,
    timeout: Option<Duration>,
    health: Vec<HealthFact>,
}

/// A field that a vertical adds to `/health`.
#[derive(Clone, Debug)]
pub struct HealthFact {
    pub key: &'static str,
    pub value: Value,
    /// Otherwise it is `null` for a caller without dashboard access.
    pub is_public: bool,
}

impl<S: Send + Sync + 'static> ToolServer<S> {
    pub fn new(state: S) -> Self {
        Self {
            state,
            tools: Vec::new(),
            widgets: Vec::new(),
            name: None,
            // Not the crate's: a new build with the same tools is no new release.
            version: "1.0.0".into(),
            instructions: None,
            timeout: None,
            health: Vec::new(),
        }
    }

    /// Adds a function that is marked `#[tool]`.
    pub fn tool(mut self, tool: impl FnOnce() -> ToolFn<S>) -> Self {
        self.tools.push(tool());
        self
    }

    pub fn widget(mut self, widget: WidgetPage) -> Self {
        self.widgets.push(widget);
        self
    }

    /// The server's name, in place of the one that it is registered under.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Shown with its releases.
    pub fn version(self, version: impl Into<String>) -> Self {
        Self { version: version.into(), ..self }
    }

    /// What the model should know about these tools together.
    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        Self { instructions: Some(instructions.into()), ..self }
    }

    /// For one call, unless the config sets `timeout`.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    #[doc(hidden)]
    pub fn health(mut self, fact: HealthFact) -> Self {
        self.health.push(fact);
        self
    }

    pub(super) fn finish(self, registered_name: &str) -> Result<InProcess, SetupFailure> {
        let mut names = HashSet::new();
        for tool in self.tools.iter().map(|tool| &tool.declaration) {
            if !names.insert(tool.name) {
                return Err(format!("two of its tools are named `{}`", tool.name).into());
            }
            if let Some(name) = tool.widget
                && !self.widgets.iter().any(|widget| widget.name == name)
            {
                let tool = tool.name;
                return Err(format!("`{tool}` shows `{name}`; add that with `.widget(…)`").into());
            }
        }
        let state = Arc::new(self.state);
        let tools = self.tools.into_iter().map(|ToolFn { declaration, answer }| {
            let state = state.clone();
            BoundTool::new(declaration, move |invocation, arguments| {
                answer(Call { state: state.clone(), invocation }, arguments)
            })
        });
        let server = Server {
            name: self.name.unwrap_or_else(|| registered_name.into()),
            version: self.version,
            instructions: self.instructions,
            capabilities: match self.widgets.as_slice() {
                [] => json!({"tools": {}}),
                _ => json!({"tools": {}, "resources": {}}),
            },
        };
        let (widgets, timeout, health) = (self.widgets, self.timeout, self.health);
        Ok(InProcess { server, tools: tools.collect(), widgets, timeout, health })
    }
}
