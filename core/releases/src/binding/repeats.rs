//! JSON in a text block that repeats a structured result, or a part of it.

use std::ops::RangeInclusive;

use portico_protocol::{Object, json};
use serde_json::Value;

/// How many of a result's objects and lists each text is held against.
const MOST_PARTS: usize = 16;

pub(super) struct Repeat {
    block: usize,
    range: RangeInclusive<usize>,
    /// A JSON pointer into the result.
    part: String,
    value: Value,
}

/// A result is an object, so servers wrap a list in one and repeat only the list. The Python SDK
/// gives each item a block of its own.
pub(super) fn repeats(result: &Object, original: &Value) -> Vec<Repeat> {
    let fields = original.as_object().into_iter().flatten();
    let fields = fields.filter(|(_, field)| field.is_object() || field.is_array());
    let fields = fields.take(MOST_PARTS).map(|(key, field)| (json::pointer_to("", key), field));
    // Each with the index of its next item.
    let mut parts: Vec<(String, &Value, usize)> = vec![(String::new(), original, 0)];
    parts.extend(fields.map(|(pointer, field)| (pointer, field, 0)));

    let blocks = result.get("content").and_then(Value::as_array).into_iter().flatten();
    let repeat = |(block, content): (usize, &Value)| {
        let text = content["text"].as_str()?;
        json_ranges(text).into_iter().find_map(|range| {
            let value = json::parse(text.get(range.clone())?.as_bytes(), json::MAX_DEPTH).ok()?;
            let part = part_with(&value, &mut parts)?;
            Some(Repeat { block, range, part, value })
        })
    };
    blocks.enumerate().filter_map(repeat).collect()
}

/// Servers put a sentence before the JSON, or a code fence around it.
fn json_ranges(text: &str) -> Vec<RangeInclusive<usize>> {
    let between = |(open, close): (char, char)| Some(text.find(open)?..=text.rfind(close)?);
    let mut ranges: Vec<_> = [('{', '}'), ('[', ']')].into_iter().filter_map(between).collect();
    ranges.sort_by_key(|range| *range.start());
    ranges
}

fn part_with(value: &Value, parts: &mut [(String, &Value, usize)]) -> Option<String> {
    if let Some((pointer, ..)) = parts.iter().find(|(_, part, _)| is_same(value, part)) {
        return Some(pointer.clone());
    }
    for (pointer, part, next) in parts {
        if part.get(*next).is_some_and(|item| is_same(value, item)) {
            *next += 1;
            return Some(format!("{pointer}/{}", *next - 1));
        }
    }
    None
}

/// The text and the result often come from two serialisers, of which one writes `39` as `39.0`.
fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(key, it)| other.get(key).is_some_and(|to| is_same(it, to)))
        }
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(it, to)| is_same(it, to))
        }
        (Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
        _ => one == other,
    }
}

impl Repeat {
    /// A part that has gone as a whole leaves its text alone, which may be older than the field.
    pub(super) fn rewrite(self, result: &mut Object, public: &Value) {
        let changed = public.pointer(&self.part).filter(|public| !is_same(public, &self.value));
        if let Some(public) = changed
            && let Value::String(text) = &mut result["content"][self.block]["text"]
        {
            let rewritten = json::to_text_like(&text[self.range.clone()], public);
            text.replace_range(self.range, &rewritten);
        }
    }
}
