//! Says why a schema does not compile.

use portico_protocol::{Schema, SchemaError};
use serde_json::Value;

use crate::{hits::Hits, schema::nodes};

/// Reports why the schema at `path` does not compile, if it does not.
pub(crate) fn report_invalid(schema: &Value, path: &str, hits: &mut Hits) {
    let compiled = Schema::new(schema.clone());
    let Some(error) = compiled.error() else { return };
    let nodes = nodes(schema, path);
    let broken_refs = nodes.iter().filter_map(|node| {
        let target = node.schema["$ref"].as_str()?;
        let resolves = target.strip_prefix('#').is_some_and(|to| schema.pointer(to).is_some());
        (!resolves).then_some((node, target))
    });
    if let SchemaError::BrokenRef { .. } = error
        && let Some((node, target)) = { broken_refs }.next()
    {
        hits.at(format!("{}/$ref", node.path), format!("`{target}` is not inside this schema"))
            .matched(target)
            .fix("Put the target under the schema's own `$defs` and point there, or inline it.");
        return;
    }
    let culprit = schema.pointer(error.path()).filter(|_| !error.path().is_empty());
    let keyword = error.path().rsplit('/').next().unwrap_or_default();
    let (message, fix) = explain(error, keyword, culprit.unwrap_or(&Value::Null));
    let hit = hits.at(format!("{path}{}", error.path()), message).fix(fix);
    if let Some(culprit) = culprit {
        hit.matched(&culprit.as_str().map_or_else(|| culprit.to_string(), Into::into));
    }
}

/// The mistakes that people make most get words of their own.
fn explain(error: &SchemaError, keyword: &str, value: &Value) -> (String, String) {
    let general = format!("the schema is not valid: {error}");
    match (error, keyword, value) {
        (SchemaError::Invalid { .. }, "type", Value::String(name)) => {
            let fix = match json_type_for(name) {
                Some(right) => format!("Write `\"type\": \"{right}\"`."),
                None => "Use string, number, integer, boolean, object, array or null.".into(),
            };
            (format!("`{name}` is not a JSON Schema type"), fix)
        }
        (SchemaError::Invalid { .. }, "required", Value::Bool(_)) => (
            "`required` is a boolean, not a list of names".into(),
            "Remove it here, and list the property in its parent's `required` array.".into(),
        ),
        (SchemaError::Invalid { .. }, "exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => (
            format!("`{keyword}` is a boolean, as it was in draft 4"),
            format!("Give the bound itself, as in `\"{keyword}\": 0`."),
        ),
        (SchemaError::Invalid { .. }, "items", Value::Array(_)) => (
            "`items` is a list, which JSON Schema 2020-12 does not allow".into(),
            "Use one `items` schema with `minItems` and `maxItems`.".into(),
        ),
        (SchemaError::Invalid { .. }, ..) => (
            general,
            "Correct this keyword. Without `$schema`, JSON Schema 2020-12 applies.".into(),
        ),
        (SchemaError::BrokenRef { .. }, ..) => (
            general,
            "Keep every `$ref` inside the schema, and name a standard dialect in `$schema`.".into(),
        ),
        (SchemaError::RefCycle { .. }, ..) => {
            (general, "Recurse only through `properties` or `items`.".into())
        }
        (SchemaError::TooComplex { .. }, ..) => {
            (general, "Flatten the unions, or split the tool into several.".into())
        }
    }
}

fn json_type_for(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().as_str() {
        "float" | "double" | "decimal" | "number" => "number",
        "int" | "long" | "int32" | "int64" | "integer" => "integer",
        "str" | "text" | "date" | "datetime" | "uuid" | "enum" | "string" => "string",
        "bool" | "boolean" => "boolean",
        "dict" | "map" | "object" => "object",
        "list" | "tuple" | "array" => "array",
        "none" | "null" => "null",
        _ => return None,
    })
}
