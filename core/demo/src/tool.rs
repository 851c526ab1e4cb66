//! One demo tool: its definition, and the function that answers it.

use portico_protocol::{Object, Schema, json::into_object, result};
use serde_json::{Value, json};

use crate::{
    arguments::{Arguments, ToolError},
    schema::{Field, object, one_of, text, with},
    widget::Widget,
};

const NOTICE: &str = "Demo data: every offer and price is made up.";

pub(crate) type Answer = Result<Value, ToolError>;

pub(crate) struct DemoTool {
    pub(crate) definition: Value,
    input: Option<Schema>,
    answer: fn(Arguments) -> Answer,
    /// Whether results end with the currency and the demo notice.
    priced: bool,
}

impl DemoTool {
    /// A read-only tool over the demo's own closed data.
    pub(crate) fn new(name: &str, title: &str, answer: fn(Arguments) -> Answer) -> Self {
        let annotations = json!({
            "readOnlyHint": true,
            "destructiveHint": false,
            "idempotentHint": true,
            "openWorldHint": false,
        });
        let definition =
            json!({"name": name, "title": title, "description": "", "annotations": annotations});
        Self { definition, input: None, answer, priced: false }
    }

    pub(crate) fn description(self, description: &str) -> Self {
        self.set("description", description.into())
    }

    pub(crate) fn input(mut self, fields: impl IntoIterator<Item = Field>) -> Self {
        let schema = object(fields);
        self.input = Some(Schema::new(schema.clone()));
        self.set("inputSchema", schema)
    }

    pub(crate) fn output(self, fields: impl IntoIterator<Item = Field>) -> Self {
        self.set("outputSchema", object(fields))
    }

    /// The output of a tool that makes up offers, to which every result adds the same two fields.
    pub(crate) fn priced_output(mut self, fields: impl IntoIterator<Item = Field>) -> Self {
        self.priced = true;
        self.output(fields.into_iter().chain([
            ("currency", one_of("The currency of all prices.", &["EUR"])),
            ("notice", text("Says that the data is made up.")),
        ]))
    }

    /// Shows the result in a widget.
    pub(crate) fn widget(self, widget: &Widget) -> Self {
        let subject = widget.title.to_lowercase();
        let meta = json!({
            "ui": {"resourceUri": widget.uri()},
            "openai/outputTemplate": widget.uri(),
            "openai/toolInvocation/invoking": format!("Searching {subject}"),
            "openai/toolInvocation/invoked": format!("Found {subject}"),
        });
        self.set("_meta", meta)
    }

    /// Lets a widget call the tool, in MCP Apps' spelling and in ChatGPT's older one.
    pub(crate) fn callable_from_widget(self) -> Self {
        let meta = json!({"ui": {"visibility": ["model", "app"]}, "openai/widgetAccessible": true});
        self.set("_meta", meta)
    }

    /// Overrides some of the hints.
    pub(crate) fn hints(mut self, hints: Value) -> Self {
        let annotations = with(self.definition["annotations"].take(), hints);
        self.set("annotations", annotations)
    }

    fn set(mut self, key: &str, value: Value) -> Self {
        self.definition[key] = value;
        self
    }

    pub(crate) fn name(&self) -> &str {
        self.definition["name"].as_str().unwrap_or_default()
    }

    /// The tool error for arguments that do not fit, since a demo vertical also runs with no proxy.
    pub(crate) fn refuse_invalid(&self, arguments: &Value) -> Option<Object> {
        let violations = self.input.as_ref()?.violations(arguments);
        let problems: Vec<_> = violations.iter().map(ToString::to_string).collect();
        (!problems.is_empty())
            .then(|| result::error(format!("Invalid arguments: {}", problems.join("; "))))
    }

    pub(crate) fn call(&self, arguments: &Value) -> Object {
        match (self.answer)(Arguments(arguments)) {
            Ok(data) if self.priced => {
                success(with(data, json!({"currency": "EUR", "notice": NOTICE})))
            }
            Ok(data) => success(data),
            Err(refusal) => result::error(refusal.to_string()),
        }
    }
}

/// Repeats the data as text, because some hosts show the model nothing else.
pub(crate) fn success(data: Value) -> Object {
    let mut result = into_object(json!({"content": [{"type": "text", "text": data.to_string()}]}));
    result.insert("structuredContent".into(), data);
    result
}
