//! What a value would cost the validator, found out before it is asked.

use serde_json::Value;

use super::{
    bounds::in_place,
    links::{Links, with_links},
};
use crate::json::{Decimal, Node};

const MAX_EXPLANATION_STEPS: usize = 50_000;
const MAX_COPIED_BYTES: usize = 16 << 20;
/// Above any that a 64-bit float has. The validator writes such a number out, up to 10,000 digits,
/// at a cost that grows with their square, although `1e9999` takes six bytes.
const COSTLY_WIDTHS: std::ops::RangeInclusive<u128> = 400..=10_000;
pub(super) const MAX_COSTLY_NUMBERS: usize = 16;

pub(super) fn can_decide(value: &Value) -> bool {
    costly_numbers(value) <= MAX_COSTLY_NUMBERS
}

pub(super) fn can_decide_unbuilt(value: Node<'_>) -> bool {
    let numbers = value.descendants().filter_map(Node::as_digits);
    numbers.filter(|number| is_costly(number)).count() <= MAX_COSTLY_NUMBERS
}

fn is_costly(number: &str) -> bool {
    (number.len() > 99 || number.bytes().any(|byte| matches!(byte, b'e' | b'E')))
        && COSTLY_WIDTHS.contains(&Decimal::of(number).width())
}

fn costly_numbers(value: &Value) -> usize {
    match value {
        Value::Number(number) => is_costly(number.as_str()).into(),
        Value::Array(items) => items.iter().map(costly_numbers).sum(),
        Value::Object(fields) => fields.values().map(costly_numbers).sum(),
        _ => 0,
    }
}

/// Whether listing every error of `value` takes bounded time and memory.
///
/// Deciding is cheap, since the validator remembers its verdicts. Explaining is not: it tries each
/// branch of a recursive union again at every level of the value, and each error inside a union
/// holds a copy of what it is about.
pub(super) fn can_explain(root: &Value, value: &Value) -> bool {
    with_links(root, |links| is_short_walk(root, value, links))
}

/// One subschema, applied to one part of the value.
#[derive(Clone, Copy)]
struct Step<'a> {
    schema: &'a Value,
    value: &'a Value,
    path_bytes: usize,
    is_in_union: bool,
}

fn is_short_walk<'a>(root: &'a Value, value: &'a Value, links: &Links<'a>) -> bool {
    let mut pending = vec![Step { schema: root, value, path_bytes: 0, is_in_union: false }];
    let mut copied = 0;
    for _ in 0..MAX_EXPLANATION_STEPS {
        let Some(step) = pending.pop() else { return true };
        let errors = 1 + step.schema["required"].as_array().map_or(0, Vec::len);
        copied += errors * (step.path_bytes + if step.is_in_union { size(step.value) } else { 0 });
        pending.extend(step.next(links).take(MAX_EXPLANATION_STEPS + 1));
        if pending.len() > MAX_EXPLANATION_STEPS || copied > MAX_COPIED_BYTES {
            break;
        }
    }
    false
}

impl<'a> Step<'a> {
    fn next(self, links: &Links<'a>) -> impl Iterator<Item = Self> {
        let Self { schema, value, path_bytes, .. } = self;
        let is_in_union =
            self.is_in_union || ["anyOf", "oneOf"].iter().any(|it| schema[it].is_array());
        let to = move |schema, value, key_bytes: usize| Self {
            schema,
            value,
            path_bytes: path_bytes + key_bytes,
            is_in_union,
        };
        let fields = value.as_object().into_iter().flatten().flat_map(move |(key, field)| {
            let declared =
                schema["properties"].get(key).or_else(|| schema.get("additionalProperties"));
            let by_pattern =
                schema["patternProperties"].as_object().into_iter().flat_map(|map| map.values());
            let others = ["propertyNames", "unevaluatedProperties"].map(|it| schema.get(it));
            let all = declared.into_iter().chain(by_pattern).chain(others.into_iter().flatten());
            all.map(move |inner| to(inner, field, key.len()))
        });
        let rest =
            ["additionalItems", "items", "unevaluatedItems"].iter().find_map(|it| schema.get(it));
        let items =
            value.as_array().into_iter().flatten().enumerate().map_while(move |(at, item)| {
                let by_position = schema["prefixItems"].get(at).or_else(|| schema["items"].get(at));
                Some(to(by_position.or(rest)?, item, 0))
            });
        let same = in_place(schema).chain(links.targets(schema));
        same.map(move |inner| to(inner, value, 0)).chain(fields).chain(items)
    }
}

/// About how many bytes a copy takes.
fn size(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Null | Value::Bool(_) => 0,
            Value::Number(number) => number.as_str().len(),
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(size).sum(),
            Value::Object(fields) => fields.iter().map(|(key, it)| key.len() + size(it)).sum(),
        }
}
