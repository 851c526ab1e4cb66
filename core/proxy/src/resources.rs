//! Resources: the proxy's own resources, published widgets, and the rest from the vertical.

use portico_protocol::{Fault, Method, Object, code, json::into_object, result, widget};
use portico_releases::{ServedVertical, Widget};
use serde_json::{Value, json};

use crate::{
    WidgetContext,
    catalog::overview,
    exchange::Exchange,
    outbound::{Public, era},
};

pub(crate) async fn read(exchange: &Exchange<'_>, params: Object) -> Result<Public, Fault> {
    let uri = params
        .get("uri")
        .and_then(Value::as_str)
        .ok_or(Fault::InvalidParams(r#""uri" must be a string"#))?
        .to_owned();
    let Exchange { index, scope, context, .. } = *exchange;
    let mut result = if let Some(document) = overview::document(&uri, index, scope, &context.access)
    {
        let item =
            json!({"uri": uri, "mimeType": "application/json", "text": format!("{document:#}")});
        Public::own(into_object(json!({"contents": [item]})))
    } else if let Some((served, widget)) =
        index.widget(&uri, scope).or_else(|| overview::named_widget(&uri, index, scope))
    {
        read_widget(exchange, served, widget, &uri).await?
    } else {
        return read_live(exchange, uri, params).await;
    };
    era::allow_caching(result.fields_mut(), exchange.is_public());
    Ok(result)
}

async fn read_widget<'a>(
    exchange: &Exchange<'a>,
    served: &'a ServedVertical,
    widget: &Widget,
    uri: &str,
) -> Result<Public, Fault> {
    let read = exchange.services.indexes.widget(served, widget).await?;
    let blocked = |blocked| Fault::Internal(format!("The {} service {blocked}.", served.id()));
    let mut result = exchange.filter(served).result(read).map_err(blocked)?;
    contents(&mut result).for_each(|item| prepare_if_widget(exchange, served, item));
    // It may have been published under an earlier prefix, or be asked for by its short name.
    if let Some(Value::Object(first)) = contents(&mut result).next() {
        first.insert("uri".into(), uri.into());
    }
    Ok(result)
}

async fn read_live(
    exchange: &Exchange<'_>,
    uri: String,
    mut params: Object,
) -> Result<Public, Fault> {
    let Some((served, source)) = exchange.index.live_resource(&uri, exchange.scope) else {
        return Err(Fault::UnknownResource(uri));
    };
    let public = served.contract.namespace.encode_uri(&source).into_owned();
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
    if !result::needs_input(result.fields()) {
        // A client finds its item by the URI that it asked for.
        let asked_for = contents(&mut result).filter(|item| item["uri"] == public);
        asked_for.for_each(|item| item["uri"] = uri.as_str().into());
        contents(&mut result).for_each(|item| prepare_if_widget(exchange, served, item));
        // A legacy server says nothing of caching, so nothing may be assumed.
        result.fields_mut().entry("ttlMs").or_insert_with(|| 0.into());
        result.fields_mut().entry("cacheScope").or_insert_with(|| "private".into());
    }
    Ok(result)
}

/// A vertical's part of `resources/list`.
pub(crate) fn entries(exchange: &Exchange<'_>, served: &ServedVertical) -> Vec<Value> {
    let shown = served.resources_for(exchange.context.user.as_ref());
    let mut entries: Vec<_> = shown.into_iter().map(|entry| entry.definition.clone()).collect();
    // Hosts fall back on an entry's `_meta` where the widget that they read has none.
    entries
        .iter_mut()
        .filter(|entry| entry.get("_meta").is_some())
        .for_each(|entry| prepare_if_widget(exchange, served, entry));
    entries
}

fn contents(result: &mut Public) -> impl Iterator<Item = &mut Value> {
    result.fields_mut().get_mut("contents").and_then(Value::as_array_mut).into_iter().flatten()
}

fn prepare_if_widget(exchange: &Exchange<'_>, served: &ServedVertical, item: &mut Value) {
    let is_widget = item["uri"].as_str().is_some_and(|uri| uri.starts_with(widget::SCHEME));
    if is_widget && let Value::Object(item) = item {
        let context = WidgetContext {
            contract: &served.contract,
            resources: &served.resources.listed,
            app: exchange.index.app(),
            headers: &exchange.context.headers,
            connector_url: exchange.context.connector_url.as_deref(),
        };
        exchange.services.host.prepare_widget(item, &context);
    }
}
