//! From bytes to a [`Value`], in memory that is known beforehand.

use std::{borrow::Cow, fmt, ops::Range, vec};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::{Object, outline};

/// The deepest nesting that [`parse`] can be asked to accept.
pub const MAX_DEPTH: usize = 120;
/// The most keys and values in one text. Each takes two bytes of it at least, so 4 MiB always fit,
/// and about 90 bytes of memory at most.
pub const MAX_VALUES: usize = 1 << 21;

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("it is not valid JSON: {0}")]
    Syntax(serde_json::Error),
    #[error("it is nested more than {limit} levels deep")]
    TooDeep { limit: usize },
    #[error("it has more than {MAX_VALUES} keys and values")]
    TooManyValues,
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
    let lengths = outline::lengths(bytes, limit)?.into_iter();
    let builder = &mut Builder { lengths, text: bytes.as_ptr_range() };
    // Checking UTF-8 once is cheaper than checking each string. The other reader says where it fails.
    match str::from_utf8(bytes) {
        Ok(text) => read(serde_json::Deserializer::from_str(text), builder),
        Err(_) => read(serde_json::Deserializer::from_slice(bytes), builder),
    }
}

fn read<'a>(
    mut reader: serde_json::Deserializer<impl serde_json::de::Read<'a>>,
    builder: &mut Builder,
) -> Result<Value, JsonError> {
    let value = builder.deserialize(&mut reader);
    value.and_then(|value| reader.end().map(|()| value)).map_err(JsonError::Syntax)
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

/// Gives each array and object exactly the room that it needs: grown step by step, small ones take
/// four times that. `Value`'s own reader would also parse the text under one magic key as JSON
/// again, which gets around any limit.
struct Builder {
    lengths: vec::IntoIter<u32>,
    text: Range<*const u8>,
}

impl Builder {
    fn next_length(&mut self) -> usize {
        self.lengths.next().unwrap_or_default() as usize
    }

    /// `serde_json` hands over a number that is no 64-bit integer as a map with a key of its own.
    fn is_from_the_text(&self, Key(key): &Key<'_>) -> bool {
        matches!(key, Cow::Owned(_)) || self.text.contains(&key.as_ptr())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder {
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
        let mut array = Vec::with_capacity(self.next_length());
        while let Some(item) = items.next_element_seed(&mut *self)? {
            array.push(item);
        }
        Ok(Value::Array(array))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut next = entries.next_key::<Key<'de>>()?;
        if next.as_ref().is_some_and(|key| !self.is_from_the_text(key)) {
            let digits = entries.next_value::<String>()?;
            return digits.parse().map(Value::Number).map_err(de::Error::custom);
        }
        let mut object = Object::with_capacity(self.next_length());
        while let Some(Key(key)) = next {
            object.insert(key.into_owned(), entries.next_value_seed(&mut *self)?);
            next = entries.next_key()?;
        }
        Ok(object.into())
    }
}

#[derive(serde::Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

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
    fn no_key_makes_an_object_a_number() {
        let text = r#"[{"$serde_json::private::Number":"1"},{"":1.5}]"#;
        assert_eq!(parse(text.as_bytes(), 2).unwrap().to_string(), text);
    }

    #[test]
    fn an_array_has_no_room_to_spare() {
        let value = parse(br#"[[0], [ ], {"a,\"[":{}}, [1.5,"],",3,4,5]]"#, 3).unwrap();
        let room = |value: &Value| value.as_array().map(Vec::capacity);
        assert_eq!([&value, &value[0], &value[1], &value[3]].map(room), [4, 1, 0, 5].map(Some));
    }

    #[test]
    fn four_mebibytes_always_fit_and_more_values_are_refused_unread() {
        let zeros = |count: usize| format!("[{}0]", "0,".repeat(count - 1));
        let densest = zeros(MAX_VALUES - 1);
        assert!(densest.len() + 2 > 4 << 20 && outline::lengths(densest.as_bytes(), 1).is_ok());
        assert!(matches!(parse(zeros(MAX_VALUES).as_bytes(), 1), Err(JsonError::TooManyValues)));
    }

    #[test]
    fn half_an_emoji_is_replaced() {
        let value = parse(br#"["cut \ud83d", "\ud83d\ude00", "\\ud83d"]"#, 2).unwrap();
        assert_eq!(value, serde_json::json!(["cut \u{fffd}", "😀", "\\ud83d"]));
    }
}
