//! A started [`ToolServer`](super::ToolServer), as the MCP server that the proxy talks to.

use std::{
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use portico_protocol::{
    Fault, Method, Object, Payload, Schema, Server, Vertical, VerticalError, VerticalFailure,
    VerticalRequest, json::into_object,
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    HealthFact, ToolError, WidgetPage,
    call::Invocation,
    error::rpc,
    isolate::Threads,
    tool::{Answer, Declaration, invalid_arguments},
    widget,
};

pub struct InProcess {
    pub(super) server: Server,
    pub(super) tools: Vec<BoundTool>,
    pub(super) widgets: Vec<WidgetPage>,
    /// What its author chose for one call.
    pub timeout: Option<Duration>,
    pub health: Vec<HealthFact>,
}

#[async_trait]
impl Vertical for InProcess {
    async fn describe(&self, _deadline: Instant) -> Result<Server, VerticalError> {
        Ok(self.server.clone())
    }

    async fn request(&self, request: VerticalRequest) -> Result<Payload, VerticalFailure> {
        let target = request.method.target_param().and_then(|key| request.params.get(key));
        let target = target.and_then(Value::as_str).unwrap_or_default();
        let result = match request.method {
            Method::CallTool => {
                let tool = self.tools.iter().find(|tool| tool.declaration.name == target);
                let tool = tool.ok_or_else(|| rpc(Fault::UnknownTool(target.into())))?;
                let outcome = tool.call(request).await;
                return Ok(outcome
                    .or_else(|error| error.into_answer(tool.declaration.name))?
                    .into());
            }
            Method::Ping => json!({}),
            Method::ListTools => {
                let tools = self.tools.iter().map(|tool| tool.declaration.definition());
                json!({"tools": Value::from_iter(tools)})
            }
            Method::ListResources => {
                json!({"resources": Value::from_iter(self.widgets.iter().map(WidgetPage::list_entry))})
            }
            Method::ListResourceTemplates => json!({"resourceTemplates": []}),
            Method::ReadResource => {
                let page = self.widgets.iter().find(|page| widget::uri(page.name) == target);
                let page = page.ok_or_else(|| rpc(Fault::UnknownResource(target.into())))?;
                json!({"contents": page.contents()})
            }
            method => return Err(rpc(Fault::UnknownMethod(method.to_string())).into()),
        };
        Ok(into_object(result).into())
    }
}

/// A tool with its server's state inside.
pub(super) struct BoundTool {
    declaration: Declaration,
    answer: Box<dyn Fn(Arc<Invocation>, Value) -> Answer + Send + Sync>,
    input_schema: OnceLock<Schema>,
    threads: Threads,
}

impl BoundTool {
    pub(super) fn new(
        declaration: Declaration,
        answer: impl Fn(Arc<Invocation>, Value) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let answer = Box::new(answer);
        Self { declaration, answer, input_schema: OnceLock::new(), threads: Threads::new() }
    }

    async fn call(&self, mut request: VerticalRequest) -> Result<Object, ToolError> {
        let arguments = request.params.remove("arguments").filter(|given| !given.is_null());
        let arguments = arguments.unwrap_or_else(|| json!({}));
        self.check(&arguments)?;

        let deadline = request.deadline;
        let invocation = Arc::new(Invocation { request, result_meta: Mutex::default() });
        let data = self.threads.run(deadline, (self.answer)(invocation.clone(), arguments)).await?;

        // Repeated as text, because some hosts show the model nothing else.
        let text = json!({"content": [{"type": "text", "text": data.to_string()}]});
        let mut result = into_object(text);
        if data.is_object() {
            result.insert("structuredContent".into(), data);
        }
        let mut meta = invocation.result_meta.lock().unwrap_or_else(PoisonError::into_inner);
        if !meta.is_empty() {
            result.insert("_meta".into(), std::mem::take(&mut *meta).into());
        }
        Ok(result)
    }

    /// Serde knows nothing of a range or a pattern, and under `portico mock` no proxy has checked.
    fn check(&self, arguments: &Value) -> Result<(), ToolError> {
        let compile = || Schema::new(self.declaration.definition()["inputSchema"].take());
        let violations = self.input_schema.get_or_init(compile).violations(arguments);
        let problems = Vec::from_iter(violations.iter().map(ToString::to_string));
        if problems.is_empty() { Ok(()) } else { Err(invalid_arguments(problems.join("; "))) }
    }
}
