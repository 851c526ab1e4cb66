use std::fmt;

use askama::Template;
use axum::{
    Extension, Json,
    response::{Html, IntoResponse, Response},
};
use http::{StatusCode, header};
use portico_proxy::CatalogError;
use serde_json::json;

/// Why a request failed. A browser gets an error page, and a script `{error}`.
#[derive(Clone, Debug, Template)]
#[template(path = "error.html")]
pub struct PageError {
    pub(crate) status: StatusCode,
    pub message: String,
}

#[derive(Template)]
#[template(path = "frame_error.html")]
struct FrameError<'a> {
    message: &'a str,
}

impl PageError {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    /// The cause may name tables and accounts, so it goes to the log alone.
    pub fn unavailable(cause: impl fmt::Display) -> Self {
        tracing::error!(%cause, "a page could not read the store");
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "The store cannot be read just now. Try again in a moment; the server's log has the cause.",
        )
    }

    /// As a document that a widget's frame may show. An error page forbids framing.
    pub fn in_frame(self) -> Response {
        let policy =
            "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";
        let document = Html(FrameError { message: &self.message }.to_string());
        (self.status, [(header::CONTENT_SECURITY_POLICY, policy)], document).into_response()
    }

    pub(crate) fn title(&self) -> &'static str {
        match self.status {
            StatusCode::BAD_REQUEST => "This address has a mistake",
            StatusCode::FORBIDDEN => "Your token does not cover this",
            StatusCode::NOT_FOUND => "Nothing here",
            StatusCode::SERVICE_UNAVAILABLE => "Not available just now",
            _ => "That did not work",
        }
    }
}

impl From<CatalogError> for PageError {
    fn from(error: CatalogError) -> Self {
        match error {
            CatalogError::NotFound => Self::not_found("There is no such catalog or widget."),
            CatalogError::Unavailable(cause) => Self::unavailable(cause),
        }
    }
}

impl From<askama::Error> for PageError {
    fn from(cause: askama::Error) -> Self {
        tracing::error!(%cause, "a page could not be rendered");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The page could not be rendered.")
    }
}

/// Always JSON. The site finds the error among the extensions, and gives a browser the page.
impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        let body = Json(json!({"error": self.message}));
        (self.status, Extension(self), body).into_response()
    }
}
