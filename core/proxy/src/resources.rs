//! Resources: the proxy's own resources, published widgets, and the rest from the vertical.

use portico_protocol::{Fault, Method, Object, code, json::into_object, result, widget};
use portico_releases::Widget;
use serde_json::{Value, json};

use crate::{
    WidgetContext,
    catalog::{ServedVertical, overview},
    exchange::Exchange,
    internal_keys, relay,
};

pub(crate) async fn read(exchange: &Exchange<'_>, params: Object) -> Result<Object, Fault> {
    let uri = params
        .get("uri")
        .and_then(Value::as_str)
        .ok_or(Fault::InvalidParams(r#""uri" must be a string"#))?
        .to_owned();
    let Exchange { index, scope, context, .. } = *exchange;
    let mut result = if let Some(document) = overview::document(&uri, index, scope, &context.access)
    {
        into_object(
            json!({"contents": [{"uri": uri, "mimeType": "application/json", "text": format!("{document:#}")}]}),
        )
    } else if let Some((served, widget)) =
        index.widget(&uri, scope).or_else(|| overview::named_widget(&uri, index, scope))
    {
        read_widget(exchange, served, widget, &uri).await?
    } else {
        return read_live(exchange, uri, params).await;
    };
    relay::allow_caching(&mut result, exchange.is_public());
    Ok(result)
}

async fn read_widget(
    exchange: &Exchange<'_>,
    served: ServedVertical<'_>,
    widget: &Widget,
    uri: &str,
) -> Result<Object, Fault> {
    let body = exchange.proxy.catalogs.widget_body(widget).await?;
    let mut result = body.as_object().cloned().unwrap_or_default();
    publish_contents(exchange, served, &mut result);
    // It may have been published under an earlier prefix, or be asked for by its short name.
    if let Some(Value::Object(first)) = relay::items_mut(&mut result, "contents").next() {
        first.insert("uri".into(), uri.into());
    }
    Ok(result)
}

async fn read_live(
    exchange: &Exchange<'_>,
    uri: String,
    mut params: Object,
) -> Result<Object, Fault> {
    let Some((served, source)) = exchange.index.live_resource(&uri, exchange.scope) else {
        return Err(Fault::UnknownResource(uri));
    };
    params.insert("uri".into(), source.into());
    let mut result = match exchange.relay(served, Method::ReadResource, params).await {
        // Servers of either era say "not found" with either code.
        Err(Fault::Relayed(error))
            if matches!(
                error.code,
                code::RESOURCE_NOT_FOUND | code::INVALID_PARAMS | code::METHOD_NOT_FOUND
            ) =>
        {
            return Err(Fault::UnknownResource(uri));
        }
        outcome => outcome?,
    };
    if !result::needs_input(&result) {
        relay::items_mut(&mut result, "contents").for_each(internal_keys::strip_block);
        publish_contents(exchange, served, &mut result);
        // A legacy server says nothing of caching, so nothing may be assumed.
        result.entry("ttlMs").or_insert_with(|| 0.into());
        result.entry("cacheScope").or_insert_with(|| "private".into());
    }
    Ok(result)
}

/// A vertical's part of `resources/list`.
pub(crate) fn entries(exchange: &Exchange<'_>, served: ServedVertical<'_>) -> Vec<Value> {
    let mut entries: Vec<_> = served.resources().map(|entry| entry.definition.clone()).collect();
    // Hosts fall back on an entry's `_meta` where the widget that they read has none.
    entries
        .iter_mut()
        .filter(|entry| entry.get("_meta").is_some())
        .for_each(|entry| prepare_if_widget(exchange, served, entry));
    entries
}

fn publish_contents(exchange: &Exchange<'_>, served: ServedVertical<'_>, result: &mut Object) {
    for item in relay::items_mut(result, "contents") {
        relay::publish_uris(item, &served.release.namespace);
        prepare_if_widget(exchange, served, item);
    }
}

fn prepare_if_widget(exchange: &Exchange<'_>, served: ServedVertical<'_>, item: &mut Value) {
    let is_widget = item["uri"].as_str().is_some_and(|uri| uri.starts_with(widget::SCHEME));
    if is_widget && let Value::Object(item) = item {
        let context = WidgetContext {
            release: served.release,
            headers: &exchange.context.headers,
            connector_url: exchange.context.connector_url.as_deref(),
        };
        exchange.proxy.host.prepare_widget(item, &context);
    }
}
