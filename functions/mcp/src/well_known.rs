//! The documents that hosts look for under `/.well-known`.

use std::sync::Arc;

use axum::{Json, extract::State};
use http::{HeaderMap, StatusCode, Uri};
use serde_json::Value;

use crate::{Endpoint, http_error::HttpError};

pub(crate) const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

/// The bare token as plain text: OpenAI's check accepts nothing around it.
pub(crate) async fn domain_token(
    State(endpoint): State<Arc<Endpoint>>,
) -> Result<String, HttpError> {
    let hint = "Put the token from OpenAI's submission form into the config.";
    endpoint.challenge_token.clone().ok_or_else(|| {
        HttpError::new(StatusCode::NOT_FOUND, "No domain token is configured.", hint)
    })
}

/// Clients append the path of the URL that they were given, and expect that URL back as `resource`.
pub(crate) async fn resource_metadata(
    State(endpoint): State<Arc<Endpoint>>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Json<Value>, HttpError> {
    let unconfigured = || {
        HttpError::new(
            StatusCode::NOT_FOUND,
            "This server does not use OAuth.",
            "Connect without signing in.",
        )
    };
    let oauth = endpoint.oauth.as_ref().ok_or_else(unconfigured)?;
    let path = uri
        .path()
        .strip_prefix(RESOURCE_METADATA)
        .filter(|path| !path.is_empty())
        .unwrap_or("/mcp");
    Ok(Json(oauth.metadata(&(endpoint.origin(&headers) + path))))
}
