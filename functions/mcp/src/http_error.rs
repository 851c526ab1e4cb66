//! Requests that are turned away before their body is looked at.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::{HeaderName, HeaderValue, StatusCode, header};
use portico_access::TokenError;
use serde_json::json;

/// Sent as `{error, hint}`.
#[derive(Debug)]
pub(crate) struct HttpError {
    status: StatusCode,
    pub(crate) error: String,
    hint: &'static str,
    header: Option<Box<(HeaderName, HeaderValue)>>,
}

impl HttpError {
    pub(crate) fn new(status: StatusCode, error: impl Into<String>, hint: &'static str) -> Self {
        Self { status, error: error.into(), hint, header: None }
    }

    pub(crate) fn with_header(self, name: HeaderName, value: &str) -> Self {
        Self { header: value.parse().ok().map(|value| Box::new((name, value))), ..self }
    }

    pub(crate) fn no_route(path: &str) -> Self {
        if holds_json(path) {
            let hint = "POST the JSON as the request body to /mcp, for example with curl -d '{…}'.";
            return Self::new(
                StatusCode::BAD_REQUEST,
                "The JSON-RPC message is in the URL path.",
                hint,
            );
        }
        let hint = "MCP is served at /mcp, /mcp/scope/<vertical> and /mcp/v/<whole number>.";
        Self::new(StatusCode::NOT_FOUND, "There is nothing at this path.", hint)
    }

    pub(crate) fn post_only() -> Self {
        let hint =
            r#"POST a JSON-RPC message, such as {"jsonrpc":"2.0","id":1,"method":"tools/list"}."#;
        Self::new(StatusCode::METHOD_NOT_ALLOWED, "This endpoint takes POST.", hint)
            .with_header(header::ALLOW, "POST")
    }

    pub(crate) fn token(error: TokenError, hint: &'static str) -> Self {
        Self::new(error.status(), error.to_string(), hint)
            .with_header(header::WWW_AUTHENTICATE, "Bearer")
    }
}

pub(crate) fn holds_json(path: &str) -> bool {
    ["{", "%7B", "%7b", "jsonrpc"].iter().any(|sign| path.contains(sign))
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let mut response =
            (self.status, Json(json!({"error": self.error, "hint": self.hint}))).into_response();
        response.headers_mut().extend(self.header.map(|header| *header));
        response
    }
}
