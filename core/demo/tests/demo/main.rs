#![allow(clippy::unwrap_used, unreachable_pub)]

mod core_api;
mod offers;
mod toolchecker;

use std::time::Duration;

use portico::{InProcess, Setup};
use portico_protocol::{
    Method, Object, Offer, Schema, Vertical, VerticalError, VerticalRequest, json::into_object,
    result,
};
use serde_json::{Value, json};
use tokio::time::Instant;

#[test]
fn the_built_in_config_is_the_repositorys_example() {
    let example = std::fs::read_to_string("../../portico.toml").unwrap();
    assert!(example == portico_demo::CONFIG, "run: cp portico.toml core/demo/demo.toml");
}

pub struct Demo(InProcess);

impl Demo {
    pub fn new(name: &str) -> Self {
        Self::start(name, &[]).unwrap()
    }

    pub fn start(name: &str, variables: &[(&str, &str)]) -> Result<Self, String> {
        let variable = |name: &str| {
            variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
        };
        let started = portico_demo::verticals().start(name, &Setup::new(&Object::new(), &variable));
        started.map(Self).map_err(|error| error.to_string())
    }

    pub async fn offer(&self) -> Offer {
        portico::probe(&self.0, deadline()).await.unwrap()
    }

    pub async fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, VerticalError> {
        let params = into_object(json!({"name": tool, "arguments": arguments}));
        let request = VerticalRequest::new(Method::CallTool, params, deadline());
        self.0
            .request(request)
            .await
            .map(|it| it.into_object().into())
            .map_err(|failure| failure.error)
    }

    /// The structured result, which must have exactly the fields that the output schema declares.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        let result = self.try_call(tool, arguments).await.unwrap();
        assert!(result["isError"].is_null(), "{tool}: {result}");
        let tools = self.offer().await.tools;
        let definition = tools.iter().find(|listed| listed.name() == tool).unwrap();
        let schema = Schema::new(closed(definition.output_schema().unwrap().clone()));
        assert_eq!(schema.error(), None);
        let data = &result["structuredContent"];
        assert!(schema.accepts(data), "{tool}: {:?}", schema.violations(data));
        assert_eq!(result["content"][0]["text"], data.to_string());
        data.clone()
    }

    /// The text of the tool error that the call must end in.
    pub async fn refusal(&self, tool: &str, arguments: Value) -> String {
        let result = into_object(self.try_call(tool, arguments).await.unwrap());
        assert!(result::is_error(&result), "{tool}: {result:?}");
        result::text(&result)
    }
}

fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(20)
}

fn closed(mut schema: Value) -> Value {
    if let Some(items) = schema.get_mut("items") {
        *items = closed(items.take());
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(|property| *property = closed(property.take()));
        schema["additionalProperties"] = false.into();
    }
    schema
}
