//! Walks a JSON Schema by its keywords, so that a property named `type` or `items` stays a property.

use portico_protocol::json::pointer_to;
use serde_json::Value;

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
    /// The key of the nearest property or definition above it; empty at the top.
    pub(crate) owner: &'a str,
    pub(crate) depth: usize,
    /// Whether it only tests a value, under `if` or `not`, and so declares nothing.
    pub(crate) is_condition: bool,
}

/// The schema and every subschema, each parent before its children.
pub(crate) fn nodes<'a>(schema: &'a Value, path: &str) -> Vec<Node<'a>> {
    let mut nodes = Vec::new();
    visit(
        Node {
            schema,
            path: path.into(),
            keyword: "",
            key: None,
            owner: "",
            depth: 0,
            is_condition: false,
        },
        &mut nodes,
    );
    nodes
}

fn visit<'a>(node: Node<'a>, nodes: &mut Vec<Node<'a>>) {
    let Some(keywords) = node.schema.as_object() else { return };
    let (depth, in_condition, base) = (node.depth + 1, node.is_condition, node.path.clone());
    let owner = node.key.unwrap_or(node.owner);
    nodes.push(node);
    for (keyword, value) in keywords {
        let path = || pointer_to(&base, keyword);
        let is_condition = in_condition || keyword == "if" || keyword == "not";
        let mut child = |schema, path, key| {
            visit(Node { schema, path, keyword, key, owner, depth, is_condition }, nodes)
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
