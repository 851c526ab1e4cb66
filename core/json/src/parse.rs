//! From bytes that someone else wrote to JSON, in memory that is known beforehand.

use std::{borrow::Cow, fmt};

use serde::de::{Error as _, IgnoredAny};
use serde_json::Value;

use super::{
    Node,
    outline::{self, Token},
};

/// The deepest nesting that can be asked for.
pub const MAX_DEPTH: usize = 120;
/// The most keys and values in one text. Each takes two bytes of it at least, so 4 MiB always fit.
/// It takes 8 bytes of memory in a [`Text`], and up to about 90 in a [`Value`].
pub const MAX_VALUES: usize = 1 << 21;

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("it is not valid JSON: {0}")]
    Syntax(serde_json::Error),
    #[error("it is nested more than {limit} levels deep")]
    TooDeep { limit: usize },
    #[error("it has more than {MAX_VALUES} keys and values")]
    TooManyValues,
    #[error("it is longer than 2 GiB")]
    TooLong,
}

impl JsonError {
    pub(crate) fn syntax(problem: impl fmt::Display) -> Self {
        Self::Syntax(serde_json::Error::custom(problem))
    }
}

/// Valid JSON, of which nothing has been built.
#[derive(Clone, Debug)]
pub struct Text<'a> {
    source: Cow<'a, str>,
    tokens: Vec<Token>,
}

impl<'a> Text<'a> {
    /// Skips a byte order mark. Half a surrogate pair, which JavaScript emits when it cuts a string
    /// inside an emoji, becomes U+FFFD.
    pub fn read(bytes: &'a [u8], max_depth: usize) -> Result<Self, JsonError> {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        let source = str::from_utf8(bytes).map_err(JsonError::syntax)?;
        let tokens = outline::tokens(bytes, max_depth.min(MAX_DEPTH))?;
        // `Value`'s own reader would parse the text under one magic key again, past any limit.
        serde_json::from_str::<IgnoredAny>(source).map_err(JsonError::Syntax)?;
        Ok(Self { source: without_lone_surrogates(source), tokens })
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: usize) -> Node<'_> {
        Node { source: &self.source, tokens: &self.tokens, index }
    }

    pub fn byte_count(&self) -> usize {
        self.source.len()
    }

    pub fn into_owned(self) -> Text<'static> {
        Text { source: self.source.into_owned().into(), tokens: self.tokens }
    }
}

/// Reads a [`Text`] and builds all of it.
pub fn parse(bytes: &[u8], max_depth: usize) -> Result<Value, JsonError> {
    Text::read(bytes, max_depth).map(|text| text.root().to_value())
}

/// Every offset stays as it is.
fn without_lone_surrogates(source: &str) -> Cow<'_, str> {
    let escape_at =
        |at: usize| u16::from_str_radix(source.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut repaired, mut at) = (Cow::Borrowed(source), 0);
    while let Some(step) = memchr::memchr(b'\\', &source.as_bytes()[at..]) {
        at += step;
        at += match escape_at(at) {
            Some(0xD800..=0xDBFF) if matches!(escape_at(at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                repaired.to_mut().replace_range(at..at + 6, "\\uFFFD");
                6
            }
            _ => 2,
        };
    }
    repaired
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
        assert!(densest.len() + 2 > 4 << 20 && outline::tokens(densest.as_bytes(), 1).is_ok());
        assert!(matches!(parse(zeros(MAX_VALUES).as_bytes(), 1), Err(JsonError::TooManyValues)));
    }

    #[test]
    fn a_trailing_comma_is_named() {
        let error = parse(b"{\n  \"a\": [\",]\"],\n}", 2).unwrap_err();
        assert_eq!(error.to_string(), "it is not valid JSON: trailing comma on line 2");
    }

    #[test]
    fn half_an_emoji_is_replaced() {
        let value = parse(br#"["cut \ud83d", "\ud83d\ude00", "\\ud83d"]"#, 2).unwrap();
        assert_eq!(value, serde_json::json!(["cut \u{fffd}", "😀", "\\ud83d"]));
    }
}
