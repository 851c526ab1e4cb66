//! The documents that hosts look for under `/.well-known`.

use std::{collections::BTreeSet, sync::Arc};

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use http::{HeaderMap, StatusCode, Uri, header};
use serde_json::{Value, json};

use crate::{Endpoint, address::Address, http_error::HttpError};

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

/// The public half of the keys that sign for `auth = signed`.
pub(crate) async fn signing_keys(
    State(endpoint): State<Arc<Endpoint>>,
) -> Result<Response, HttpError> {
    let Some(signer) = &endpoint.signer else {
        return Ok(Json(json!({"keys": []})).into_response());
    };
    let keys = signer.public_keys().await.map_err(|error| {
        let error = format!("The keys are not available: {error}.");
        HttpError::new(StatusCode::SERVICE_UNAVAILABLE, error, "Keep the ones you have, and retry.")
    })?;
    Ok(([(header::CACHE_CONTROL, "public, max-age=300")], Json(keys)).into_response())
}

/// RFC 9728. Clients append the path of the URL that they were given, and expect that URL back.
pub(crate) async fn resource_metadata(
    State(endpoint): State<Arc<Endpoint>>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Json<Value>, HttpError> {
    let Some(oauth) = &endpoint.oauth else {
        let (error, hint) = ("This server does not use OAuth.", "Connect without signing in.");
        return Err(HttpError::new(StatusCode::NOT_FOUND, error, hint));
    };
    let base = endpoint.base_url(&headers);
    let asked = uri.path().strip_prefix(RESOURCE_METADATA).unwrap_or_default();
    // Asked at the host's root, the path includes that of the public URL.
    let base_path = base.splitn(4, '/').nth(3).map(|path| format!("/{path}")).unwrap_or_default();
    let paths = asked.strip_prefix(&base_path).into_iter().chain([asked]);
    let path = match asked {
        "" | "/" => Some("/mcp"),
        _ => paths.filter_map(Address::resource_path).next(),
    };
    Ok(Json(json!({
        "resource": base + path.ok_or_else(|| HttpError::no_route(asked))?,
        "authorization_servers": [oauth.settings().issuer],
        "scopes_supported": endpoint.scopes_supported().await,
        "bearer_methods_supported": ["header"],
    })))
}

impl Endpoint {
    /// Those of the config, and those that teams have declared.
    pub(crate) async fn scopes_supported(&self) -> BTreeSet<String> {
        let catalog = self.proxy.catalog().await.unwrap_or_default();
        let mut scopes = self.oauth_scopes.clone();
        for served in &catalog.verticals {
            for source in served.tools().map(|tool| Some(&tool.source)).chain([None]) {
                scopes.extend(
                    served.policy.sign_in_for(source).scopes().into_iter().map(String::from),
                );
            }
        }
        scopes
    }
}
