//! Between Rust types and the JSON that hosts see.

use portico_protocol::Object;
use schemars::{
    JsonSchema, Schema,
    generate::{Contract, SchemaSettings},
    transform::transform_subschemas,
};
use serde::de::DeserializeOwned;
use serde_json::{Number, Value, json};

pub(super) fn of_arguments<T: JsonSchema>() -> Value {
    generate::<T>(Contract::Deserialize)
}

pub(super) fn of_result<T: JsonSchema>() -> Value {
    generate::<T>(Contract::Serialize)
}

/// Types are written out in place, since several hosts do not follow a `$ref`.
fn generate<T: JsonSchema>(contract: Contract) -> Value {
    let is_result = contract.is_serialize();
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        (settings.contract, settings.inline_subschemas) = (contract, true);
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    // The type's own name and comment are for its maintainers; the tool has its description.
    schema.ensure_object().retain(|key, _| key != "title" && key != "description");
    tidy(&mut schema, is_result);
    schema.to_value()
}

fn tidy(schema: &mut Schema, is_result: bool) {
    if let Some(keywords) = schema.as_object_mut() {
        drop_number_width(keywords, is_result);
        drop_null_of_optional_fields(keywords);
        if keywords.shift_remove("nullable") == Some(true.into())
            && let Some(kind @ Value::String(_)) = keywords.get_mut("type")
        {
            *kind = json!([kind.take(), "null"]);
        }
        if keywords.get("type").is_some_and(|kind| kind == "object") {
            keywords.entry("properties").or_insert_with(|| json!({}));
        }
        if let Some(Value::String(text)) = keywords.get_mut("description") {
            *text = unwrap_lines(text);
        }
        sort(keywords);
    }
    transform_subschemas(&mut |inner: &mut Schema| tidy(inner, is_result), schema);
}

/// A release is named by its bytes, which a new version of schemars should not change.
fn sort(keywords: &mut Object) {
    const OBJECT: &str = "type properties required description";
    const OTHER: &str = "type description enum format pattern minimum maximum minLength maxLength \
                         items minItems maxItems default";
    let order = if keywords.contains_key("properties") { OBJECT } else { OTHER };
    let place = |key: &str| order.split(' ').position(|known| known == key).unwrap_or(usize::MAX);
    let mut sorted = Vec::from_iter(std::mem::take(keywords));
    sorted.sort_by_key(|(key, _)| (place(key), key.clone()));
    keywords.extend(sorted);
}

/// `uint32` is no format that JSON Schema has, and strict validators refuse it. In a result, the
/// bound that comes with it would make a change from `u32` to `i64` a breaking one.
fn drop_number_width(keywords: &mut Object, is_result: bool) {
    let format = keywords.get("format").and_then(Value::as_str).unwrap_or_default();
    let is_unsigned = format.starts_with("uint");
    if is_unsigned || format.starts_with("int") || matches!(format, "float" | "double") {
        keywords.shift_remove("format");
        let has_own_bounds =
            keywords.contains_key("maximum") || keywords.get("minimum") != Some(&0.into());
        if is_result && is_unsigned && !has_own_bounds {
            keywords.shift_remove("minimum");
        }
    }
}

/// A field that may be left out has no need of `null`, and some models' APIs refuse a list of types.
fn drop_null_of_optional_fields(keywords: &mut Object) {
    let required = keywords.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(fields)) = keywords.get_mut("properties") else { return };
    for (_, field) in fields.iter_mut().filter(|(name, _)| !required.iter().any(|it| it == *name)) {
        let Some(field) = field.as_object_mut() else { continue };
        if let Some(Value::Array(kinds)) = field.get("type")
            && let [kind, null] = kinds.as_slice()
            && null == "null"
        {
            field["type"] = kind.clone();
            if let Some(Value::Array(values)) = field.get_mut("enum") {
                values.retain(|value| !value.is_null());
            }
            field.retain(|key, value| key != "default" || !value.is_null());
        }
    }
}

/// A doc comment without the line breaks that only fit it to the page. Paragraphs and lists stay.
pub(super) fn unwrap_lines(comment: &str) -> String {
    let paragraphs = Vec::from_iter(comment.lines().map(str::trim));
    let paragraphs = paragraphs.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    let join = |lines: &[&str]| {
        lines[1..].iter().fold(lines[0].to_owned(), |text, line| {
            text + if line.starts_with("- ") { "\n" } else { " " } + line
        })
    };
    Vec::from_iter(paragraphs.map(join)).join("\n\n")
}

/// The error names the field at fault.
pub(super) fn read<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    let attempt =
        |value: &Value| serde_path_to_error::deserialize(value).map_err(|it| it.to_string());
    attempt(value).or_else(|_| attempt(&with_plain_numbers(value)))
}

/// JSON Schema takes 2.0 for an integer, and some models send it so; serde does not.
fn with_plain_numbers(value: &Value) -> Value {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Value::Number(number) if number.is_f64() => match number.as_f64() {
            Some(float) if float.fract() == 0.0 && float.abs() < EXACT => (float as i64).into(),
            float => float.and_then(Number::from_f64).unwrap_or_else(|| number.clone()).into(),
        },
        Value::Array(items) => items.iter().map(with_plain_numbers).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.clone(), with_plain_numbers(value))).collect()
        }
        other => other.clone(),
    }
}
