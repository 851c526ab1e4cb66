//! The messages that a server sends.

use portico_protocol::{
    Payload, RpcError, VerticalError, code,
    json::{self, JsonError, Node, Text},
};
use serde_json::{Value, json};

pub(crate) type Answer = Result<Payload, VerticalError>;

pub(crate) enum Incoming {
    /// The id is null when the server could not read ours.
    Response {
        id: Value,
        outcome: Answer,
    },
    /// A legacy server's own request, with the text of our answer.
    Request {
        answer: Vec<u8>,
    },
    Notification,
}

impl Incoming {
    pub(crate) fn parse(bytes: &[u8], max_depth: usize) -> Result<Self, VerticalError> {
        if bytes.trim_ascii_start().starts_with(b"<") {
            return Err(garbled("it is HTML"));
        }
        let text = Text::read(bytes, max_depth).map_err(|error| match error {
            JsonError::Syntax(_) if bytes.trim_ascii().is_empty() => garbled("it is empty"),
            JsonError::Syntax(_) => garbled("it is not valid JSON"),
            JsonError::TooDeep { .. } => garbled("it is nested too deeply"),
            JsonError::TooManyValues | JsonError::TooLong => garbled(&error.to_string()),
        })?;
        let message = message_in(text.root());
        let [id, method, error, result] =
            ["id", "method", "error", "result"].map(|it| message.get(it));
        if method.or(error).or(result).is_none() {
            return Err(garbled("it is not a JSON-RPC message"));
        }
        let [id, method, error] =
            [id, method, error].map(|it| it.map_or(Value::Null, Node::to_value));
        let outcome = match (method, error) {
            (Value::String(_), _) if id.is_null() => return Ok(Self::Notification),
            (Value::String(method), _) => return Ok(Self::Request { answer: answer(id, &method) }),
            (_, Value::Null) => Payload::within(text, |root| message_in(root).get("result"))
                .ok_or_else(|| garbled("its result is not an object")),
            (_, error) => Err(rpc_error(error)),
        };
        Ok(Self::Response { id: as_sent(id), outcome })
    }
}

/// 2025-03-26 lets a server send a batch, in which only the response matters.
fn message_in(root: Node<'_>) -> Node<'_> {
    root.items().min_by_key(|message| message.get("method").is_some()).unwrap_or(root)
}

/// Our ids are whole numbers, which some servers give back as `"2"` or `2.0`.
fn as_sent(id: Value) -> Value {
    let text = id.as_str().or_else(|| id.as_number().map(|number| number.as_str()));
    let number = text.and_then(|text| text.trim_end_matches(".0").parse::<u64>().ok());
    number.filter(|_| !id.is_u64()).map_or(id, Value::from)
}

pub(crate) fn garbled(problem: &str) -> VerticalError {
    VerticalError::Garbled(problem.to_owned())
}

fn rpc_error(mut error: Value) -> VerticalError {
    let Some(code) = error["code"].as_i64() else { return garbled("its error has no code") };
    let message = error["message"].as_str().unwrap_or_default().to_owned();
    VerticalError::Rpc(RpcError { code, message, data: error.get_mut("data").map(Value::take) })
}

/// We declare no sampling, elicitation or roots to a legacy server, so only a ping has a result.
fn answer(id: Value, method: &str) -> Vec<u8> {
    json::to_bytes(&if method == "ping" {
        json!({"jsonrpc": "2.0", "id": id, "result": {}})
    } else {
        let error = RpcError::new(code::METHOD_NOT_FOUND, "Portico does not relay server requests");
        json!({"jsonrpc": "2.0", "id": id, "error": error})
    })
}
