//! What the two eras put in a request, and how a server says which of them it speaks.

use std::{io::Write, sync::LazyLock};

use portico_protocol::{
    LEGACY_VERSIONS, MODERN_VERSION, Method, Object, Payload, RpcError, Server, VerticalError,
    VerticalRequest, code,
    json::{self, into_object},
    meta_key, widget,
};
use serde_json::{Value, json};
use tokio::time::Instant;

pub(crate) const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

const REFUSES_BOTH: &str = "it refuses both server/discover and initialize";

/// The members of a modern `_meta` for a host without input capabilities, as JSON text.
static PLAIN_META: LazyLock<Vec<u8>> = LazyLock::new(|| modern_meta(&Object::new()));

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Dialect {
    Modern,
    /// With the agreed revision; `None` in `initialize` itself.
    Legacy(Option<&'static str>),
}

impl Dialect {
    pub(crate) fn version(self) -> Option<&'static str> {
        match self {
            Self::Modern => Some(MODERN_VERSION),
            Self::Legacy(version) => version,
        }
    }

    /// The request as JSON text, made without copying or changing its params, which a retry in the
    /// other era needs again.
    pub(crate) fn encode(self, id: u64, request: &VerticalRequest) -> Vec<u8> {
        let mut text = Vec::with_capacity(1024);
        self.write(&mut text, id, request).expect("writing JSON to memory does not fail");
        text
    }

    /// By hand, since our own `_meta` is then serialised once and not for each call.
    fn write(self, text: &mut Vec<u8>, id: u64, request: &VerticalRequest) -> std::io::Result<()> {
        let VerticalRequest { method, params, input_capabilities, .. } = request;
        write!(text, r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":"#)?;
        if self != Self::Modern {
            serde_json::to_writer(&mut *text, params)?;
            return text.write_all(b"}");
        }
        text.push(b'{');
        write_members(text, params.iter().filter(|(key, _)| *key != "_meta"))?;
        text.extend(br#""_meta":{"#);
        write_members(text, params.get("_meta").and_then(Value::as_object).into_iter().flatten())?;
        if input_capabilities.is_empty() {
            text.extend(&*PLAIN_META);
        } else {
            text.extend(modern_meta(input_capabilities));
        }
        text.write_all(b"}}}")
    }
}

/// Writes `"key":value,` for each member.
fn write_members<'a>(
    text: &mut Vec<u8>,
    members: impl Iterator<Item = (&'a String, &'a Value)>,
) -> serde_json::Result<()> {
    for (key, value) in members {
        serde_json::to_writer(&mut *text, key)?;
        text.push(b':');
        serde_json::to_writer(&mut *text, value)?;
        text.push(b',');
    }
    Ok(())
}

fn modern_meta(input_capabilities: &Object) -> Vec<u8> {
    let object = json::to_bytes(&json!({
        meta_key::PROTOCOL_VERSION: MODERN_VERSION,
        meta_key::CLIENT_CAPABILITIES: capabilities(input_capabilities.clone()),
        meta_key::CLIENT_INFO: client_info(),
    }));
    object[1..object.len() - 1].to_vec()
}

/// Some servers hide their widgets from a client that does not say it can show them.
fn capabilities(mut declared: Object) -> Object {
    json::object_at(&mut declared, "extensions")
        .insert(widget::EXTENSION.to_owned(), json!({"mimeTypes": [widget::MIME_TYPE]}));
    declared
}

fn client_info() -> Value {
    json!({"name": "portico", "version": env!("CARGO_PKG_VERSION")})
}

/// A request of our own that is made for the sake of `cause`, such as its handshake.
pub(crate) fn errand(method: Method, params: Object, cause: &VerticalRequest) -> VerticalRequest {
    VerticalRequest {
        request_id: cause.request_id.clone(),
        user: cause.user.clone(),
        ..VerticalRequest::new(method, params, cause.deadline)
    }
}

pub(crate) fn discover(deadline: Instant) -> VerticalRequest {
    VerticalRequest::new(Method::Discover, Object::new(), deadline)
}

/// Whether a refusal of our revision lists that same revision as one to try.
pub(crate) fn suggests_modern(error: &VerticalError) -> bool {
    let VerticalError::Rpc(RpcError { code, data: Some(data), .. }) = error else { return false };
    *code == code::UNSUPPORTED_VERSION && names_modern(&data["supported"])
}

fn names_modern(versions: &Value) -> bool {
    versions.as_array().is_some_and(|all| all.iter().any(|version| version == MODERN_VERSION))
}

pub(crate) fn initialize(cause: &VerticalRequest) -> VerticalRequest {
    let params = json!({
        "protocolVersion": LEGACY_VERSIONS[0],
        "capabilities": capabilities(Object::new()),
        "clientInfo": client_info(),
    });
    errand(Method::Initialize, into_object(params), cause)
}

pub(crate) fn cancellation(id: u64) -> Vec<u8> {
    let params = json!({"requestId": id, "reason": "The caller no longer waits"});
    json::to_bytes(
        &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}),
    )
}

/// Whether [`Greeting::from_initialize`] made this error of the server's own.
pub(crate) fn is_refusal(error: &VerticalError) -> bool {
    matches!(error, VerticalError::Unreachable(why) if why.starts_with(REFUSES_BOTH))
}

/// The outcome of a handshake.
#[derive(Clone, Debug)]
pub(crate) struct Greeting {
    pub(crate) dialect: Dialect,
    pub(crate) server: Server,
}

impl Greeting {
    /// `None` unless the result offers the modern revision.
    pub(crate) fn from_discover(result: Payload) -> Option<Self> {
        let result = Value::Object(result.into_object());
        names_modern(&result["supportedVersions"]).then(|| Self {
            dialect: Dialect::Modern,
            server: server(&result, &result["_meta"][meta_key::SERVER_INFO]),
        })
    }

    pub(crate) fn from_initialize(
        outcome: Result<Payload, VerticalError>,
    ) -> Result<Self, VerticalError> {
        // A failed handshake must not pass for the answer to the call that set it off.
        let result =
            Value::Object(outcome.map(Payload::into_object).map_err(|error| match error {
                VerticalError::Rpc(error) => {
                    VerticalError::Unreachable(format!("{REFUSES_BOTH} (code {})", error.code))
                }
                other => other,
            })?);
        let version = LEGACY_VERSIONS.into_iter().find(|known| result["protocolVersion"] == *known);
        if version.is_none() {
            let known = LEGACY_VERSIONS.join(", ");
            let problem = format!("its protocolVersion in initialize is none of {known}");
            return Err(VerticalError::Garbled(problem));
        }
        Ok(Self {
            dialect: Dialect::Legacy(version),
            server: server(&result, &result["serverInfo"]),
        })
    }
}

fn server(result: &Value, info: &Value) -> Server {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    Server {
        name: text(&info["name"]).unwrap_or_default(),
        version: text(&info["version"]).unwrap_or_default(),
        instructions: text(&result["instructions"]),
        capabilities: result["capabilities"].clone(),
    }
}
