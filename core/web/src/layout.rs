use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use http::StatusCode;
use portico_protocol::Access;

use crate::{PageError, Query, Tab, Visit, freeze::FreezeNotice};

/// A page under way; [`Visit::page`] starts one.
#[must_use]
pub struct Page<'a> {
    visit: &'a Visit,
    tab: Option<Tab>,
    title: &'a str,
    scripts: Vec<&'static str>,
    ignored: &'a [String],
    status: StatusCode,
}

impl<'a> Page<'a> {
    pub(crate) fn new(visit: &'a Visit, tab: Option<Tab>, title: &'a str) -> Self {
        Self { visit, tab, title, scripts: Vec::new(), ignored: &[], status: StatusCode::OK }
    }

    /// Names the parameters that the page does not have.
    pub fn of(self, query: &'a Query) -> Self {
        Self { ignored: &query.ignored, ..self }
    }

    /// Takes the status of an error that the body shows.
    pub fn failed(self, error: Option<&PageError>) -> Self {
        Self { status: error.map_or(self.status, |error| error.status), ..self }
    }

    /// Loads one of the section's assets as a module.
    pub fn script(mut self, name: &'static str) -> Self {
        self.scripts.push(name);
        self
    }

    /// Puts `body` into the layout's `<main>`.
    pub fn render(self, body: &impl Template) -> Result<Response, PageError> {
        let mount = &self.visit.mount;
        let layout = Layout {
            title: self.title,
            brand: mount.site.brand.as_deref(),
            base: mount.section.base,
            assets: &mount.assets.folder,
            styles: mount.assets.styles(),
            scripts: self.scripts,
            freeze: self.visit.freeze.as_ref(),
            ignored: self.ignored,
            current: self.tab,
            who: match &self.visit.access {
                Access::Public => None,
                Access::Team(verticals) => {
                    let names: Vec<_> = verticals.iter().map(|name| name.as_str()).collect();
                    Some(format!("Team {}", names.join(", ")))
                }
                Access::Reviewer if mount.is_open() => Some("Open access".into()),
                Access::Reviewer => Some("Reviewer".into()),
            },
            signed_in: !mount.is_open(),
            body: body.render()?,
        };
        Ok((self.status, Html(layout.render()?)).into_response())
    }
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    title: &'a str,
    brand: Option<&'a str>,
    base: &'a str,
    assets: &'a str,
    styles: Vec<&'static str>,
    scripts: Vec<&'static str>,
    freeze: Option<&'a FreezeNotice>,
    ignored: &'a [String],
    current: Option<Tab>,
    /// `None` before sign-in, when there is no navigation either.
    who: Option<String>,
    signed_in: bool,
    body: String,
}

impl Layout<'_> {
    fn is_current(&self, tab: &Tab) -> bool {
        self.current == Some(*tab)
    }
}
