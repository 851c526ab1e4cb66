//! A widget's document, and the resources that it reads. Both come from its own vertical's scope.

use axum::{Json, response::Response};
use portico_web::{PageError, Params, widget_document};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Body, endpoint::Endpoint};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Resource {
    vertical: String,
    uri: String,
}

impl Resource {
    async fn read(&self, endpoint: &Endpoint) -> Result<Value, PageError> {
        endpoint.request(&self.vertical, "resources/read", json!({"uri": self.uri})).await
    }
}

pub(crate) async fn frame(endpoint: Endpoint, Params(widget): Params<Resource>) -> Response {
    document(endpoint, widget).await.unwrap_or_else(PageError::in_frame)
}

async fn document(endpoint: Endpoint, widget: Resource) -> Result<Response, PageError> {
    let list = endpoint.request(&widget.vertical, "resources/list", json!({}));
    let (read, list) = tokio::try_join!(widget.read(&endpoint), list)?;
    let item = read["contents"][0].as_object();
    let item = item.ok_or_else(|| PageError::not_found("The widget has no contents."))?;
    let mut listed = list["resources"].as_array().into_iter().flatten();
    widget_document(item, listed.find(|entry| entry["uri"] == widget.uri))
}

pub(crate) async fn read_resource(
    endpoint: Endpoint,
    Body(resource): Body<Resource>,
) -> Result<Json<Value>, PageError> {
    resource.read(&endpoint).await.map(Json)
}
