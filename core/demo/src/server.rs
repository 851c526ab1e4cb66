//! The MCP server that every demo vertical is an instance of.

use async_trait::async_trait;
use once_cell::sync::Lazy;
use portico_protocol::{
    Era, Fault, Method, Object, Server, Vertical, VerticalError, VerticalRequest, json::into_object,
};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{tool::DemoTool, toolchecker::CoreApi, widget::Widget};

/// Not the crate's version: an upgrade of Portico is no new release of a vertical.
const VERSION: &str = "1.0.0";

pub(crate) struct DemoServer {
    name: &'static str,
    /// Built on first use, so that a cold start pays only for the verticals that it calls.
    tools: Lazy<Vec<DemoTool>>,
    widget: Option<&'static Widget>,
    /// Answers calls in place of the tools' own functions.
    core_api: Option<CoreApi>,
}

impl DemoServer {
    pub(crate) fn new(name: &'static str, tools: fn() -> Vec<DemoTool>) -> Self {
        Self { name, tools: Lazy::new(tools), widget: None, core_api: None }
    }

    pub(crate) fn with_widget(self, widget: &'static Widget) -> Self {
        Self { widget: Some(widget), ..self }
    }

    pub(crate) fn with_core_api(self, core_api: Option<CoreApi>) -> Self {
        Self { core_api, ..self }
    }

    async fn call(&self, name: &str, request: &VerticalRequest) -> Result<Object, VerticalError> {
        let tool = self.tools.iter().find(|tool| tool.name() == name);
        let tool = tool.ok_or_else(|| rpc(Fault::UnknownTool(name.into())))?;
        let none = json!({});
        let arguments = request.params.get("arguments").filter(|given| !given.is_null());
        let arguments = arguments.unwrap_or(&none);
        match (tool.refuse_invalid(arguments), &self.core_api) {
            (Some(refusal), _) => Ok(refusal),
            (None, Some(core_api)) => core_api.call(tool, arguments, request).await,
            (None, None) => Ok(tool.call(arguments)),
        }
    }
}

#[async_trait]
impl Vertical for DemoServer {
    async fn describe(&self, _deadline: Instant) -> Result<Server, VerticalError> {
        Ok(Server {
            name: format!("portico-demo-{}", self.name),
            version: VERSION.into(),
            instructions: None,
            capabilities: match self.widget {
                Some(_) => json!({"tools": {}, "resources": {}}),
                None => json!({"tools": {}}),
            },
        })
    }

    async fn request(&self, request: VerticalRequest) -> Result<Object, VerticalError> {
        let target = request.method.target_param().and_then(|key| request.params.get(key));
        let target = target.and_then(Value::as_str).unwrap_or_default();
        let result = match (request.method, self.widget) {
            (Method::CallTool, _) => return self.call(target, &request).await,
            (Method::Ping, _) => json!({}),
            (Method::ListTools, _) => {
                json!({"tools": Vec::from_iter(self.tools.iter().map(|tool| &tool.definition))})
            }
            (Method::ListResources, Some(widget)) => json!({"resources": [widget.list_entry()]}),
            (Method::ListResourceTemplates, Some(_)) => json!({"resourceTemplates": []}),
            (Method::ReadResource, Some(widget)) if widget.uri() == target => {
                json!({"contents": widget.contents()})
            }
            (Method::ReadResource, _) => return Err(rpc(Fault::UnknownResource(target.into()))),
            (method, _) => return Err(rpc(Fault::UnknownMethod(method.to_string()))),
        };
        Ok(into_object(result))
    }
}

fn rpc(fault: Fault) -> VerticalError {
    VerticalError::Rpc(fault.to_wire(Era::Legacy).1)
}
