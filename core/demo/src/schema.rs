//! Short ways to write the JSON Schemas of the demo tools.

use std::ops::RangeInclusive;

use portico_protocol::Object;
use serde_json::{Value, json};

pub(crate) type Field = (&'static str, Value);

/// A name that ends in `?` is optional.
pub(crate) fn object(fields: impl IntoIterator<Item = Field>) -> Value {
    let (mut properties, mut required) = (Object::new(), Vec::new());
    for (name, schema) in fields {
        if !name.ends_with('?') {
            required.push(name);
        }
        properties.insert(name.trim_end_matches('?').into(), schema);
    }
    json!({"type": "object", "properties": properties, "required": required})
}

pub(crate) fn list(description: &str, items: Value) -> Value {
    json!({"type": "array", "description": description, "items": items})
}

pub(crate) fn texts(description: &str) -> Value {
    list(description, json!({"type": "string"}))
}

pub(crate) fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

/// A name that the caller gives.
pub(crate) fn name(description: &str) -> Value {
    with(text(description), json!({"minLength": 1, "maxLength": 200}))
}

pub(crate) fn date(description: &str) -> Value {
    with(text(&format!("{description}, as YYYY-MM-DD.")), json!({"format": "date"}))
}

pub(crate) fn one_of(description: &str, values: &[&str]) -> Value {
    with(text(description), json!({"enum": values}))
}

pub(crate) fn integer(description: &str) -> Value {
    json!({"type": "integer", "description": description})
}

pub(crate) fn count(description: &str, range: RangeInclusive<u32>) -> Value {
    with(integer(description), json!({"minimum": range.start(), "maximum": range.end()}))
}

pub(crate) fn number(description: &str) -> Value {
    json!({"type": "number", "description": description})
}

pub(crate) fn flag(description: &str) -> Value {
    json!({"type": "boolean", "description": description})
}

/// Adds keywords to a schema, or fields to a record.
pub(crate) fn with(mut base: Value, more: Value) -> Value {
    if let (Some(base), Value::Object(more)) = (base.as_object_mut(), more) {
        base.extend(more);
    }
    base
}
