//! What a record holds in place of a value that was not recorded.

use serde_json::Value;

use crate::Sensitive;

/// Stands for the keys that a schema does not declare; in arguments, its value is their number.
pub const UNDECLARED: &str = "<undeclared>";
/// Ends a text that was cut short.
pub(crate) const CUT: char = '…';

const PLACEHOLDERS: [&str; 5] = ["<string>", "<integer>", "<number>", "<array>", "<object>"];

pub(crate) fn of(value: &Value) -> Value {
    let placeholder = match value {
        Value::Null | Value::Bool(_) => return value.clone(),
        Value::String(_) => "<string>",
        Value::Number(number) if number.as_str().contains(['.', 'e', 'E']) => "<number>",
        Value::Number(_) => "<integer>",
        Value::Array(_) => "<array>",
        Value::Object(_) => "<object>",
    };
    placeholder.into()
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
