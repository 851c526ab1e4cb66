//! Results lose the keys that teams mark as theirs alone, so output schemas must not promise them.

use serde_json::Value;

pub const INTERNAL_PREFIX: &str = "_internal_";

/// Keywords whose keys are the names of a result's fields.
const BY_FIELD: [&str; 4] = ["properties", "dependentRequired", "dependentSchemas", "dependencies"];
/// Keywords whose keys are the author's own, so that one called `required` is no keyword.
const BY_OTHER_NAME: [&str; 3] = ["$defs", "definitions", "patternProperties"];
/// Keywords that hold results, or parts of them.
const INSTANCES: [&str; 4] = ["const", "default", "enum", "examples"];

pub(crate) fn strip_schema(schema: &mut Value) {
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
            (keyword, value) if INSTANCES.contains(&keyword) => strip_instance(value),
            (_, value) => strip_schema(value),
        }
    }
}

/// A list of schemas, or of field names as in `required`.
fn strip_list(list: &mut Vec<Value>) {
    list.retain(|entry| !entry.as_str().is_some_and(|name| name.starts_with(INTERNAL_PREFIX)));
    list.iter_mut().for_each(strip_schema);
}

fn strip_instance(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| !name.starts_with(INTERNAL_PREFIX));
            fields.values_mut().for_each(strip_instance);
        }
        Value::Array(items) => items.iter_mut().for_each(strip_instance),
        _ => {}
    }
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
}
