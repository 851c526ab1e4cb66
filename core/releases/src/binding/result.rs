//! A tool's result, back in the shape that its caller knows.

use std::{mem, ops::RangeInclusive};

use portico_protocol::{Object, json};
use serde_json::Value;

use super::{Binding, Shapes};
use crate::Adapter;

/// What became of a result's `structuredContent`.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Fit {
    /// It is missing, or does not fit the `outputSchema` even now.
    pub is_broken: bool,
    /// It has lost fields that are not published.
    pub is_projected: bool,
}

impl Shapes {
    /// Takes a result back through the adapters of `binding`, and leaves out what is not published.
    /// A text block that repeats the result goes along.
    pub fn result(&self, binding: &Binding, result: &mut Object) -> Fit {
        let Some(structured) = result.get_mut("structuredContent") else {
            return Fit { is_broken: binding.projection.is_some(), is_projected: false };
        };
        let adapters = binding.adapters[binding.arguments_only..].iter().rev();
        let projection = binding.projection.as_ref();
        if !adapters.clone().chain(&self.alias).any(Adapter::changes_results)
            && projection.is_none_or(|projection| projection.passes(structured))
        {
            return Fit::default();
        }
        // Changed in place: a copy of a large result would double what it takes of memory.
        let mut public = mem::take(structured);
        let repeats = repeats(result, &public);
        adapters.for_each(|adapter| adapter.adapt_result(&mut public));
        let is_projected = projection.is_some_and(|projection| projection.apply(&mut public));
        let is_broken = projection.is_some_and(|it| !it.published.accepts(&public));
        // An alias has no published definition, so its result is judged as its target's.
        self.alias.iter().filter(|_| !is_broken).for_each(|it| it.adapt_result(&mut public));

        repeats.into_iter().for_each(|repeat| repeat.rewrite(result, &public));
        result.insert("structuredContent".into(), public);
        Fit { is_broken, is_projected }
    }

    /// Whether results leave in the shape of the tool's `outputSchema`, and not in an alias's.
    pub fn keeps_output_schema(&self) -> bool {
        self.alias.is_none()
    }
}

/// JSON in a text block that repeats the result, or a part of it.
struct Repeat {
    block: usize,
    range: RangeInclusive<usize>,
    /// A JSON pointer into the result.
    part: String,
    value: Value,
}

/// The Python SDK wraps what is no object in `{"result": …}` and repeats the inside, a list as one
/// block for each item.
fn repeats(result: &Object, original: &Value) -> Vec<Repeat> {
    let blocks = result.get("content").and_then(Value::as_array).into_iter().flatten();
    let (inside, mut item) = (&original["result"], 0);
    let repeat = |(block, content): (usize, &Value)| {
        let text = content["text"].as_str()?;
        // Servers put a sentence before it, or a code fence around it.
        let range = text.find(['{', '['])?..=text.rfind(['}', ']'])?;
        let value = json::parse(text.get(range.clone())?.as_bytes(), json::MAX_DEPTH).ok()?;
        let part = match () {
            () if value == *original => String::new(),
            () if value == *inside => "/result".into(),
            () if value == inside[item] => {
                item += 1;
                format!("/result/{}", item - 1)
            }
            () => return None,
        };
        Some(Repeat { block, range, part, value })
    };
    blocks.enumerate().filter_map(repeat).collect()
}

impl Repeat {
    fn rewrite(self, result: &mut Object, public: &Value) {
        let public = public.pointer(&self.part).unwrap_or(&Value::Null);
        if let Value::String(text) = &mut result["content"][self.block]["text"]
            && *public != self.value
        {
            let rewritten = json::to_text_like(&text[self.range.clone()], public);
            text.replace_range(self.range, &rewritten);
        }
    }
}
