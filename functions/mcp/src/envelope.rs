//! The plain envelope, `{tool, arguments, request_id?}`, for clients that speak no JSON-RPC.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::StatusCode;
use portico_access::{REQUEST_ID, is_fit_request_id};
use portico_protocol::{Era, Fault, result};
use portico_proxy::{Called, Context, Proxy};
use serde_json::{Value, json};

use crate::messages::retry_after;

pub(crate) fn is_plain(message: &Value) -> bool {
    message.get("tool").is_some() && message.get("jsonrpc").is_none()
}

pub(crate) async fn answer(proxy: &Proxy, mut envelope: Value, mut context: Context) -> Response {
    if let Some(id) = envelope["request_id"].as_str().filter(|id| is_fit_request_id(id)) {
        context.request_id = Some(id.into());
    }
    let arguments = envelope["arguments"].take();
    let called = match envelope["tool"].as_str() {
        Some(tool) => proxy.call(tool, arguments, &context).await,
        None => Err(Fault::InvalidParams(r#""tool" must be a tool's name"#)),
    };
    // Once a call has reached the pipeline, the status is 200.
    let (status, debug_code, outcome) = match called {
        Ok(Called { result: Ok(result), failure: None }) => {
            (StatusCode::OK, Value::Null, Ok(result))
        }
        Ok(Called { result, failure }) => {
            let error = result.map_or_else(|fault| fault.to_string(), |it| result::text(&it));
            (StatusCode::OK, json!(failure), Err(error))
        }
        Err(fault) => {
            let (status, debug_code) = classify(&fault);
            (status, debug_code.into(), Err(fault.to_string()))
        }
    };
    let (data, error) = match outcome {
        Ok(mut result) => {
            let structured = result.shift_remove("structuredContent");
            (structured.unwrap_or_else(|| json!({"content": result.get("content")})), None)
        }
        Err(error) => (Value::Null, Some(error)),
    };
    // A caller's id that is unfit for a header or a log is still theirs to get back.
    let request_id = Some(envelope["request_id"].take())
        .filter(|id| !id.is_null())
        .unwrap_or_else(|| json!(context.request_id));
    let body = json!({"success": error.is_none(), "data": data, "request_id": request_id, "error": error, "debug_code": debug_code});
    (status, retry_after(status), context.request_id.map(|id| [(REQUEST_ID, id)]), Json(body))
        .into_response()
}

/// The status and the `debug_code` of a call that did not reach the pipeline.
fn classify(fault: &Fault) -> (StatusCode, &'static str) {
    match fault.to_wire(Era::Legacy).0 {
        status @ StatusCode::SERVICE_UNAVAILABLE => (status, "CATALOG_UNAVAILABLE"),
        StatusCode::OK => (StatusCode::BAD_REQUEST, "INVALID_REQUEST"),
        status => (status, "INVALID_REQUEST"),
    }
}
