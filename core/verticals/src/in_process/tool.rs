//! One tool: its definition, and the function that answers it.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use portico_protocol::Object;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Call, ToolError, schema, widget};

pub(super) type Answer = BoxFuture<'static, Result<Value, ToolError>>;

/// What `#[tool]` makes of a function. Each method here is also a key of that attribute.
pub struct ToolFn<S = ()> {
    pub(super) declaration: Declaration,
    pub(super) answer: Arc<dyn Fn(Call<S>, Value) -> Answer + Send + Sync>,
}

/// What the author said. The definition is made from it when it is first needed, so that a cold
/// start pays only for the tools that it calls.
pub(super) struct Declaration {
    pub(super) name: &'static str,
    pub(super) widget: Option<&'static str>,
    title: Option<&'static str>,
    description: &'static str,
    annotations: Object,
    meta: Object,
    callable_from_widget: bool,
    input_schema: fn() -> Value,
    output_schema: fn() -> Value,
    edit: fn(&mut Value),
}

impl<S: Send + Sync + 'static> ToolFn<S> {
    #[doc(hidden)]
    pub fn new<A, R, F>(
        name: &'static str,
        description: &'static str,
        [read_only, destructive, open_world]: [bool; 3],
        function: fn(Call<S>, A) -> F,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R, ToolError>> + Send + 'static,
    {
        let annotations = json!({
            "readOnlyHint": read_only,
            "destructiveHint": destructive,
            "idempotentHint": read_only,
            "openWorldHint": open_world,
        });
        let declaration = Declaration {
            name,
            widget: None,
            title: None,
            description,
            annotations: portico_protocol::json::into_object(annotations),
            meta: Object::new(),
            callable_from_widget: false,
            input_schema: schema::of_arguments::<A>,
            output_schema: schema::of_result::<R>,
            edit: |_| {},
        };
        let answer = move |call, arguments: Value| {
            let answer = async move {
                let arguments = schema::read(&arguments).map_err(invalid_arguments)?;
                Ok(serde_json::to_value(function(call, arguments).await?)?)
            };
            answer.boxed()
        };
        Self { declaration, answer: Arc::new(answer) }
    }

    /// In place of the function's name.
    pub fn name(mut self, name: &'static str) -> Self {
        self.declaration.name = name;
        self
    }

    /// What a host shows the user.
    pub fn title(mut self, title: &'static str) -> Self {
        self.declaration.title = Some(title);
        self
    }

    /// Whether a second, equal call has no further effect. By default, only if it is read-only.
    pub fn idempotent(mut self, is_idempotent: bool) -> Self {
        self.declaration.annotations["idempotentHint"] = is_idempotent.into();
        self
    }

    /// Shows the result in the server's [`WidgetPage`](super::WidgetPage) of this name.
    pub fn widget(mut self, name: &'static str) -> Self {
        self.declaration.widget = Some(name);
        self
    }

    /// Lets a widget call the tool.
    pub fn callable_from_widget(mut self, is_callable: bool) -> Self {
        self.declaration.callable_from_widget = is_callable;
        self
    }

    /// What ChatGPT shows while the tool runs, and afterwards.
    pub fn status(mut self, [running, done]: [&str; 2]) -> Self {
        self.declaration.meta.insert("openai/toolInvocation/invoking".into(), running.into());
        self.declaration.meta.insert("openai/toolInvocation/invoked".into(), done.into());
        self
    }

    /// Changes the finished definition, for what no other key can say.
    pub fn edit(mut self, edit: fn(&mut Value)) -> Self {
        self.declaration.edit = edit;
        self
    }
}

impl Declaration {
    pub(super) fn definition(&self) -> Value {
        let mut tool = json!({"name": self.name});
        if let Some(title) = self.title {
            tool["title"] = title.into();
        }
        tool["description"] = schema::unwrap_lines(self.description).into();
        tool["annotations"] = self.annotations.clone().into();
        let meta = self.meta();
        if !meta.is_null() {
            tool["_meta"] = meta;
        }
        tool["inputSchema"] = (self.input_schema)();
        // A `serde_json::Value` says nothing of its shape.
        let output = (self.output_schema)();
        if output != json!({}) {
            tool["outputSchema"] = output;
        }
        (self.edit)(&mut tool);
        tool
    }

    /// In MCP Apps' spelling, and in ChatGPT's older one.
    fn meta(&self) -> Value {
        let mut meta = Value::Null;
        if let Some(uri) = self.widget.map(widget::uri) {
            meta["ui"]["resourceUri"] = uri.as_str().into();
            meta["openai/outputTemplate"] = uri.into();
        }
        if self.callable_from_widget {
            meta["ui"]["visibility"] = json!(["model", "app"]);
            meta["openai/widgetAccessible"] = true.into();
        }
        for (key, value) in &self.meta {
            meta[key] = value.clone();
        }
        meta
    }
}

pub(super) fn invalid_arguments(problem: String) -> ToolError {
    ToolError::new(format!("Invalid arguments: {problem}"))
}
