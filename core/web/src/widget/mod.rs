//! Serves a team's widget so that its scripts never run on the dashboards' origin.

mod policy;

use std::sync::Arc;

use axum::response::{Html, IntoResponse, Response};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, header};
use portico_protocol::Object;
use portico_proxy::{CatalogSource, Host, View, WidgetContext};
use serde_json::Value;

use crate::{PageError, Visit};

const OPENAI_SCRIPT: &str = include_str!("../../assets/openai.js");

/// The server's half of the widget host. The browser's half is `widget-host.js`.
#[derive(Clone)]
pub struct Widgets {
    pub catalogs: Arc<dyn CatalogSource>,
    pub host: Arc<dyn Host>,
}

impl Widgets {
    /// The document of the published widget with this public URI, as the `src` of a frame. It is
    /// sandboxed by its own headers, and so also when opened directly.
    pub async fn document(&self, visit: &Visit, uri: &str) -> Result<Response, PageError> {
        let catalog = self.catalogs.catalog(&View::Published).await?;
        let mut verticals = catalog.verticals.iter();
        let (served, widget) = verticals
            .find_map(|served| {
                Some((served, served.contract.widgets.iter().find(|w| w.uri == uri)?))
            })
            .ok_or_else(|| PageError::not_found(format!("No published widget is at {uri}.")))?;
        visit.require(served.id())?;

        let read = Value::from(self.catalogs.widget(served, widget).await?);
        let mut item = read["contents"][0].as_object().cloned().unwrap_or_default();
        item.insert("uri".into(), uri.into());
        let context = WidgetContext {
            contract: &served.contract,
            resources: &served.resources.listed,
            app: catalog.app.as_ref(),
            headers: &HeaderMap::new(),
            connector_url: None,
        };
        self.host.prepare_widget(&mut item, &context);
        let listed = served.resources().find(|resource| resource.definition["uri"] == uri);
        widget_document(&item, listed.map(|resource| &resource.definition))
    }
}

/// The same document, from a widget's item in `resources/read` and its entry in `resources/list`.
pub fn widget_document(item: &Object, listed: Option<&Value>) -> Result<Response, PageError> {
    let html = html_of(item).ok_or_else(|| PageError::not_found("The widget has no HTML."))?;
    let metas = [item.get("_meta"), listed.map(|entry| &entry["_meta"])];
    let policy = policy::for_widget(metas.into_iter().flatten());
    // A parser puts this script first in <head>, and passes over the widget's own doctype.
    let html = html.trim_start_matches('\u{feff}');
    let document = format!("<!doctype html><script>{OPENAI_SCRIPT}</script>{html}");
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], Html(document)).into_response())
}

fn html_of(item: &Object) -> Option<String> {
    if let Some(Value::String(text)) = item.get("text") {
        return Some(text.clone());
    }
    let bytes = BASE64_STANDARD.decode(item.get("blob")?.as_str()?).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
