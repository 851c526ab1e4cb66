//! The MCP endpoint that `list` and `call` talk to: one in this process, or a running one.

use anyhow::{Context as _, bail};
use portico_app::App;
use portico_ledger::Ledger;
use portico_protocol::{Access, RpcError, json};
use portico_proxy::{Context, View};
use serde_json::{Value, json};

use crate::{
    globals::{Globals, Target},
    remote::Remote,
    stack::Stack,
};

pub(crate) enum Session {
    Local(Box<App>),
    Remote(Remote),
}

impl Session {
    pub(crate) async fn open(globals: &Globals) -> anyhow::Result<Self> {
        Ok(match globals.named_target()? {
            Some(Target::Remote(url)) => Self::Remote(globals.remote(url)),
            // Its verticals may be reachable only from inside the stack.
            Some(Target::Stack(name)) => {
                Self::Remote(globals.remote(Stack::url(&Stack(&name).describe().await?)?))
            }
            Some(_) => Self::Local(with_catalog(globals.app().await?).await?.into()),
            None => {
                // The config as it is now, under the holds and suspensions of the data folder.
                let mut app = globals.app_in_memory()?;
                if let Some(folder) = globals.data_in_use() {
                    let store = globals.embedded_store(&folder)?;
                    if app.config.is_built_in || !store.holds_demo().await? {
                        app.ledger = Ledger::copy_of(&store).await?;
                    }
                }
                app.refresh(false).await?;
                Self::Local(app.into())
            }
        })
    }

    /// The inner error is the endpoint's answer; the outer one means that there was none.
    pub(crate) async fn request(
        &self,
        scope: Option<&str>,
        method: &str,
        params: Value,
    ) -> anyhow::Result<Result<Value, RpcError>> {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let mut reply = match self {
            Self::Remote(remote) => {
                let path = scope.map_or("/mcp".into(), |scope| format!("/mcp/scope/{scope}"));
                remote.post(&path, &message).await?
            }
            Self::Local(app) => {
                let scopes = scope.into_iter().map(String::from).collect();
                let context = Context { scopes, access: Access::Reviewer, ..Context::default() };
                let reply = app.proxy().await?.handle(&json::to_bytes(&message), &context).await;
                app.flush().await;
                json::parse(&reply.body.unwrap_or_default(), json::MAX_DEPTH)?
            }
        };
        if let Some(result) = reply.get_mut("result") {
            return Ok(Ok(result.take()));
        }
        let Some(error) = reply.get_mut("error") else { bail!("the reply is not JSON-RPC") };
        Ok(Err(serde_json::from_value(error.take()).context("the reply is not JSON-RPC")?))
    }
}

/// Where nothing is published, a refresh in memory stands in: looking must not publish.
async fn with_catalog(mut app: App) -> anyhow::Result<App> {
    if app.ledger.reader().catalog(&View::Published).await?.is_none() {
        app.ledger = Ledger::in_memory();
        app.refresh(false).await?;
    }
    app.proxy().await?;
    app.prepare_recording().await;
    Ok(app)
}
