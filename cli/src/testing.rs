//! Tests a vertical as hosts will meet it: through the rules, the release and the proxy.

use portico_app::{App, Place};
use portico_config::{ConfigSource, Environment};
use portico_protocol::{Access, Namespace, User, json, json::into_object, result};
use portico_proxy::Context;
use portico_verticals::{Setup, SetupFailure, ToolServer};
use serde_json::{Value, json};

use crate::Portico;

/// A host that is connected to a Portico with one vertical, all in memory.
pub struct TestHost {
    app: App,
    namespace: Namespace,
    context: Context,
}

impl TestHost {
    /// `table` is what the vertical's table in the config has besides `builtin`, such as
    /// `settings.base_fee = 9`.
    ///
    /// # Panics
    /// If the vertical cannot start, or a rule would withhold one of its tools.
    pub async fn start<S: Send + Sync + 'static>(
        name: &'static str,
        server: impl Fn(&Setup) -> Result<ToolServer<S>, SetupFailure> + Send + Sync + 'static,
        table: &str,
    ) -> Self {
        let started = Self::try_start(&Portico::new().vertical(name, server), name, table).await;
        started.unwrap_or_else(|error| panic!("{error:#}"))
    }

    async fn try_start(portico: &Portico, name: &str, table: &str) -> anyhow::Result<Self> {
        let environment = Environment::local(None)?;
        let text = format!("[verticals.{name}]\nbuiltin = \"{name}\"\n{table}");
        let config = ConfigSource::built_in(text).parse(&environment)?;
        let id = config.vertical_id(name)?;
        let namespace = config.verticals[id].namespace(id);
        let app =
            App::new(config, environment, Place::Loopback, None).with_program(&portico.program);
        app.refresh(false).await?;

        let host = Self { app, namespace, context: Context::default() };
        let reviewer = Context { access: Access::Reviewer, ..Context::default() };
        let list = host.request("tools/list", json!({}), &reviewer).await;
        let list = list.map_err(anyhow::Error::msg)?;
        let findings = list["_meta"]["conformance"]["findings"].as_array().into_iter().flatten();
        let errors = Value::from_iter(findings.filter(|it| it["severity"] == "error").cloned());
        anyhow::ensure!(errors == json!([]), "Portico would withhold tools: {errors:#}");
        Ok(host)
    }

    /// Makes the calls from here on as a user whose token has been verified.
    pub fn signed_in(mut self, subject: &str, scopes: &[&str]) -> Self {
        let scopes = scopes.iter().map(|&scope| scope.into()).collect();
        self.context.user =
            Some(User { subject: subject.into(), scopes, claims: Default::default() });
        self
    }

    /// Calls a tool by its own name. Gives its structured result, or the error that a model reads.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let params = json!({"name": self.namespace.public_name(tool), "arguments": arguments});
        let mut answer = into_object(self.request("tools/call", params, &self.context).await?);
        if result::is_error(&answer) {
            return Err(result::text(&answer));
        }
        Ok(answer.remove("structuredContent").unwrap_or_default())
    }

    /// Sends any MCP request, in public names. Gives its whole result, or the error's message.
    pub async fn send(&self, method: &str, params: Value) -> Result<Value, String> {
        self.request(method, params, &self.context).await
    }

    async fn request(
        &self,
        method: &str,
        params: Value,
        context: &Context,
    ) -> Result<Value, String> {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let proxy = self.app.proxy().await.map_err(|error| error.to_string())?;
        let body = proxy.handle(&json::to_bytes(&message), context).await.body.unwrap_or_default();
        let mut reply = json::parse(&body, json::MAX_DEPTH).map_err(|error| error.to_string())?;
        match reply["error"]["message"].as_str() {
            Some(message) => Err(message.into()),
            None => Ok(reply["result"].take()),
        }
    }
}
