//! The widget's domain, which belongs to the app and so to the proxy, not to a vertical.
//!
//! No value of `ui.domain` suits every host: ChatGPT wants an origin of the app's own, and Claude
//! renders nothing unless it is absent or derived from the connector's URL. So every host gets
//! ChatGPT's alias, which the others ignore, and `ui.domain` only goes to a host that we recognise.

use http::Uri;
use portico_protocol::{Object, json::object_at};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Product;

pub(crate) fn set(
    item: &mut Object,
    product: Product,
    connector_url: Option<&str>,
    configured: Option<&str>,
) {
    let ui = item.get_mut("_meta").and_then(|meta| meta.get_mut("ui"));
    let declared = ui.and_then(Value::as_object_mut).and_then(|ui| ui.shift_remove("domain"));
    let (Some(url), Some(origin)) = (connector_url, configured.or(connector_url).and_then(origin))
    else {
        return;
    };
    let meta = object_at(item, "_meta");
    let domain = match product {
        // A new `ui` object would hide the one on the list entry, and its CSP with it.
        Product::ChatGpt if meta.contains_key("ui") => Some(origin.clone()),
        // The hash fails if the user typed the URL differently, so only a widget that asked for
        // a stable origin takes that risk.
        Product::Claude if declared.is_some() => Some(claude_domain(url)),
        _ => None,
    };
    if let Some(domain) = domain {
        object_at(meta, "ui").insert("domain".into(), domain.into());
    }
    meta.insert("openai/widgetDomain".into(), origin.into());
}

fn origin(url: &str) -> Option<String> {
    let url: Uri = url.parse().ok()?;
    Some(format!("{}://{}", url.scheme()?, url.authority()?))
}

fn claude_domain(connector_url: &str) -> String {
    format!("{}.claudemcpcontent.com", hex::encode(&Sha256::digest(connector_url)[..16]))
}
