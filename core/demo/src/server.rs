//! The MCP server that every demo vertical is an instance of.

use async_trait::async_trait;
use once_cell::sync::Lazy;
use portico_protocol::{Era, Fault, Method, Object, Server, json::into_object};
use portico_proxy::{Vertical, VerticalError, VerticalRequest};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::tool::DemoTool;

/// Not the crate's version: an upgrade of Portico is no new release of a vertical.
const VERSION: &str = "1.0.0";

pub(crate) struct DemoServer {
    name: &'static str,
    /// Built on first use, so that a cold start pays only for the verticals that it calls.
    tools: Lazy<Vec<DemoTool>>,
}

impl DemoServer {
    pub(crate) fn new(name: &'static str, tools: fn() -> Vec<DemoTool>) -> Self {
        Self { name, tools: Lazy::new(tools) }
    }

    fn answer(&self, method: Method, params: &Object) -> Result<Object, Fault> {
        let target = method.target_param().and_then(|key| params.get(key)?.as_str());
        let target = target.unwrap_or_default();
        let result = match method {
            Method::Ping => json!({}),
            Method::ListTools => {
                json!({"tools": Value::from_iter(self.tools.iter().map(|tool| tool.definition.clone()))})
            }
            Method::CallTool => {
                let tool = self.tools.iter().find(|tool| tool.definition["name"] == target);
                let tool = tool.ok_or_else(|| Fault::UnknownTool(target.into()))?;
                let none = json!({});
                let arguments = params.get("arguments").filter(|given| !given.is_null());
                let arguments = arguments.unwrap_or(&none);
                return Ok(tool.refuse_invalid(arguments).unwrap_or_else(|| tool.call(arguments)));
            }
            _ => return Err(Fault::UnknownMethod(method.to_string())),
        };
        Ok(into_object(result))
    }
}

#[async_trait]
impl Vertical for DemoServer {
    async fn describe(&self, _deadline: Instant) -> Result<Server, VerticalError> {
        Ok(Server {
            name: format!("portico-demo-{}", self.name),
            version: VERSION.into(),
            instructions: None,
            capabilities: json!({"tools": {}}),
        })
    }

    async fn request(&self, request: VerticalRequest) -> Result<Object, VerticalError> {
        self.answer(request.method, &request.params)
            .map_err(|fault| VerticalError::Rpc(fault.to_wire(Era::Legacy).1))
    }
}
