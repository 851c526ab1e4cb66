use serde_json::Value;

const WORDS: &str = "passport email phone birth address surname firstname lastname iban";

/// The fields of a schema whose names look personal.
pub(super) fn personal_fields(schema: &Value) -> Vec<String> {
    let names = schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys());
    let own = names.filter(|name| {
        let name = name.to_lowercase().replace(['_', '-'], "");
        WORDS.split(' ').any(|word| name.contains(word))
    });
    let nested = schema.as_object().into_iter().flat_map(|keywords| keywords.values());
    let nested = nested.chain(schema.as_array().into_iter().flatten()).flat_map(personal_fields);
    own.cloned().chain(nested).collect()
}
