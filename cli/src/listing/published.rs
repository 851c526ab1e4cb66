//! A release, from the store or from a running Portico.

use anyhow::Context;
use portico_conformance::unbranded;
use portico_ledger::{Reader, ReleaseListing, ReleaseQuery};
use portico_protocol::{Access, Namespace, Offer, Tool, json};
use serde_json::{Value, json};

use super::Listing;
use crate::{
    globals::{Globals, Target},
    output,
    remote::Remote,
};

/// Reads `V@published`, `V@ID` or `ID`, where an id may be cut short.
pub(super) fn query(text: &str) -> Option<ReleaseQuery> {
    let (vertical, release) = text.rsplit_once('@').map_or((None, text), |(v, it)| (Some(v), it));
    let is_id =
        (4..=16).contains(&release.len()) && release.bytes().all(|it| it.is_ascii_hexdigit());
    let is_meant = !text.contains("://") && (is_id || vertical.is_some() && release == "published");
    let (vertical, release) = (vertical.map(String::from), is_id.then(|| release.to_owned()));
    is_meant.then_some(ReleaseQuery { vertical, release })
}

pub(super) async fn load(query: &ReleaseQuery, globals: &Globals) -> anyhow::Result<Listing> {
    let (namespace, release) = match globals.target()? {
        Target::Remote(url) => from_remote(query, &globals.remote(url)).await?,
        target => {
            let found =
                Reader::new(&globals.store().await?).listing(query, &Access::Reviewer).await;
            let found = found.with_context(|| format!("in {target}"))?;
            (found.namespace, found.offer)
        }
    };
    let offer = Offer { tools: release.tools.iter().map(unbranded).collect(), ..Offer::default() };
    Ok(Listing { offer, saved: None, published_under: Some(namespace), release: Some(release) })
}

async fn from_remote(query: &ReleaseQuery, remote: &Remote) -> anyhow::Result<(Namespace, Offer)> {
    let path = format!("/control/release?{}", serde_urlencoded::to_string(query)?);
    match (remote.get::<ReleaseListing>(&path).await, query) {
        (Ok(found), _) => Ok((found.namespace, found.offer)),
        // What is listed today is public.
        (Err(_), ReleaseQuery { vertical: Some(vertical), release: None }) => {
            let (namespace, tools) = as_a_host(vertical, remote).await?;
            output::note(format!("Without a token for {vertical}, only its tools can be read."));
            Ok((namespace, Offer { tools, ..Offer::default() }))
        }
        (Err(error), _) => Err(error),
    }
}

async fn as_a_host(vertical: &str, remote: &Remote) -> anyhow::Result<(Namespace, Vec<Tool>)> {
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
