//! What changes in a request on its way to a vertical, and in a result on its way back.

use std::time::Duration;

use portico_protocol::{
    Era, Fault, Method, Namespace, Object, RpcError, VerticalError, VerticalId, VerticalRequest,
    code,
    json::{into_object, object_at},
    meta_key, result, widget,
};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::{View, catalog::ServedVertical, exchange::Exchange, handshake, internal_keys};

/// The `_meta` key under which verticals learn who signed in. A caller cannot set it.
const SUBJECT_KEY: &str = "portico/subject";
/// Request `_meta` that belongs to one hop, or asks for notices that cannot be relayed.
const HOP_KEYS: [&str; 6] = [
    meta_key::PROTOCOL_VERSION,
    meta_key::CLIENT_CAPABILITIES,
    meta_key::CLIENT_INFO,
    meta_key::LOG_LEVEL,
    "progressToken",
    SUBJECT_KEY,
];
const INPUT_CAPABILITIES: [&str; 3] = ["elicitation", "sampling", "roots"];
const CACHE_TTL_MS: u64 = 5_000;

pub(crate) const NEEDS_MODERN_HOST: &str =
    "This needs more input in mid-call, which can be asked for only with MCP 2026-07-28 or later.";

/// Why a request to a vertical has no result. Each text completes "The … service".
#[derive(Debug, thiserror::Error)]
pub(crate) enum RelayError {
    #[error("is no longer connected")]
    NotConfigured,
    #[error("has failed repeatedly and is being given a pause; try again in {} s", .0.as_secs() + 1)]
    CircuitOpen(Duration),
    #[error("{}", in_public(.0))]
    Vertical(VerticalError),
}

/// The details are for the team's logs: they may describe its network.
fn in_public(error: &VerticalError) -> String {
    match error {
        VerticalError::Unreachable(_) => "is unavailable: it cannot be reached".into(),
        VerticalError::Timeout => "timed out: it did not answer before its timeout".into(),
        VerticalError::Interrupted(_) => "broke off its reply".into(),
        VerticalError::Garbled(_) => "sent a reply that cannot be read".into(),
        VerticalError::Rpc(error) => format!("refused the proxy's request (code {})", error.code),
        VerticalError::Status(_) | VerticalError::TooLarge { .. } => error.to_string(),
    }
}

/// Whether an error is about the host's request, rather than about the hop to the vertical.
pub(crate) fn concerns_the_host(error: &RpcError) -> bool {
    !matches!(error.code, code::PARSE_ERROR | code::HEADER_MISMATCH | code::UNSUPPORTED_VERSION)
}

impl Exchange<'_> {
    /// The host's `params`, readied for a vertical.
    pub(crate) fn request_for(&self, method: Method, mut params: Object) -> VerticalRequest {
        // Tasks outlive a request, so a stateless proxy declares none and runs the call as it is.
        params.shift_remove("task");
        let mut input_capabilities = Object::new();
        if let Some(Value::Object(meta)) = params.get_mut("_meta") {
            if self.era == Era::Modern {
                input_capabilities = meta
                    .get_mut(meta_key::CLIENT_CAPABILITIES)
                    .map(Value::take)
                    .map(into_object)
                    .unwrap_or_default();
                input_capabilities.retain(|name, _| INPUT_CAPABILITIES.contains(&name.as_str()));
            }
            meta.retain(|key, _| !HOP_KEYS.contains(&key.as_str()));
        }
        if let Some(user) = &self.context.user {
            object_at(&mut params, "_meta")
                .insert(SUBJECT_KEY.into(), user.subject.as_str().into());
        }
        drop_empty_meta(&mut params);
        let latest = self.started + self.proxy.limits.deadline;
        let deadline = self.context.deadline.map_or(latest, |sooner| sooner.min(latest));
        let request_id = self.context.request_id.clone();
        VerticalRequest {
            input_capabilities,
            request_id,
            ..VerticalRequest::new(method, params, deadline)
        }
    }

    pub(crate) async fn send(
        &self,
        vertical: &VerticalId,
        mut request: VerticalRequest,
    ) -> Result<Object, RelayError> {
        let (upstream, breaker) =
            self.proxy.clients.get(vertical).ok_or(RelayError::NotConfigured)?;
        let now = Instant::now();
        request.deadline = request.deadline.min(now + upstream.timeout);
        // A staging server's troubles say nothing about production.
        let staging =
            upstream.staging.as_ref().filter(|_| matches!(self.context.view, View::Candidate(_)));
        let breaker = staging.is_none().then_some(breaker);
        breaker.map_or(Ok(()), |breaker| breaker.admit(now)).map_err(RelayError::CircuitOpen)?;

        tracing::debug!(%vertical, method = %request.method, "routing");
        let answer =
            timeout_at(request.deadline, staging.unwrap_or(&upstream.client).request(request));
        let outcome =
            answer.await.unwrap_or(Err(VerticalError::Timeout)).and_then(check_result_type);
        if let Some(breaker) = breaker {
            breaker.observe(outcome.as_ref().err(), Instant::now());
        }
        match &outcome {
            Ok(_) | Err(VerticalError::Rpc(_)) => {}
            Err(error) => tracing::warn!(%vertical, "the vertical {error}"),
        }
        outcome.map_err(RelayError::Vertical)
    }

    /// Relays a request that, unlike a tool call, can fail only with a JSON-RPC error.
    pub(crate) async fn relay(
        &self,
        served: ServedVertical<'_>,
        method: Method,
        params: Object,
    ) -> Result<Object, Fault> {
        let vertical = &served.release.vertical;
        if let Some(message) = &served.controls.suspended {
            return Err(Fault::Internal(format!("The {vertical} service is suspended: {message}")));
        }
        match self.send(vertical, self.request_for(method, params)).await {
            Ok(result) if result::needs_input(&result) && self.era == Era::Legacy => {
                Err(Fault::Internal(NEEDS_MODERN_HOST.into()))
            }
            Ok(mut result) => {
                internal_keys::strip(&mut result);
                Ok(result)
            }
            Err(RelayError::Vertical(VerticalError::Rpc(error))) if concerns_the_host(&error) => {
                Err(Fault::Relayed(publish_error(error, &served.release.namespace)))
            }
            Err(error) => Err(Fault::Internal(format!("The {vertical} service {error}."))),
        }
    }
}

fn check_result_type(result: Object) -> Result<Object, VerticalError> {
    match result.get("resultType") {
        Some(kind) if kind != "complete" && kind != "input_required" => {
            Err(VerticalError::Garbled("its resultType is unknown".into()))
        }
        _ => Ok(result),
    }
}

/// Adds what the host's era requires of a result, and takes out what the vertical's era added.
pub(crate) fn dress_for_host(result: &mut Object, era: Era) {
    match era {
        Era::Modern => {
            result.entry("resultType").or_insert_with(|| "complete".into());
            object_at(result, "_meta")
                .insert(meta_key::SERVER_INFO.into(), handshake::server_info());
        }
        Era::Legacy => {
            result.retain(|key, value| match key.as_str() {
                "resultType" | "ttlMs" | "cacheScope" => false,
                "structuredContent" => value.is_object(),
                _ => true,
            });
            let meta = result.get_mut("_meta").and_then(Value::as_object_mut);
            if meta.and_then(|meta| meta.shift_remove(meta_key::SERVER_INFO)).is_some() {
                drop_empty_meta(result);
            }
        }
    }
}

/// Sets the modern era's cache fields on a result that comes from the catalog.
pub(crate) fn allow_caching(result: &mut Object, is_public: bool) {
    result.insert("ttlMs".into(), CACHE_TTL_MS.into());
    result.insert("cacheScope".into(), if is_public { "public" } else { "private" }.into());
}

fn drop_empty_meta(object: &mut Object) {
    if object.get("_meta").is_some_and(|meta| meta.as_object().is_none_or(Object::is_empty)) {
        object.shift_remove("_meta");
    }
}

/// Gives the URI in a link, an embedded resource or a read item its public form.
pub(crate) fn publish_uris(block: &mut Value, namespace: &Namespace) {
    if let Some(Value::String(uri)) = block.get_mut("uri") {
        *uri = namespace.encode_uri(uri).into_owned();
    }
    if let Some(meta) = block.get_mut("_meta") {
        widget::encode_links(meta, namespace);
    }
    if let Some(resource) = block.get_mut("resource") {
        publish_uris(resource, namespace);
    }
}

pub(crate) fn publish_error(mut error: RpcError, namespace: &Namespace) -> RpcError {
    if let Some(data) = &mut error.data {
        publish_uris(data, namespace);
        internal_keys::strip_value(data);
    }
    error
}

/// The items of the array under `key`; none if it is no array.
pub(crate) fn items_mut<'a>(
    result: &'a mut Object,
    key: &str,
) -> impl Iterator<Item = &'a mut Value> {
    result.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
