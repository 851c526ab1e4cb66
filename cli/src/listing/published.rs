//! `V@published`: a vertical's current release, from the store or from a running Portico.

use anyhow::{Context, bail};
use portico_conformance::unbranded;
use portico_ledger::Reader;
use portico_protocol::{Namespace, Offer, Tool, json};
use portico_proxy::View;
use serde_json::{Value, json};

use super::Listing;
use crate::{
    globals::{Globals, Target},
    remote::Remote,
};

pub(super) async fn load(vertical: &str, globals: &Globals) -> anyhow::Result<Listing> {
    let (namespace, tools) = match globals.target()? {
        Target::Remote(url) => from_remote(vertical, &globals.remote(url)).await?,
        _ => from_store(vertical, globals).await?,
    };
    let offer = Offer { tools: tools.iter().map(unbranded).collect(), ..Offer::default() };
    Ok(Listing { offer, saved: None, published_under: Some(namespace) })
}

async fn from_store(vertical: &str, globals: &Globals) -> anyhow::Result<(Namespace, Vec<Tool>)> {
    let catalog = Reader::new(&globals.store().await?).catalog(&View::Published).await?;
    let catalog = catalog.unwrap_or_default();
    let verticals = || catalog.verticals.iter();
    let Some(served) =
        verticals().find(|it| **it.id() == *vertical || it.contract.has_scope_alias(vertical))
    else {
        let (target, known) =
            (globals.target()?, Vec::from_iter(verticals().map(|it| it.id().as_str())));
        match known.as_slice() {
            [] => bail!("nothing is published in {target}; run `portico refresh` first"),
            _ => bail!("{target} has no release of {vertical}, only of {}", known.join(", ")),
        }
    };
    let tools = served.tools().map(|tool| tool.definition.clone());
    Ok((served.contract.namespace.clone(), tools.collect()))
}

async fn from_remote(vertical: &str, remote: &Remote) -> anyhow::Result<(Namespace, Vec<Tool>)> {
    let path = format!("/mcp/scope/{vertical}");
    let ask = async |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let reply = remote.post(&path, &request).await?;
        reply
            .get("result")
            .cloned()
            .with_context(|| format!("{method}: {}", reply["error"]["message"]))
    };
    let (mut list, overview) = tokio::try_join!(
        ask("tools/list", json!({})),
        ask("resources/read", json!({"uri": "proxy://catalog/public"})),
    )?;
    let overview = overview["contents"][0]["text"].as_str().unwrap_or_default();
    let overview = json::parse(overview.as_bytes(), json::MAX_DEPTH).unwrap_or_default();
    let entry = overview["verticals"].as_object().and_then(|verticals| verticals.values().next());
    let prefix = entry.and_then(|entry| entry["prefix"].as_str());
    let prefix = prefix.with_context(|| format!("{vertical} has no published release there"))?;
    let tools = list.get_mut("tools").map(Value::take).unwrap_or_default();
    Ok((Namespace::new(prefix), serde_json::from_value(tools).context("tools/list has no tools")?))
}
