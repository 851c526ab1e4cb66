//! What a record holds in place of a value that was not recorded.

use serde_json::Value;

use crate::Sensitive;

/// Stands for the keys that a schema does not declare; in arguments, its value is their number.
pub const UNDECLARED: &str = "<undeclared>";
/// Ends a text that was cut short.
pub(crate) const CUT: char = '…';

const PLACEHOLDERS: [&str; 6] =
    ["<string>", "<boolean>", "<integer>", "<number>", "<array>", "<object>"];

pub(crate) fn of(value: &Value) -> Value {
    if value.is_null() { Value::Null } else { format!("<{}>", kind_of(value)).into() }
}

/// A value's JSON Schema type.
pub(crate) fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::String(_) => "string",
        Value::Number(number) if number.as_str().contains(['.', 'e', 'E']) => "number",
        Value::Number(_) => "integer",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// The JSON Schema type of the value that this text hides, or `None` if it is the value itself.
pub fn hidden_type(text: &str) -> Option<&'static str> {
    let is_altered =
        || text.ends_with(CUT) || Sensitive::ALL.iter().any(|kind| text.contains(kind.marker()));
    match PLACEHOLDERS.into_iter().find(|placeholder| *placeholder == text) {
        Some(placeholder) => Some(placeholder.trim_matches(['<', '>'])),
        None => is_altered().then_some("string"),
    }
}
