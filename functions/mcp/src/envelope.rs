//! The plain envelope, `{tool, arguments, request_id?}`, for clients that speak no JSON-RPC.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::StatusCode;
use portico_access::{REQUEST_ID, is_fit_request_id};
use portico_protocol::{Method, headers, json::into_object, result};
use portico_proxy::{Context, Proxy, Reply};
use serde_json::{Value, json};

use crate::messages::retry_after;

pub(crate) fn is_plain(message: &Value) -> bool {
    message.get("tool").is_some() && message.get("jsonrpc").is_none()
}

pub(crate) async fn answer(proxy: &Proxy, mut envelope: Value, mut context: Context) -> Response {
    if let Some(id) = envelope["request_id"].as_str().filter(|id| is_fit_request_id(id)) {
        context.request_id = Some(id.into());
    }
    context.headers.remove(headers::PROTOCOL_VERSION);
    let params =
        json!({"name": envelope["tool"].take(), "arguments": envelope["arguments"].take()});
    let reply = proxy.handle_parsed(json!({"jsonrpc": "2.0", "id": 0, "method": Method::CallTool.as_str(), "params": params}), &context).await;

    let mut response: Value =
        reply.body.as_ref().and_then(|body| serde_json::from_slice(body).ok()).unwrap_or_default();
    let mut result = into_object(response["result"].take());
    let (status, debug_code) = classify(&reply, response.get("error").is_some());
    let (data, error) = match (&debug_code, response["error"]["message"].as_str()) {
        (Value::Null, _) => (
            result
                .shift_remove("structuredContent")
                .unwrap_or_else(|| json!({"content": result.get("content")})),
            None,
        ),
        (_, Some(message)) => (Value::Null, Some(message.to_owned())),
        (_, None) => (Value::Null, Some(result::text(&result))),
    };
    // A caller's id that is unfit for a header or a log is still theirs to get back.
    let request_id = Some(envelope["request_id"].take())
        .filter(|id| !id.is_null())
        .unwrap_or_else(|| json!(context.request_id));
    let body = json!({"success": error.is_none(), "data": data, "request_id": request_id, "error": error, "debug_code": debug_code});
    (status, retry_after(status), context.request_id.map(|id| [(REQUEST_ID, id)]), Json(body))
        .into_response()
}

/// The status and the `debug_code`. Once a call has reached the pipeline, the status is 200.
fn classify(reply: &Reply, is_rpc_error: bool) -> (StatusCode, Value) {
    match (reply.failure, reply.status) {
        (None, StatusCode::SERVICE_UNAVAILABLE) => (reply.status, "CATALOG_UNAVAILABLE".into()),
        (None, StatusCode::OK) if is_rpc_error => {
            (StatusCode::BAD_REQUEST, "INVALID_REQUEST".into())
        }
        (None, status) if is_rpc_error => (status, "INVALID_REQUEST".into()),
        (failure, _) => (StatusCode::OK, json!(failure)),
    }
}
