//! Sends the demo's made-up conversations through the real proxy.
//!
//! Only built-in verticals are called: no team's server gets traffic that it did not ask for.

use anyhow::ensure;
use futures_util::FutureExt;
use portico_app::App;
use portico_protocol::{Namespace, json};
use portico_proxy::Context;
use serde_json::{Value, json};

use crate::globals::Globals;

pub(super) fn check(app: &App, globals: &Globals) -> anyhow::Result<()> {
    let builtins = globals.portico.demo.iter().flat_map(|demo| demo.verticals.names());
    ensure!(
        builtins.into_iter().any(|builtin| namespace(app, builtin).is_some()),
        "--demo-traffic calls only demo verticals, and this config has none; \
         `portico init --demo` writes one that has"
    );
    Ok(())
}

/// Holds the conversation with this number. It always takes some time.
pub(super) async fn converse(app: &App, globals: &Globals, number: u64) {
    let Some(demo) = &globals.portico.demo else { return std::future::pending().await };
    let caller =
        |builtin, params| call(app, builtin, params).map(Option::unwrap_or_default).boxed_local();
    (demo.converse)(number, &caller).await;
}

async fn call(app: &App, builtin: &str, mut params: Value) -> Option<Value> {
    params["name"] = json!(namespace(app, builtin)?.public_name(params["name"].as_str()?));
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let reply =
        app.proxy().await.ok()?.handle(&json::to_bytes(&request), &Context::default()).await;
    Some(json::parse(&reply.body?, json::MAX_DEPTH).ok()?["result"]["structuredContent"].take())
}

fn namespace(app: &App, builtin: &str) -> Option<Namespace> {
    let mut verticals = app.config.verticals.iter();
    let (id, vertical) = verticals.find(|(_, one)| one.builtin.as_deref() == Some(builtin))?;
    Some(vertical.namespace(id))
}
