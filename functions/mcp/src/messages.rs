//! Every request to an MCP URL.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    body::Body,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use http_body_util::BodyExt;
use portico_access::{Tokens, bearer};
use portico_protocol::headers;
use portico_proxy::{Context, Proxy, Reply};
use serde_json::Value;

use crate::{Endpoint, address::Address, caller, envelope, event_stream, http_error::HttpError};

const BODY_TIMEOUT: Duration = Duration::from_secs(20);
/// A client that is cut off while it sends never reads the 413, so this much more is read and dropped.
const MAX_DISCARDED_BYTES: usize = 32 << 20;

pub(crate) async fn handle(
    State(endpoint): State<Arc<Endpoint>>,
    request: Request,
) -> Result<Response, HttpError> {
    let (request, body) = request.into_parts();
    let mut address = Address::parse(&request.uri)?;
    let (method, stream_id) = (request.method.clone(), address.stream_id.take());
    if method != Method::POST && method != Method::GET {
        return Err(HttpError::post_only());
    }
    let for_bypass = bearer(&request.headers).filter(|it| address.bypass && Tokens::is_own(it));
    let view_token = address.preview_token.as_deref().or(for_bypass).map(String::from);
    let (context, admitted) = caller::identify(&endpoint, address, request).await;
    if let Err(refusal) = admitted {
        if method == Method::POST {
            Box::pin(record_refused(&endpoint.proxy, body, &context)).await;
        }
        return Err(refusal);
    }
    if method == Method::GET {
        return Box::pin(get(endpoint, context, view_token)).await;
    }

    let proxy = &endpoint.proxy;
    let message = match proxy.parse(&read(body, proxy.limits().request_bytes).await?) {
        Ok(message) => message,
        Err(fault) => return Ok(respond(Reply::refusal(&fault))),
    };
    if envelope::is_plain(&message) {
        return Ok(Box::pin(envelope::answer(proxy, message, context)).await);
    }
    match stream_id.and_then(|id| event_stream::find(&id)) {
        Some(stream) => {
            if let Some(token) = &stream.token {
                let checked = Box::pin(endpoint.access_control.verify(token)).await;
                checked.map_err(|error| HttpError::token(error, "Open a new event stream."))?;
            }
            Ok(Box::pin(stream.answer(proxy.clone(), message, context)).await)
        }
        None => {
            let opens_session = message["method"] == portico_protocol::Method::Initialize.as_str();
            let mut response = respond(proxy.handle_parsed(message, &context).await);
            if opens_session && response.status().is_success() {
                response.headers_mut().extend(new_session());
            }
            Ok(response)
        }
    }
}

/// Has the calls of a request that was turned away recorded as blocked. None of them runs.
async fn record_refused(proxy: &Proxy, body: Body, context: &Context) {
    let Ok(bytes) = read(body, proxy.limits().request_bytes).await else { return };
    match proxy.parse(&bytes) {
        Ok(message) if envelope::is_plain(&message) => {
            envelope::answer(proxy, message, context.clone()).await;
        }
        Ok(Value::Array(mut batch)) => {
            batch.retain(is_call);
            proxy.handle_parsed(batch.into(), context).await;
        }
        Ok(message) if is_call(&message) => {
            proxy.handle_parsed(message, context).await;
        }
        Ok(_) | Err(_) => {}
    }
}

fn is_call(message: &Value) -> bool {
    message["method"] == portico_protocol::Method::CallTool.as_str()
}

/// Nothing is kept under the id, and any is accepted later. It only tells a host that names no user
/// from the others, for the verticals that have sessions.
fn new_session() -> Option<(HeaderName, HeaderValue)> {
    let id = portico_access::new_secret().ok()?.parse().ok()?;
    Some((HeaderName::from_static(headers::SESSION_ID), id))
}

async fn get(
    endpoint: Arc<Endpoint>,
    context: Context,
    view_token: Option<String>,
) -> Result<Response, HttpError> {
    let accepted =
        context.headers.get_all(header::ACCEPT).iter().filter_map(|accept| accept.to_str().ok());
    let wants_stream = accepted.into_iter().any(|accept| accept.contains("text/event-stream"));
    // Streamable HTTP clients probe with GET too, but they name their version or their session.
    let is_old_client = ![headers::PROTOCOL_VERSION, headers::SESSION_ID]
        .iter()
        .any(|name| context.headers.contains_key(*name));
    let is_scoped = !context.scopes.is_empty();
    match (wants_stream, is_scoped) {
        (true, false) if is_old_client && endpoint.event_stream => {
            event_stream::open(endpoint, context, view_token)
        }
        (false, true) => Ok(match endpoint.proxy.scope_summary(&context).await {
            Ok(summary) => Json(summary).into_response(),
            Err(fault) => respond(Reply::refusal(&fault)),
        }),
        _ => Err(HttpError::post_only()),
    }
}

/// Keeps one byte more than `limit` at most, which is enough for the proxy to refuse it.
async fn read(mut body: Body, limit: usize) -> Result<Vec<u8>, HttpError> {
    let broken = |status| {
        HttpError::new(status, "The request body did not arrive whole.", "Send the request again.")
    };
    let reading = async {
        let (mut kept, mut seen) = (Vec::new(), 0);
        while seen <= limit + MAX_DISCARDED_BYTES
            && let Some(frame) = body.frame().await
        {
            let chunk =
                frame.map_err(|_| broken(StatusCode::BAD_REQUEST))?.into_data().unwrap_or_default();
            seen += chunk.len();
            kept.extend_from_slice(&chunk[..chunk.len().min(limit + 1 - kept.len())]);
        }
        Ok(kept)
    };
    tokio::time::timeout(BODY_TIMEOUT, reading)
        .await
        .map_err(|_| broken(StatusCode::REQUEST_TIMEOUT))?
}

fn respond(reply: Reply) -> Response {
    let has_body = reply.body.is_some();
    let mut response = Response::new(reply.body.map(Body::from).unwrap_or_default());
    *response.status_mut() = reply.status;
    let headers = response.headers_mut();
    if has_body {
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    }
    headers.extend(retry_after(reply.status));
    headers.extend(
        reply
            .challenge
            .and_then(|challenge| Some((header::WWW_AUTHENTICATE, challenge.parse().ok()?))),
    );
    response
}

/// Empty unless the status is 503.
pub(crate) fn retry_after(status: StatusCode) -> HeaderMap {
    let mut headers = HeaderMap::new();
    if status == StatusCode::SERVICE_UNAVAILABLE {
        headers.insert(header::RETRY_AFTER, HeaderValue::from_static("2"));
    }
    headers
}
