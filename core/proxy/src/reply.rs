//! From an outcome to the bytes of a JSON-RPC response.

use bytes::Bytes;
use http::StatusCode;
use portico_protocol::{Era, Fault, RequestId, json};

use crate::outbound::Public;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub status: StatusCode,
    /// `None` for a notification.
    pub body: Option<Bytes>,
    /// The `WWW-Authenticate` header of a 401 or 403.
    pub challenge: Option<String>,
}

impl Reply {
    /// The reply to a message that could not be read far enough to know its id.
    pub fn refusal(fault: &Fault) -> Self {
        Self::fault(None, fault, Era::Legacy)
    }

    pub(crate) fn accepted() -> Self {
        Self { status: StatusCode::ACCEPTED, ..Self::default() }
    }

    pub(crate) fn result(id: &RequestId, result: &Public<Bytes>) -> Self {
        Self::response(StatusCode::OK, Some(id), "result", result)
    }

    pub(crate) fn fault(id: Option<&RequestId>, fault: &Fault, era: Era) -> Self {
        let (status, error) = fault.to_wire(era);
        let challenge = match fault {
            Fault::SignIn(needed) => needed.challenge.clone(),
            _ => None,
        };
        Self { challenge, ..Self::response(status, id, "error", &json::to_bytes(&error)) }
    }

    pub(crate) fn batch(replies: Vec<Self>) -> Self {
        let bodies: Vec<_> = replies.into_iter().filter_map(|reply| reply.body).collect();
        if bodies.is_empty() {
            return Self::accepted();
        }
        Self {
            body: Some([b"[", &bodies.join(&b',')[..], b"]"].concat().into()),
            ..Self::default()
        }
    }

    /// By hand, since serde would parse `value` again before it took it as raw text.
    fn response(status: StatusCode, id: Option<&RequestId>, member: &str, value: &[u8]) -> Self {
        let id = json::to_bytes(&id);
        let body =
            [br#"{"jsonrpc":"2.0","id":"#, &id[..], b",\"", member.as_bytes(), b"\":", value, b"}"]
                .concat();
        Self { status, body: Some(body.into()), ..Self::default() }
    }
}
