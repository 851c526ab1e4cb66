//! Makes a request from API Gateway look like one that came in directly.

use lambda_http::{Request, RequestExt, http::Uri, request::RequestContext};

/// Takes the stage out of the path, where either the gateway or `lambda_http` has put it.
pub(super) fn strip_stage(request: &mut Request) {
    let stage = match request.request_context_ref() {
        Some(RequestContext::ApiGatewayV1(context)) => context.stage.as_deref(),
        Some(RequestContext::ApiGatewayV2(context)) => context.stage.as_deref(),
        _ => None,
    };
    if let Some(uri) = stage.and_then(|stage| without_stage(request.uri(), stage)) {
        *request.uri_mut() = uri;
    }
}

fn without_stage(uri: &Uri, stage: &str) -> Option<Uri> {
    let rest = uri.path_and_query()?.as_str().strip_prefix('/')?.strip_prefix(stage)?;
    let mut parts = uri.clone().into_parts();
    parts.path_and_query = Some(rest.parse().ok().filter(|_| rest.starts_with('/'))?);
    Uri::from_parts(parts).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn path_of(event: Value) -> String {
        let mut request = lambda_http::request::from_str(&event.to_string()).unwrap();
        strip_stage(&mut request);
        request.uri().path_and_query().unwrap().to_string()
    }

    #[test]
    fn every_kind_of_stage_reaches_the_same_route() {
        for (stage, path) in [("$default", "/mcp"), ("live", "/live/mcp"), ("m", "/mcp")] {
            let http_api = json!({
                "version": "2.0", "rawPath": path, "rawQueryString": "vertical=hotel",
                "headers": {"host": "example.com"},
                "requestContext": {"stage": stage, "timeEpoch": 0, "http": {"method": "POST"}},
            });
            assert_eq!(path_of(http_api), "/mcp?vertical=hotel", "{stage}");
        }
        let rest_api = json!({
            "httpMethod": "POST", "path": "/mcp",
            "requestContext": {"stage": "live", "httpMethod": "POST"},
        });
        assert_eq!(path_of(rest_api), "/mcp");
    }
}
