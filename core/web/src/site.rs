//! What stands around every page: the door, the security headers and the shared routes.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Path, Request, State},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{MethodRouter, get, post},
};
use http::{HeaderName, HeaderValue, header};
use portico_access::{AccessControl, Area};

use crate::{Asset, Page, PageError, Visit, assets::Assets, freeze::FreezeNotice, sign_in};

const CONTENT_SECURITY_POLICY: &str = concat!(
    "default-src 'none'; ",
    // Our own files only: nothing inline, so markup that slipped through could not run.
    "script-src 'self'; style-src 'self'; img-src 'self'; ",
    // The live feed and the sandbox fetch from their own routes.
    "connect-src 'self'; ",
    // Widget documents, which come with a sandbox of their own.
    "frame-src 'self'; ",
    // These three do not fall back to default-src.
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
);

/// Set on every response that has not chosen its own value.
const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // Under no-referrer, browsers post forms with `Origin: null`, which the perimeter refuses.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
];

/// What all pages of one Portico have in common.
#[derive(Clone)]
pub struct Site {
    pub access_control: AccessControl,
    /// Shown beside the logo.
    pub brand: Option<String>,
    pub ledger: portico_ledger::Reader,
}

/// One function's share of the site.
#[derive(Clone, Copy)]
pub struct Section {
    /// A path that is routed to this function with all below it, such as `/logs`. Its assets and
    /// sign-in live there, so it works when deployed alone and clashes with none when merged.
    pub base: &'static str,
    pub area: Area,
    /// Beside the shared ones. Each stylesheet is linked on all of the section's pages.
    pub assets: &'static [Asset],
}

pub(crate) struct Mount {
    pub(crate) site: Site,
    pub(crate) section: Section,
    pub(crate) assets: Assets,
}

impl Mount {
    pub(crate) fn is_open(&self) -> bool {
        self.site.access_control.is_open(self.section.area)
    }
}

impl Site {
    /// Puts `routes` behind the section's door, and adds its assets, sign-in and sign-out.
    pub fn serve(&self, section: Section, routes: Router) -> Router {
        let mount = Arc::new(Mount { site: self.clone(), section, assets: Assets::of(&section) });
        let base = section.base;
        let unknown = async || PageError::not_found("There is no page at this address.");
        routes
            .route(&format!("{base}/{{*rest}}"), get(unknown))
            .route_layer(middleware::from_fn(admit))
            .route(&format!("{base}/assets/{{version}}/{{name}}"), get(asset))
            .route(&format!("{base}/sign-in"), get(sign_in::form).post(sign_in::sign_in))
            .route(&format!("{base}/sign-out"), post(sign_in::sign_out))
            .route_layer(middleware::from_fn_with_state(mount, surround))
    }
}

/// A router on which each path also answers with a trailing slash.
pub fn pages<S: Clone + Send + Sync + 'static>(
    routes: impl IntoIterator<Item = (&'static str, MethodRouter<S>)>,
) -> Router<S> {
    routes.into_iter().fold(Router::new(), |router, (path, handler)| {
        router.route(path, handler.clone()).route(&format!("{path}/"), handler)
    })
}

async fn surround(State(mount): State<Arc<Mount>>, mut request: Request, next: Next) -> Response {
    let visit = Visit::new(mount, request.uri(), request.headers());
    request.extensions_mut().insert(visit);
    let mut response = next.run(request).await;
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn admit(mut visit: Visit, mut request: Request, next: Next) -> Response {
    let (mount, headers) = (visit.mount.clone(), request.headers());
    let admitted = mount.site.access_control.admit(mount.section.area, headers).await;
    match admitted {
        Ok(access) => visit.access = access,
        Err(error) => {
            let asked_for = request.uri().path_and_query().map_or("", |path| path.as_str());
            return sign_in::challenge(&visit, error, asked_for, request.headers());
        }
    }
    if !visit.wants_json() {
        visit.freeze = FreezeNotice::read(&visit.mount.site.ledger, &visit.access).await;
    }
    request.extensions_mut().insert(visit.clone());
    let response = next.run(request).await;
    match response.extensions().get::<PageError>() {
        Some(error) if visit.is_browser() => {
            (error.status, Page::new(&visit, None, error.title()).render(error)).into_response()
        }
        _ => response,
    }
}

async fn asset(
    visit: Visit,
    Path((version, name)): Path<(String, String)>,
) -> Result<Response, PageError> {
    visit.mount.assets.serve(&version, &name)
}
