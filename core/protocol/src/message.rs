//! JSON-RPC messages as a host sends them.

use serde::Serialize;
use serde_json::Value;

use crate::{Fault, Object};

/// A string or an integer, echoed exactly as it came.
#[derive(Clone, Debug, Eq, Hash, PartialEq, Serialize)]
#[serde(transparent)]
pub struct RequestId(Value);

impl RequestId {
    /// The id of `message`, if it has one of a legal type.
    pub fn of(message: &Value) -> Option<Self> {
        message.get("id").and_then(Self::new)
    }

    pub fn new(id: &Value) -> Option<Self> {
        let is_integer =
            id.as_number().is_some_and(|number| !number.as_str().contains(['.', 'e', 'E']));
        (id.is_string() || is_integer).then(|| Self(id.clone()))
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub id: RequestId,
    pub method: String,
    pub params: Object,
}

impl Request {
    /// The value under `key` in `params._meta`.
    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(key)
    }
}

#[derive(Clone, Debug)]
pub enum Message {
    Request(Request),
    Notification {
        method: String,
        params: Object,
    },
    /// A host's answer to a server request. The proxy sends none, so it has nothing to match.
    Response,
}

impl TryFrom<Value> for Message {
    type Error = Fault;

    fn try_from(message: Value) -> Result<Self, Fault> {
        let id = RequestId::of(&message);
        let Value::Object(mut fields) = message else {
            return Err(Fault::InvalidRequest("a JSON-RPC message is an object"));
        };
        if fields.get("jsonrpc").and_then(Value::as_str) != Some("2.0") {
            return Err(Fault::InvalidRequest(r#"add "jsonrpc": "2.0""#));
        }
        let method = match fields.get_mut("method").map(Value::take) {
            Some(Value::String(method)) => method,
            None if fields.contains_key("result") || fields.contains_key("error") => {
                return Ok(Self::Response);
            }
            _ => {
                return Err(Fault::InvalidRequest(
                    r#""method" must be a string, such as "tools/list""#,
                ));
            }
        };
        let params = match fields.get_mut("params").map(Value::take) {
            Some(Value::Object(params)) => params,
            None | Some(Value::Null) => Object::new(),
            Some(Value::Array(items)) if items.is_empty() => Object::new(),
            Some(_) => return Err(Fault::InvalidRequest(r#""params" must be an object"#)),
        };
        match id {
            Some(id) => Ok(Self::Request(Request { id, method, params })),
            None if fields.contains_key("id") => {
                Err(Fault::InvalidRequest(r#""id" must be a string or an integer"#))
            }
            None => Ok(Self::Notification { method, params }),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;
    use crate::json;

    #[test]
    fn wrong_shapes_are_invalid_requests() {
        for message in [
            json!("ping"),
            json!({"id": 1, "method": "ping"}),
            json!({"jsonrpc": "2.0", "id": null, "method": "ping"}),
            json!({"jsonrpc": "2.0", "id": 1.5, "method": "ping"}),
            json!({"jsonrpc": "2.0", "id": 1, "method": 7}),
            json!({"jsonrpc": "2.0", "id": 1, "method": "ping", "params": [1]}),
        ] {
            assert!(
                matches!(Message::try_from(message.clone()), Err(Fault::InvalidRequest(_))),
                "{message}"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn ids_are_echoed_as_they_came(id in r#"-?[1-9][0-9]{0,30}|0|"[a-zé0-9 ]{0,9}""#) {
            let text = format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"ping"}}"#);
            let Ok(Message::Request(request)) = json::parse(text.as_bytes(), 4).unwrap().try_into() else {
                panic!("not a request: {text}");
            };
            prop_assert_eq!(json::to_bytes(&request.id), id.into_bytes());
        }

        #[test]
        fn a_damaged_request_reads_as_serde_json_reads_it(at in 0..80usize, byte: u8) {
            let mut bytes = br#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"a":[1.5,"\u00e9",{}]}}  "#.to_vec();
            bytes[at] = byte;
            let ours = json::parse(&bytes, 64).ok();
            prop_assert_eq!(&ours, &serde_json::from_slice::<Value>(&bytes).ok());
            if let Some(Ok(Message::Request(request))) = ours.clone().map(Message::try_from) {
                prop_assert_eq!(Some(request.id), ours.as_ref().and_then(RequestId::of));
            }
        }
    }
}
