//! What changes in a request on its way to a vertical, and the way of those that are no calls.

use portico_protocol::{
    Era, Fault, Method, Object, SessionOwner, VerticalRequest, code, headers,
    json::{into_object, object_at},
    meta_key,
};
use portico_releases::ServedVertical;
use serde_json::Value;

use crate::{
    Caller,
    exchange::Exchange,
    outbound::{Blocked, Public, era::drop_empty_meta},
    permit::{Denial, Permit, SendError},
};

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

pub(crate) const NEEDS_MODERN_HOST: &str =
    "This needs more input in mid-call, which can be asked for only with MCP 2026-07-28 or later.";

/// Whether an error is about the host's request, rather than about the hop to the vertical.
pub(crate) fn concerns_the_host(code: i64) -> bool {
    !matches!(code, code::PARSE_ERROR | code::HEADER_MISMATCH | code::UNSUPPORTED_VERSION)
}

impl<'a> Exchange<'a> {
    /// The host's `params`, readied for a vertical.
    pub(crate) fn request_for(&self, method: Method, mut params: Object) -> VerticalRequest {
        // Tasks outlive a request, so a stateless proxy declares none and runs the call as it is.
        params.shift_remove("task");
        let owner = self.session_owner(params.get("_meta").unwrap_or(&Value::Null));
        let mut input_capabilities = Object::new();
        if let Some(Value::Object(meta)) = params.get_mut("_meta") {
            if let Some(declared) = meta.get_mut(meta_key::CLIENT_CAPABILITIES) {
                input_capabilities = self.input_capabilities(into_object(declared.take()));
            }
            meta.retain(|key, _| !HOP_KEYS.contains(&key.as_str()));
        }
        if let Some(user) = &self.context.user {
            object_at(&mut params, "_meta")
                .insert(SUBJECT_KEY.into(), user.subject.as_str().into());
        }
        drop_empty_meta(&mut params);
        let latest = self.started + self.services.limits.deadline;
        let deadline = self.context.deadline.map_or(latest, |sooner| sooner.min(latest));
        let request_id = self.context.request_id.clone();
        VerticalRequest {
            input_capabilities,
            owner,
            host_era: self.era,
            request_id,
            user: self.context.user.clone().map(std::sync::Arc::new),
            ..VerticalRequest::new(method, params, deadline)
        }
    }

    fn session_owner(&self, meta: &Value) -> Option<SessionOwner> {
        if let Some(user) = &self.context.user {
            return Some(SessionOwner::Subject(user.subject.clone()));
        }
        let Caller { user, conversation } = self.services.host.caller(meta, &self.context.headers);
        let session = self.context.header(headers::SESSION_ID).filter(|id| !id.is_empty());
        (user.map(SessionOwner::User))
            .or_else(|| conversation.map(SessionOwner::Conversation))
            .or_else(|| session.map(|id| SessionOwner::HostSession(id.into())))
    }

    /// Of what a host declares, the ways in which a server may ask it for input.
    fn input_capabilities(&self, mut declared: Object) -> Object {
        declared.retain(|name, value| match value {
            _ if self.era == Era::Legacy => false,
            Value::Object(extensions) if name == "extensions" => {
                extensions.retain(|name, _| self.services.host.is_input_extension(name));
                !extensions.is_empty()
            }
            _ => INPUT_CAPABILITIES.contains(&name.as_str()),
        });
        declared
    }

    /// Relays a request that, unlike a tool call, can fail only with a JSON-RPC error.
    pub(crate) async fn relay(
        &self,
        served: &'a ServedVertical,
        method: Method,
        params: Object,
    ) -> Result<Public, Fault> {
        let vertical = served.id();
        let permit = Permit::for_vertical(self, served).map_err(|denial| match denial {
            Denial::SignIn(needed) => Fault::SignIn(needed),
            Denial::Suspended(message) | Denial::Refused(message) => {
                Fault::Internal(format!("The {vertical} service is suspended: {message}"))
            }
        })?;
        let failed = |problem: &dyn std::fmt::Display| {
            Fault::Internal(format!("The {vertical} service {problem}."))
        };
        let mut filter = self.filter(served);
        let filtered: Result<_, Blocked> = match permit.send(self.request_for(method, params)).await
        {
            Ok(result) if result.needs_input() && self.era == Era::Legacy => {
                return Err(Fault::Internal(NEEDS_MODERN_HOST.into()));
            }
            Ok(result) => filter.result(result).map(Ok),
            Err(SendError::Rpc(error)) if concerns_the_host(error.code()) => {
                filter.error(error).map(Err)
            }
            Err(error) => return Err(failed(&error)),
        };
        if !filter.found.is_empty() {
            tracing::warn!(%vertical, %method, found = ?filter.found, "the guard found sensitive data");
        }
        let mut public = filtered.map_err(|blocked| failed(&blocked))??;
        self.services.host.publish_names(public.payload_mut(), served, None);
        Ok(public)
    }
}
