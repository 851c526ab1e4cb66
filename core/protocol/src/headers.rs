//! The HTTP headers that repeat parts of a modern request, so that routers need not read its body.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use crate::json::Decimal;

pub const PROTOCOL_VERSION: &str = "mcp-protocol-version";
pub const SESSION_ID: &str = "mcp-session-id";
pub const METHOD: &str = "mcp-method";
pub const NAME: &str = "mcp-name";

const WRAP_START: &str = "=?base64?";
const WRAP_END: &str = "?=";

/// Wraps in base64 a value that a header cannot carry as it is.
pub fn encode_value(value: &str) -> Cow<'_, str> {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && value.trim() == value
        && !(value.starts_with(WRAP_START) && value.ends_with(WRAP_END));
    if is_plain {
        value.into()
    } else {
        format!("{WRAP_START}{}{WRAP_END}", BASE64_STANDARD.encode(value)).into()
    }
}

/// The inverse of [`encode_value`]; `None` if the wrapped text is not base64 of UTF-8.
pub fn decode_value(header: &str) -> Option<Cow<'_, str>> {
    let header = header.trim();
    match header.strip_prefix(WRAP_START).and_then(|rest| rest.strip_suffix(WRAP_END)) {
        Some(wrapped) => {
            String::from_utf8(BASE64_STANDARD.decode(wrapped).ok()?).ok().map(Cow::Owned)
        }
        None => Some(header.into()),
    }
}

/// An argument that an input schema marks with `x-mcp-header`.
#[derive(Debug, PartialEq)]
pub struct MirroredParam {
    /// `mcp-param-<name>`, in lower case.
    pub header: String,
    /// The argument as text, not yet encoded; `None` when it is absent or null.
    pub value: Option<String>,
    pub is_number: bool,
}

impl MirroredParam {
    /// Whether the decoded `header` says the same, as `42` does of `42.0`.
    pub fn agrees_with(&self, header: &str) -> bool {
        let number =
            |text: &str| text.parse().ok().map(|it: serde_json::Number| Decimal::of(it.as_str()));
        self.value.as_deref().is_some_and(|value| {
            value == header || (self.is_number && number(value) == number(header))
        })
    }
}

/// Every argument of this call that travels in a header too.
pub fn mirrored_params(input_schema: &Value, arguments: &Value) -> Vec<MirroredParam> {
    let properties =
        input_schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let mut params = Vec::new();
    for (key, schema) in properties {
        let argument = &arguments[key];
        match schema.get("x-mcp-header").and_then(Value::as_str) {
            Some(name) => {
                let value = match argument {
                    Value::String(text) => Some(text.clone()),
                    Value::Number(number) => {
                        Some(match Decimal::of(number.as_str()).as_integer() {
                            Some(integer) => integer.to_string(),
                            None => number.to_string(),
                        })
                    }
                    Value::Bool(flag) => Some(flag.to_string()),
                    _ => None,
                };
                params.push(MirroredParam {
                    header: format!("mcp-param-{}", name.to_ascii_lowercase()),
                    value,
                    is_number: argument.is_number(),
                });
            }
            None => params.extend(mirrored_params(schema, argument)),
        }
    }
    params
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn awkward_values_round_trip_in_base64() {
        assert_eq!(encode_value("oslo centre"), "oslo centre");
        for value in ["Tromsø", " edge", "line\nbreak", "=?base64?abc?="] {
            let encoded = encode_value(value);
            assert_ne!(encoded, value);
            assert_eq!(decode_value(&encoded).as_deref(), Some(value));
        }
        assert_eq!(decode_value("=?base64?%%?="), None);
    }

    #[test]
    fn numbers_are_mirrored_and_compared_by_their_value() {
        let schema = json!({"properties": {"n": {"x-mcp-header": "N"}}});
        let param = |argument: &str| {
            let arguments = format!(r#"{{"n":{argument}}}"#).parse().unwrap();
            mirrored_params(&schema, &arguments).remove(0)
        };
        for argument in ["42", "42.0", "4.2e1", "4200e-2"] {
            assert_eq!(param(argument).value.as_deref(), Some("42"));
            let agrees =
                ["42", "42.00", "43", "-42", "x"].map(|it| param(argument).agrees_with(it));
            assert_eq!(agrees, [true, true, false, false, false], "{argument}");
        }
        assert!(!param(r#""42""#).agrees_with("42.0"));
        assert!(!param("9007199254740993").agrees_with("9007199254740992"));
    }

    #[test]
    fn nested_arguments_are_mirrored() {
        let schema = json!({"properties": {
            "store": {"x-mcp-header": "Store"},
            "page": {"properties": {"size": {"x-mcp-header": "Size"}}},
        }});
        let params = mirrored_params(&schema, &json!({"page": {"size": 20}}));
        let found: Vec<_> =
            params.iter().map(|param| (param.header.as_str(), param.value.as_deref())).collect();
        assert_eq!(found, [("mcp-param-store", None), ("mcp-param-size", Some("20"))]);
    }
}
