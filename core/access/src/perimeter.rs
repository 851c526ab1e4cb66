//! What every route sits behind: `Host` and `Origin` checks, CORS, and a request id.

use std::{net::IpAddr, sync::Arc};

use axum::{
    Json, Router,
    extract::{Request, State},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header, uri::Authority};
use serde_json::json;
use url::Url;
use uuid::Uuid;

/// Set on every request behind the perimeter, and on every reply.
pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID_BYTES: usize = 200;

/// Keeps web pages from using a server that they were not meant to reach.
#[derive(Clone, Debug, Default)]
pub struct Perimeter {
    /// The server listens on loopback only. It then answers to loopback names, `public_url` and
    /// `allowed_hosts` alone, which defeats DNS rebinding.
    pub loopback: bool,
    pub public_url: Option<Url>,
    /// Host names, without ports. Empty, on a server that is not `loopback`, means any.
    pub allowed_hosts: Vec<String>,
    /// Origins whose pages may call the server and read its replies; `*` is any.
    pub allowed_origins: Vec<String>,
}

impl Perimeter {
    /// Puts a finished router, with its fallback, behind the perimeter.
    pub fn protect(self, router: Router) -> Router {
        router.layer(middleware::from_fn_with_state(Arc::new(self), screen))
    }

    fn knows_host(&self, authority: &str) -> bool {
        if !self.loopback && self.allowed_hosts.is_empty() {
            return true;
        }
        let Ok(authority) = authority.parse::<Authority>() else { return false };
        let public = self.public_url.as_ref().and_then(Url::host_str);
        let mut known = self.allowed_hosts.iter().map(String::as_str).chain(public);
        is_loopback(authority.host())
            || known.any(|host| host.eq_ignore_ascii_case(authority.host()))
    }

    fn shares_with(&self, origin: &str) -> bool {
        self.allowed_origins.iter().any(|allowed| {
            allowed == "*" || allowed.trim_end_matches('/').eq_ignore_ascii_case(origin)
        })
    }

    fn is_own_origin(&self, origin: &str, host: Option<&str>) -> bool {
        let Ok(url) = Url::parse(origin) else { return false };
        origin
            .split_once("://")
            .zip(host)
            .is_some_and(|((_, authority), host)| authority.eq_ignore_ascii_case(host))
            || self.public_url.as_ref().is_some_and(|public| public.origin() == url.origin())
            || (self.loopback && url.host_str().is_some_and(is_loopback))
    }

    /// The origin to share the reply with, if any.
    fn judge(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>, &'static str> {
        let host = headers.get(header::HOST).map(|host| host.to_str().unwrap_or_default());
        if host.is_some_and(|host| !self.knows_host(host)) {
            return Err(
                "This Host is not allowed. Pass --public-url, or list it in access.allowed_hosts.",
            );
        }
        let Some(value) = headers.get(header::ORIGIN) else { return Ok(None) };
        match value.to_str().unwrap_or_default() {
            origin if self.shares_with(origin) => Ok(Some(value.clone())),
            origin if self.is_own_origin(origin, host) => Ok(None),
            _ => Err("This Origin is not allowed. List it in access.allowed_origins."),
        }
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

async fn screen(
    State(perimeter): State<Arc<Perimeter>>,
    mut request: Request,
    next: Next,
) -> Response {
    let id = ensure_request_id(request.headers_mut());
    let mut response = match perimeter.judge(request.headers()) {
        Err(reason) => (StatusCode::FORBIDDEN, Json(json!({"error": reason}))).into_response(),
        Ok(None) => next.run(request).await,
        Ok(Some(origin)) if request.method() == Method::OPTIONS => {
            share(preflight(request.headers()), origin)
        }
        Ok(Some(origin)) => share(next.run(request).await, origin),
    };
    response.headers_mut().entry(REQUEST_ID).or_insert(id);
    response
}

/// The scheme and authority that a request was sent to. API Gateway and tunnels name the scheme.
pub fn requested_origin(headers: &HeaderMap) -> Option<String> {
    let is_https = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    let host = headers.get(header::HOST)?.to_str().ok()?;
    Some([if is_https { "https://" } else { "http://" }, host].concat())
}

/// Whether an id that a caller chose can go into a header and a log line.
pub fn is_fit_request_id(id: &str) -> bool {
    (1..=MAX_REQUEST_ID_BYTES).contains(&id.len())
        && id.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// Keeps the caller's id if it is fit, and makes one otherwise.
fn ensure_request_id(headers: &mut HeaderMap) -> HeaderValue {
    let is_fit = |id: &&HeaderValue| id.to_str().is_ok_and(is_fit_request_id);
    let id = headers.get(REQUEST_ID).filter(is_fit).cloned().unwrap_or_else(|| {
        HeaderValue::from_str(Uuid::now_v7().hyphenated().encode_lower(&mut Uuid::encode_buffer()))
            .expect("a UUID is ASCII")
    });
    headers.insert(REQUEST_ID, id.clone());
    id
}

fn preflight(request: &HeaderMap) -> Response {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        (header::ACCESS_CONTROL_MAX_AGE, "600"),
    ];
    let mut response = (StatusCode::NO_CONTENT, allowed).into_response();
    // Tools may mirror any argument into a header, so no fixed list would do.
    if let Some(asked) = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
    }
    response
}

/// Credentials are never allowed, so another origin cannot ride on a reviewer's cookie.
fn share(mut response: Response, origin: HeaderValue) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
        HeaderValue::from_static("x-request-id, www-authenticate, retry-after, mcp-session-id"),
    );
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    response
}

#[cfg(test)]
mod tests {
    use axum::body::Body;
    use tower::ServiceExt;

    use super::*;

    async fn send(perimeter: &Perimeter, method: Method, headers: &[(&str, &str)]) -> Response {
        let request = headers
            .iter()
            .fold(Request::builder().method(method), |request, (k, v)| request.header(*k, *v));
        let router = perimeter.clone().protect(Router::new().fallback(async || "ok"));
        router.oneshot(request.body(Body::empty()).unwrap()).await.unwrap()
    }

    #[tokio::test]
    async fn a_local_server_is_safe_from_web_pages() {
        let local = Perimeter {
            loopback: true,
            public_url: "https://tunnel.example".parse().ok(),
            ..Perimeter::default()
        };
        for (host, origin, status) in [
            ("127.0.0.1:3000", "http://localhost:6274", 200),
            ("[::1]:3000", "http://[::1]:3000", 200),
            ("tunnel.example", "https://tunnel.example", 200),
            ("rebound.example:3000", "http://rebound.example:3000", 403),
            ("127.0.0.1:3000", "https://localhost.example", 403),
            ("127.0.0.1:3000", "null", 403),
        ] {
            let response = send(&local, Method::POST, &[("host", host), ("origin", origin)]).await;
            assert_eq!(response.status(), status, "{host} {origin}");
            assert!(response.headers().contains_key(REQUEST_ID));
            assert!(!response.headers().contains_key(header::ACCESS_CONTROL_ALLOW_ORIGIN));
        }
    }

    #[tokio::test]
    async fn a_configured_origin_gets_cors() {
        let perimeter = Perimeter {
            allowed_origins: vec!["https://app.example/".into()],
            ..Perimeter::default()
        };
        let asked =
            [("origin", "https://app.example"), ("access-control-request-headers", "mcp-name")];
        let response = send(&perimeter, Method::OPTIONS, &asked).await;
        assert_eq!(response.status(), 204);
        assert_eq!(response.headers()[header::ACCESS_CONTROL_ALLOW_ORIGIN], "https://app.example");
        assert_eq!(response.headers()[header::ACCESS_CONTROL_ALLOW_HEADERS], "mcp-name");
    }

    #[tokio::test]
    async fn the_callers_request_id_is_kept_unless_it_is_unfit() {
        let echoed = async |id: &str| {
            send(&Perimeter::default(), Method::GET, &[("x-request-id", id)]).await.headers()
                [REQUEST_ID]
                .clone()
        };
        assert_eq!(echoed("mine-1").await, "mine-1");
        assert_eq!(echoed(&"x".repeat(201)).await.len(), 36);
    }
}
