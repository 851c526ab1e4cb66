//! Walks a JSON Schema by its keywords, so that a property named `type` or `items` stays a property.

use portico_protocol::{Schema, SchemaError, json::pointer_to};
use serde_json::Value;

use crate::hits::Hits;

const MAPS: [&str; 6] =
    ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];
const SCHEMAS: [&str; 15] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
];

/// One subschema.
pub(crate) struct Node<'a> {
    pub(crate) schema: &'a Value,
    /// A pointer into the definition.
    pub(crate) path: String,
    /// The keyword that it stands under; empty for the root.
    pub(crate) keyword: &'a str,
    /// Its key, under a keyword such as `properties` or `$defs`.
    pub(crate) key: Option<&'a str>,
    pub(crate) depth: usize,
    /// Whether it only tests a value, under `if` or `not`, and so declares nothing.
    pub(crate) is_condition: bool,
}

/// The schema and every subschema, each parent before its children.
pub(crate) fn nodes<'a>(schema: &'a Value, path: &str) -> Vec<Node<'a>> {
    let mut nodes = Vec::new();
    visit(
        Node { schema, path: path.into(), keyword: "", key: None, depth: 0, is_condition: false },
        &mut nodes,
    );
    nodes
}

fn visit<'a>(node: Node<'a>, nodes: &mut Vec<Node<'a>>) {
    let Some(keywords) = node.schema.as_object() else { return };
    let (depth, in_condition, base) = (node.depth + 1, node.is_condition, node.path.clone());
    nodes.push(node);
    for (keyword, value) in keywords {
        let path = || pointer_to(&base, keyword);
        let is_condition = in_condition || keyword == "if" || keyword == "not";
        let mut child = |schema, path, key| {
            visit(Node { schema, path, keyword, key, depth, is_condition }, nodes)
        };
        match value {
            Value::Object(map) if MAPS.contains(&keyword.as_str()) => {
                for (key, schema) in map {
                    child(schema, pointer_to(&path(), key), Some(key.as_str()));
                }
            }
            Value::Array(list) if SCHEMAS.contains(&keyword.as_str()) => {
                for (index, schema) in list.iter().enumerate() {
                    child(schema, format!("{}/{index}", path()), None);
                }
            }
            Value::Object(_) if SCHEMAS.contains(&keyword.as_str()) => child(value, path(), None),
            _ => {}
        }
    }
}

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

/// What kind of JSON a value is, with its article.
pub(crate) fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}
