//! Results lose the keys that teams mark as theirs alone, so output schemas must not promise them.

use std::collections::HashMap;

use portico_protocol::{Object, json::object_at};
use serde_json::Value;

pub const INTERNAL_PREFIX: &str = "_internal_";

/// Keywords whose keys are the names of a result's fields.
const BY_FIELD: [&str; 4] = ["properties", "dependentRequired", "dependentSchemas", "dependencies"];
/// Keywords whose keys are the author's own, so that one called `required` is no keyword.
const BY_OTHER_NAME: [&str; 3] = ["$defs", "definitions", "patternProperties"];
/// Keywords that hold results, or parts of them.
const INSTANCES: [&str; 4] = ["const", "default", "enum", "examples"];

/// Each is a copy, so this bounds what a schema can grow to.
const MOST_RESCUED: usize = 32;

/// Generators write a type that is used twice as a `$ref` to its first use. Where that is an
/// internal field, the type moves to `$defs`.
pub(crate) fn strip_output_schema(schema: &mut Value) {
    let whole = schema.clone();
    strip_schema(schema);
    let mut moved = HashMap::new();
    while *schema != whole && moved.len() < MOST_RESCUED {
        let references: Vec<_> = references(schema).into_iter().map(|it| it.clone()).collect();
        let Some((lost, target)) = references.into_iter().find_map(|reference| {
            let pointer = reference.strip_prefix('#')?;
            let target = whole.pointer(pointer).filter(|_| schema.pointer(pointer).is_none())?;
            Some((reference, target))
        }) else {
            return;
        };
        let (name, mut target) = (format!("portico_{}", moved.len() + 1), target.clone());
        strip_schema(&mut target);
        moved.insert(lost, format!("#/$defs/{name}"));
        let Value::Object(keywords) = schema else { return };
        object_at(keywords, "$defs").insert(name, target);
        for reference in self::references(schema) {
            moved.get(reference).into_iter().for_each(|new| reference.clone_from(new));
        }
    }
}

fn references(schema: &mut Value) -> Vec<&mut String> {
    match schema {
        Value::Object(keywords) => (keywords.iter_mut())
            .flat_map(|(keyword, value)| match (keyword.as_str(), value) {
                ("$ref", Value::String(target)) => vec![target],
                (_, value) => references(value),
            })
            .collect(),
        Value::Array(schemas) => schemas.iter_mut().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

fn strip_schema(schema: &mut Value) {
    let keywords = match schema {
        Value::Object(keywords) => keywords,
        Value::Array(schemas) => return strip_list(schemas),
        _ => return,
    };
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            (keyword, Value::Object(fields)) if BY_FIELD.contains(&keyword) => {
                fields.retain(|name, _| !name.starts_with(INTERNAL_PREFIX));
                fields.values_mut().for_each(strip_schema);
            }
            (keyword, Value::Object(named)) if BY_OTHER_NAME.contains(&keyword) => {
                named.values_mut().for_each(strip_schema);
            }
            (keyword, value) if INSTANCES.contains(&keyword) => _ = strip_internal(value),
            (_, value) => strip_schema(value),
        }
    }
}

/// A list of schemas, or of field names as in `required`.
fn strip_list(list: &mut Vec<Value>) {
    list.retain(|entry| !entry.as_str().is_some_and(|name| name.starts_with(INTERNAL_PREFIX)));
    list.iter_mut().for_each(strip_schema);
}

/// Removes the internal keys of a value, at any depth. Says whether there were any.
pub fn strip_internal(value: &mut Value) -> bool {
    match value {
        Value::Object(object) => strip_internal_keys(object),
        Value::Array(items) => {
            items.iter_mut().fold(false, |removed, item| strip_internal(item) | removed)
        }
        _ => false,
    }
}

pub fn strip_internal_keys(object: &mut Object) -> bool {
    let mut removed = object.keys().any(|key| key.starts_with(INTERNAL_PREFIX));
    if removed {
        object.retain(|key, _| !key.starts_with(INTERNAL_PREFIX));
    }
    for value in object.values_mut() {
        removed |= strip_internal(value);
    }
    removed
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fields_go_at_any_depth_and_values_stay() {
        let mut schema = json!({
            "properties": {
                "_internal_cost": {"type": "number"},
                "enum": {"items": {"properties": {"_internal_id": {}}, "required": ["_internal_id"]}},
                "kind": {"enum": ["_internal_use"], "examples": [{"_internal_a": 1, "b": 2}]},
            },
            "required": ["kind", "_internal_cost"],
            "$defs": {"_internal_Row": {"anyOf": [{"properties": {"_internal_x": {}, "y": {}}}]}},
        });
        strip_schema(&mut schema);
        let stripped = json!({
            "properties": {
                "enum": {"items": {"properties": {}, "required": []}},
                "kind": {"enum": ["_internal_use"], "examples": [{"b": 2}]},
            },
            "required": ["kind"],
            "$defs": {"_internal_Row": {"anyOf": [{"properties": {"y": {}}}]}},
        });
        assert_eq!(schema, stripped);
    }

    #[test]
    fn a_type_that_a_public_field_shares_with_an_internal_one_stays() {
        let to = |target: &str| json!({"$ref": target});
        let address = |reference| json!({"properties": {"city": {}, "former": to(reference)}});
        let first_use = "#/properties/_internal_supplier";
        let mut schema = json!({
            "properties": {"_internal_supplier": address(first_use), "billing": to(first_use)},
        });
        strip_output_schema(&mut schema);
        let rescued = json!({
            "properties": {"billing": to("#/$defs/portico_1")},
            "$defs": {"portico_1": address("#/$defs/portico_1")},
        });
        assert_eq!(schema, rescued);
    }
}
