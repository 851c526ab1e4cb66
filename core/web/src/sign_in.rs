//! The form that turns a token into a cookie.

use askama::Template;
use axum::{
    Form,
    response::{IntoResponse, Redirect, Response},
};
use http::{HeaderMap, StatusCode, header};
use jiff::Timestamp;
use portico_access::{COOKIE, Grant, TokenError};
use serde::Deserialize;

use crate::{Page, PageError, Visit};

/// The cookie outlasts its token, or the form could not say that the token has expired.
const KEPT_AFTER_EXPIRY: i64 = 30 * 24 * 3600;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInForm<'a> {
    base: &'a str,
    next: &'a str,
    problem: Option<TokenError>,
    /// A link on another site led here, so the browser held back any cookie that it has.
    from_elsewhere: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Submitted {
    token: String,
    next: String,
}

pub(crate) async fn form(visit: Visit, headers: HeaderMap) -> Result<Response, PageError> {
    render(&visit, TokenError::Missing, "", &headers)
}

/// The 401 for a request that was turned away. It leads back to `next` after signing in.
pub(crate) fn challenge(
    visit: &Visit,
    error: TokenError,
    next: &str,
    headers: &HeaderMap,
) -> Response {
    // A token for something else is no token here, and the form asks for another.
    let status = match error {
        TokenError::WrongPurpose => StatusCode::UNAUTHORIZED,
        _ => error.status(),
    };
    let body = if visit.is_browser() {
        render(visit, error, next, headers)
    } else {
        Err(PageError::new(status, error.to_string()))
    };
    (status, [(header::WWW_AUTHENTICATE, "Bearer realm=\"portico\"")], body).into_response()
}

pub(crate) async fn sign_in(
    visit: Visit,
    headers: HeaderMap,
    Form(submitted): Form<Submitted>,
) -> Response {
    let token = submitted.token.trim();
    let checked =
        visit.mount.site.access_control.verify(token).await.and_then(|pass| match pass.grant {
            Grant::Reviewer | Grant::Team { .. } => Ok(pass.expires),
            Grant::Preview { .. } => Err(TokenError::WrongPurpose),
        });
    match checked {
        Ok(expires) => {
            let lifetime = expires.duration_since(Timestamp::now()).as_secs() + KEPT_AFTER_EXPIRY;
            redirect_with_cookie(local_path(&visit, &submitted.next), token, lifetime, &headers)
        }
        Err(error) => challenge(&visit, error, &submitted.next, &headers),
    }
}

pub(crate) async fn sign_out(visit: Visit, headers: HeaderMap) -> Response {
    let form = format!("{}/sign-in", visit.mount.section.base);
    // The sandbox keeps its conversation in the tab's storage.
    let forget = [("clear-site-data", "\"storage\"")];
    (forget, redirect_with_cookie(&form, "", 0, &headers)).into_response()
}

fn render(
    visit: &Visit,
    error: TokenError,
    next: &str,
    headers: &HeaderMap,
) -> Result<Response, PageError> {
    Page::new(visit, None, "Sign in").render(&SignInForm {
        base: visit.mount.section.base,
        next: local_path(visit, next),
        problem: Some(error).filter(|error| *error != TokenError::Missing),
        from_elsewhere: headers.get("sec-fetch-site").is_some_and(|site| site == "cross-site"),
    })
}

fn redirect_with_cookie(to: &str, token: &str, seconds: i64, headers: &HeaderMap) -> Response {
    // TLS ends at a gateway or tunnel, so only the browser's Origin or that proxy can tell of it.
    let is_https = [header::ORIGIN.as_str(), "x-forwarded-proto"]
        .iter()
        .any(|name| headers.get(*name).is_some_and(|value| value.as_bytes().starts_with(b"https")));
    let secure = if is_https { "; Secure" } else { "" };
    let cookie =
        format!("{COOKIE}={token}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(to)).into_response()
}

/// `path` if no browser could read it as another site's address, else the section's first page.
fn local_path<'a>(visit: &Visit, path: &'a str) -> &'a str {
    let is_plain = path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && path.starts_with('/') && !path.starts_with("//") {
        path
    } else {
        visit.mount.section.base
    }
}
