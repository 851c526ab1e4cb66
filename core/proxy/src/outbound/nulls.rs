//! Some serialisers write `null` for an unset field, and clients that check MCP's schema then reject
//! the whole result. A team's own data, and any field that MCP does not define, keeps its nulls.

use portico_protocol::Object;
use serde_json::Value;

const OF_A_RESULT: [&str; 7] =
    ["_meta", "isError", "description", "resultType", "ttlMs", "cacheScope", "requestState"];
/// Of a content block, and of the objects that MCP puts inside one.
const OF_A_BLOCK: [&str; 18] = [
    "_meta",
    "annotations",
    "audience",
    "priority",
    "lastModified",
    "mimeType",
    "title",
    "description",
    "size",
    "icons",
    "sizes",
    "theme",
    "text",
    "blob",
    "data",
    "resource",
    "uri",
    "name",
];
const OF_A_COMPLETION: [&str; 2] = ["total", "hasMore"];

pub(super) fn drop_from_result(result: &mut Object) {
    drop_among(result, &OF_A_RESULT);
    if let Some(Value::Object(completion)) = result.get_mut("completion") {
        drop_among(completion, &OF_A_COMPLETION);
    }
}

pub(super) fn drop_from_block(block: &mut Value) {
    match block {
        Value::Array(icons) => icons.iter_mut().for_each(drop_from_block),
        Value::Object(fields) => {
            drop_among(fields, &OF_A_BLOCK);
            let is_nested = |key: &str| matches!(key, "annotations" | "resource" | "icons");
            fields
                .iter_mut()
                .filter(|(key, _)| is_nested(key))
                .for_each(|it| drop_from_block(it.1));
        }
        _ => {}
    }
}

fn drop_among(fields: &mut Object, known: &[&str]) {
    fields.retain(|key, value| !(value.is_null() && known.contains(&key.as_str())));
}
