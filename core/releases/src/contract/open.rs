//! An output schema that leaves room for new fields.

use serde_json::Value;

const CLOSING: [&str; 2] = ["additionalProperties", "unevaluatedProperties"];
/// Keywords that hold schemas by name.
const NAMED: [&str; 5] =
    ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
/// Keywords that hold a schema, or a list of them. Under `not` and `if`, opening would narrow.
const NESTED: [&str; 9] = [
    "additionalProperties",
    "items",
    "prefixItems",
    "additionalItems",
    "allOf",
    "anyOf",
    "oneOf",
    "then",
    "else",
];

/// The schema with no closed object. `None` if it has none.
pub(crate) fn opened(schema: &Value) -> Option<Value> {
    let mut open = schema.clone();
    let mut was_closed = false;
    each_schema(&mut open, &mut |keywords| {
        keywords.retain(|keyword, value| {
            let closes = CLOSING.contains(&keyword.as_str()) && *value == false;
            was_closed |= closes;
            !closes
        });
    });
    if !was_closed {
        return None;
    }
    // Branches that only their closedness told apart now overlap, which `oneOf` would refuse.
    each_schema(&mut open, &mut |keywords| {
        if !keywords.contains_key("anyOf")
            && let Some(branches) = keywords.shift_remove("oneOf")
        {
            keywords.insert("anyOf".into(), branches);
        }
        if let Some(Value::String(target)) = keywords.get_mut("$ref") {
            *target = target.replace("/oneOf/", "/anyOf/");
        }
    });
    Some(open)
}

fn each_schema(schema: &mut Value, visit: &mut impl FnMut(&mut portico_protocol::Object)) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(|one| each_schema(one, visit)),
        Value::Object(keywords) => {
            visit(keywords);
            for (keyword, value) in keywords {
                match value {
                    Value::Object(named) if NAMED.contains(&keyword.as_str()) => {
                        named.values_mut().for_each(|one| each_schema(one, visit));
                    }
                    _ if NESTED.contains(&keyword.as_str()) => each_schema(value, visit),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use portico_protocol::Schema;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_keywords_go_and_every_result_still_fits() {
        let closed = |key: &str| json!({"properties": {key: {}}, "additionalProperties": false});
        let schema = json!({
            "properties": {
                "additionalProperties": false,
                "either": {"oneOf": [closed("a"), closed("b")]},
                "again": {"$ref": "#/properties/either/oneOf/0"},
            },
            "examples": [{"additionalProperties": false}],
            "additionalProperties": false,
        });
        let open = opened(&schema).unwrap();
        assert_eq!(open["properties"]["additionalProperties"], false);
        assert_eq!(open["examples"], schema["examples"]);
        let open = Schema::new(open);
        assert_eq!(open.error(), None);
        assert!(open.accepts(&json!({"either": {"a": 1}, "again": {"z": 1}, "new": 1})));
        assert_eq!(opened(open.json()), None);
    }
}
