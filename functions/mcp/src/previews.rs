//! Gives a team that has a token, and no AWS access, the token for a preview URL.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Query, State, rejection::QueryRejection},
};
use http::{HeaderMap, StatusCode};
use portico_protocol::VerticalId;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Endpoint, http_error::HttpError};

#[derive(Deserialize)]
pub(crate) struct Wish {
    vertical: VerticalId,
    seconds: u32,
}

pub(crate) async fn issue(
    State(endpoint): State<Arc<Endpoint>>,
    headers: HeaderMap,
    wish: Result<Query<Wish>, QueryRejection>,
) -> Result<Json<Value>, HttpError> {
    let Query(Wish { vertical, seconds }) = wish.map_err(|error| {
        let hint = "POST to /previews?vertical=<name>&seconds=<lifetime>.";
        HttpError::new(StatusCode::BAD_REQUEST, error.body_text(), hint)
    })?;
    let vertical = VerticalId::from(endpoint.vertical_named(&vertical));
    let lifetime = Duration::from_secs(seconds.into());
    let (token, expires) =
        (endpoint.access_control.issue_preview(&headers, &vertical, lifetime).await)
            .map_err(|error| HttpError::token(error, "Send the token of this vertical's team."))?;
    let catalog = endpoint.proxy.catalog().await;
    if catalog.is_ok_and(|catalog| !catalog.reports.contains_key(&vertical)) {
        let error = format!("There is no vertical {vertical:?}.", vertical = vertical.as_str());
        return Err(HttpError::new(StatusCode::NOT_FOUND, error, "Use its key in the config."));
    }
    Ok(Json(json!({"token": token, "expires": expires})))
}
