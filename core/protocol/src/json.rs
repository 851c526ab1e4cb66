//! Reading, naming and pointing into JSON from outside.

use std::{cell::Cell, fmt};

use serde::{
    Serialize,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A JSON object that keeps its key order.
pub type Object = serde_json::Map<String, Value>;

/// The deepest nesting that [`parse`] can be asked to accept.
pub const MAX_DEPTH: usize = 120;

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("it is not valid JSON: {0}")]
    Syntax(serde_json::Error),
    #[error("it is nested more than {limit} levels deep")]
    TooDeep { limit: usize },
}

/// Parses JSON that someone else wrote, nested at most `max_depth` levels deep.
///
/// Skips a byte order mark. Half a surrogate pair, which JavaScript emits when it cuts a string
/// inside an emoji, becomes U+FFFD.
pub fn parse(bytes: &[u8], max_depth: usize) -> Result<Value, JsonError> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let limit = max_depth.min(MAX_DEPTH);
    parse_strictly(bytes, limit).or_else(|error| match replace_lone_surrogates(bytes) {
        Some(repaired) => parse_strictly(&repaired, limit),
        None => Err(error),
    })
}

fn parse_strictly(bytes: &[u8], limit: usize) -> Result<Value, JsonError> {
    // Checking UTF-8 once is cheaper than checking each string. The other reader says where it fails.
    match str::from_utf8(bytes) {
        Ok(text) => read(serde_json::Deserializer::from_str(text), limit),
        Err(_) => read(serde_json::Deserializer::from_slice(bytes), limit),
    }
}

fn read<'a>(
    mut reader: serde_json::Deserializer<impl serde_json::de::Read<'a>>,
    limit: usize,
) -> Result<Value, JsonError> {
    let too_deep = Cell::new(false);
    Bounded { levels_left: limit, too_deep: &too_deep }
        .deserialize(&mut reader)
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|error| {
            if too_deep.get() { JsonError::TooDeep { limit } } else { JsonError::Syntax(error) }
        })
}

/// `None` when there is nothing to replace.
fn replace_lone_surrogates(bytes: &[u8]) -> Option<Vec<u8>> {
    let escape_at = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut repaired = None;
    let mut at = 0;
    while at < bytes.len() {
        at += match escape_at(at) {
            Some(0xD800..=0xDBFF) if matches!(escape_at(at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                repaired.get_or_insert_with(|| bytes.to_vec())[at..at + 6]
                    .copy_from_slice(b"\\uFFFD");
                6
            }
            _ if bytes[at] == b'\\' => 2,
            _ => 1,
        };
    }
    repaired
}

/// Builds a [`Value`] while counting levels. `Value`'s own reader would also parse the text under
/// one magic key as JSON again, which gets around any depth limit.
#[derive(Clone, Copy)]
struct Bounded<'a> {
    levels_left: usize,
    too_deep: &'a Cell<bool>,
}

impl Bounded<'_> {
    /// How `serde_json` hands over a number that is not a 64-bit integer: `{KEY: "digits"}`.
    const NUMBER_KEY: &'static str = "$serde_json::private::Number";

    fn descend<E: de::Error>(self) -> Result<Self, E> {
        let levels_left = self.levels_left.checked_sub(1).ok_or_else(|| {
            self.too_deep.set(true);
            E::custom("nested too deeply")
        })?;
        Ok(Self { levels_left, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inner = self.descend()?;
        let mut array = Vec::new();
        while let Some(item) = items.next_element_seed(inner)? {
            array.push(item);
        }
        Ok(array.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut next = entries.next_key::<String>()?;
        if next.as_deref() == Some(Self::NUMBER_KEY) {
            return entries
                .next_value::<String>()?
                .parse()
                .map(Value::Number)
                .map_err(de::Error::custom);
        }
        let inner = self.descend()?;
        let mut object = Object::new();
        while let Some(key) = next {
            object.insert(key, entries.next_value_seed(inner)?);
            next = entries.next_key()?;
        }
        Ok(object.into())
    }
}

/// Compact JSON text of a value whose map keys are all strings, as every wire type's are.
pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    // Most messages fit, which saves growing to their size step by step.
    let mut bytes = Vec::with_capacity(1024);
    serde_json::to_writer(&mut bytes, value).expect("wire types have string keys");
    bytes
}

/// The SHA-256 of a value's compact JSON, in hex.
pub fn content_hash(value: &impl Serialize) -> String {
    hex::encode(Sha256::digest(to_bytes(value)))
}

/// A value as text, indented if `model` is.
pub fn to_text_like(model: &str, value: &Value) -> String {
    if model.trim().contains('\n') { format!("{value:#}") } else { value.to_string() }
}

/// Extends a JSON pointer by one key.
pub fn pointer_to(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The object under `key`, made first if it is absent or something else.
pub fn object_at<'a>(parent: &'a mut Object, key: &str) -> &'a mut Object {
    let slot = parent.entry(key).or_insert(Value::Null);
    if !slot.is_object() {
        *slot = Object::new().into();
    }
    slot.as_object_mut().expect("made an object just above")
}

/// The fields of a `json!({..})` literal; anything but an object gives none.
pub fn into_object(value: Value) -> Object {
    match value {
        Value::Object(object) => object,
        _ => Object::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_and_digits_survive() {
        let text = r#"{"z":123456789012345678901,"a":[9007199254740995,1.10,-7,null,true]}"#;
        assert_eq!(parse(text.as_bytes(), 8).unwrap().to_string(), text);
    }

    #[test]
    fn depth_counts_arrays_and_objects_but_not_numbers() {
        assert!(parse(br#"[{"a":1.5}]"#, 2).is_ok());
        assert!(matches!(parse(br#"[{"a":[]}]"#, 2), Err(JsonError::TooDeep { limit: 2 })));
        assert!(matches!(parse(&[b'['; 100_000], 64), Err(JsonError::TooDeep { .. })));
    }

    #[test]
    fn text_is_never_parsed_twice() {
        let text = r#"{"$serde_json::private::RawValue":"[[[[1]]]]"}"#;
        assert_eq!(parse(text.as_bytes(), 2).unwrap().to_string(), text);
    }

    #[test]
    fn half_an_emoji_is_replaced() {
        let value = parse(br#"["cut \ud83d", "\ud83d\ude00", "\\ud83d"]"#, 2).unwrap();
        assert_eq!(value, serde_json::json!(["cut \u{fffd}", "😀", "\\ud83d"]));
    }
}
