use std::sync::Arc;

use axum::extract::FromRequestParts;
use http::{HeaderMap, StatusCode, Uri, header, request::Parts};
use portico_protocol::Access;
use serde::de::DeserializeOwned;

use crate::{Page, PageError, Query, Tab, freeze::FreezeNotice, site::Mount};

/// One request to a page: who is asking, and in what form they want the answer.
#[derive(Clone)]
pub struct Visit {
    pub(crate) mount: Arc<Mount>,
    pub(crate) access: Access,
    pub(crate) freeze: Option<FreezeNotice>,
    form: Form,
    query: Query,
    is_poll: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Form {
    Html,
    Json,
    Either,
}

impl Form {
    fn asked_for(query: &Query, headers: &HeaderMap) -> Self {
        let accept = headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
        let accept = accept.unwrap_or_default().to_ascii_lowercase();
        match (accept.find("application/json"), accept.find("text/html")) {
            _ if query.asks_for_json() => Self::Json,
            (Some(json), Some(html)) if json < html => Self::Json,
            (_, Some(_)) => Self::Html,
            (Some(_), None) => Self::Json,
            (None, None) => Self::Either,
        }
    }
}

impl Visit {
    pub(crate) fn new(mount: Arc<Mount>, uri: &Uri, headers: &HeaderMap) -> Self {
        let query = Query::of(uri);
        let (form, is_poll) =
            (Form::asked_for(&query, headers), headers.contains_key("portico-poll"));
        Self { mount, access: Access::Public, freeze: None, form, query, is_poll }
    }

    /// For a page on which an unknown parameter can mislead nobody.
    pub fn query(&self) -> &Query {
        &self.query
    }

    /// For a page with filters. Give the result to [`Page::of`].
    pub fn query_of(&self, known: &[&str]) -> Result<Query, PageError> {
        self.query.clone().only(known, self.wants_json())
    }

    /// The page is open already, and only its `data-live` parts will be used.
    pub fn is_poll(&self) -> bool {
        self.is_poll
    }

    /// Whose data the caller may see. Every handler has to keep within it.
    pub fn access(&self) -> &Access {
        &self.access
    }

    /// Refuses a vertical that is another team's, whether or not it exists.
    pub fn require(&self, vertical: &str) -> Result<(), PageError> {
        if self.access.covers(vertical) {
            return Ok(());
        }
        let message = format!("The token was not made for the vertical \"{vertical}\".");
        Err(PageError::new(StatusCode::FORBIDDEN, message))
    }

    /// Asked for by `Accept: application/json` or `?format=json`.
    pub fn wants_json(&self) -> bool {
        self.form == Form::Json
    }

    /// Only a browser asks for HTML by name; curl and most scripts take anything.
    pub(crate) fn is_browser(&self) -> bool {
        self.form == Form::Html
    }

    pub fn page<'a>(&'a self, tab: Tab, title: &'a str) -> Page<'a> {
        Page::new(self, Some(tab), title)
    }
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, PageError> {
        parts.extensions.get().cloned().ok_or_else(|| {
            PageError::new(StatusCode::INTERNAL_SERVER_ERROR, "This route is not part of a site.")
        })
    }
}

/// The query string of a route that is no page.
pub struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, PageError> {
        Query::of(&parts.uri).parse().map(Self)
    }
}
