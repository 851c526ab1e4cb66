//! From a request's URL and credentials to the [`Context`] that it is served in.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, StatusCode, header, request::Parts};
use portico_access::{Area, OAuth, OAuthError, REQUEST_ID, Tokens, bearer, requested_origin};
use portico_protocol::{User, challenge};
use portico_proxy::{Context, Transport, View};
use tokio::time::Instant;

use crate::{Endpoint, address::Address, http_error::HttpError, well_known};

const SCOPE_HEADER: &str = "x-mcp-vertical";
/// What a function keeps of its time, to reply and to write the call's record.
const RESERVE: Duration = Duration::from_millis(1500);

/// The context is there for a request that is turned away too, since its calls are recorded.
pub(crate) async fn identify(
    endpoint: &Endpoint,
    address: Address,
    request: Parts,
) -> (Context, Result<(), HttpError>) {
    let headers = &request.headers;
    let mut scopes = address.scopes.clone();
    for line in headers.get_all(SCOPE_HEADER) {
        // API Gateway joins a repeated header with commas.
        let line = String::from_utf8_lossy(line.as_bytes());
        scopes.extend(
            line.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from),
        );
    }
    let base = endpoint.base_url(headers);
    let resource_metadata = endpoint.oauth.as_ref().map(|_| {
        let path = Address::resource_path(request.uri.path()).unwrap_or_default();
        format!("{base}{}{path}", well_known::RESOURCE_METADATA)
    });
    let mut context = Context {
        transport: Transport::Http,
        request_id: headers.get(REQUEST_ID).and_then(|id| id.to_str().ok()).map(String::from),
        scopes,
        resource_metadata,
        connector_url: Some(base + request.uri.path_and_query().map_or("", |rest| rest.as_str())),
        deadline: request.extensions.get::<lambda_http::Context>().and_then(function_deadline),
        headers: request.headers,
        ..Context::default()
    };
    let admitted = admit(endpoint, address, &mut context).await;
    context.turned_away = admitted.as_ref().err().map(|refusal| refusal.error.clone());
    (context, admitted)
}

/// Fills in the view, the access and the user.
async fn admit(
    endpoint: &Endpoint,
    address: Address,
    context: &mut Context,
) -> Result<(), HttpError> {
    let admitted = endpoint.access_control.admit(Area::Endpoint, &context.headers).await;
    context.view = match (address.preview_token, address.version) {
        (Some(token), _) => {
            let hint = "An operator makes a preview URL with `portico preview <vertical>`.";
            let vertical = endpoint.access_control.admit_preview(&token).await;
            View::Candidate(vertical.map_err(|error| HttpError::token(error, hint))?)
        }
        (None, Some(version)) => View::Version(version),
        (None, None) if address.bypass => {
            let hint =
                "bypass-conformance needs dashboard access: send Authorization: Bearer <token>.";
            let access = admitted.as_ref().map_err(|error| HttpError::token(*error, hint))?;
            if !context.scopes.iter().all(|scope| access.covers(endpoint.vertical_named(scope))) {
                let error = "The token is not for this vertical.";
                return Err(HttpError::new(StatusCode::FORBIDDEN, error, hint));
            }
            View::Bypass
        }
        (None, None) => View::Published,
    };
    context.access = admitted.unwrap_or_default();
    if let (Some(oauth), Some(metadata)) = (&endpoint.oauth, &context.resource_metadata) {
        let user = Box::pin(sign_in(endpoint, oauth, metadata, &context.headers)).await?;
        context.user = user;
    }
    Ok(())
}

async fn sign_in(
    endpoint: &Endpoint,
    oauth: &OAuth,
    metadata: &str,
    headers: &HeaderMap,
) -> Result<Option<User>, HttpError> {
    let unauthorised = async |code: &str, message: &str| {
        let scopes = Vec::from_iter(endpoint.scopes_supported().await).join(" ");
        let challenge = challenge(
            metadata,
            &[("error", code), ("error_description", message), ("scope", &scopes)],
        );
        let hint = "Sign in at the authorisation server that WWW-Authenticate leads to.";
        HttpError::new(StatusCode::UNAUTHORIZED, message, hint)
            .with_header(header::WWW_AUTHENTICATE, &challenge)
    };
    // A preview token travels in a URL that is handed around, and opens that URL alone.
    let is_staff = match bearer(headers).filter(|token| Tokens::is_own(token)) {
        Some(token) => endpoint.access_control.identify(token).await.is_ok(),
        None => false,
    };
    match bearer(headers) {
        Some(token) if !Tokens::is_own(token) => match oauth.verify(token).await {
            Ok(user) => Ok(Some(user)),
            Err(error @ OAuthError::Rejected(_)) => {
                Err(unauthorised("invalid_token", &error.to_string()).await)
            }
            Err(error @ OAuthError::IssuerUnavailable) => Err(HttpError::new(
                StatusCode::SERVICE_UNAVAILABLE,
                error.to_string(),
                "Keep the token, and retry.",
            )),
        },
        // Reviewers and teams may look at the catalog, but are no end user.
        _ if is_staff => Ok(None),
        _ if oauth.settings().required => Err(unauthorised("", "Sign in to use this server").await),
        _ => Ok(None),
    }
}

/// Lambda ends an invocation at its deadline, so one in the past is an emulator's, and means none:
/// `cargo lambda watch` sends a day in 1970.
fn function_deadline(invocation: &lambda_http::Context) -> Option<Instant> {
    let left = invocation.deadline().duration_since(SystemTime::now()).ok()?;
    Some(Instant::now() + left - RESERVE.min(left / 2))
}

impl Endpoint {
    /// What stands before every route, as hosts know it, with no final slash.
    pub(crate) fn base_url(&self, headers: &HeaderMap) -> String {
        let known = self.public_url.clone().or_else(|| requested_origin(headers));
        known.unwrap_or_else(|| "http://localhost".into())
    }

    /// A vertical's key, for its key or one of its scope aliases.
    pub(crate) fn vertical_named<'a>(&'a self, name: &'a str) -> &'a str {
        self.scope_aliases.get(name).map_or(name, |id| id.as_str())
    }
}
