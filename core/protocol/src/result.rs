//! Making and reading `tools/call` results.

use serde_json::{Value, json};

use crate::{Object, json::into_object};

/// A failure that the model reads and can act on.
pub fn error(text: impl Into<String>) -> Object {
    into_object(json!({"content": [{"type": "text", "text": text.into()}], "isError": true}))
}

pub fn is_error(result: &Object) -> bool {
    result.get("isError") == Some(&Value::Bool(true))
}

/// Whether a modern server asks the host for input before it can finish.
pub fn needs_input(result: &Object) -> bool {
    result.get("resultType").is_some_and(|kind| kind == "input_required")
}

/// The text blocks, joined by line breaks.
pub fn text(result: &Object) -> String {
    let blocks = result.get("content").and_then(Value::as_array).into_iter().flatten();
    blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
}
