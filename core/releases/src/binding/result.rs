//! A tool's result, back in the shape that its caller knows.

use std::mem;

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
        let mut public = structured.clone();
        adapters.for_each(|adapter| adapter.adapt_result(&mut public));
        let is_projected = projection.is_some_and(|projection| projection.apply(&mut public));
        let is_broken = projection.is_some_and(|it| !it.published.accepts(&public));
        // An alias has no published definition, so its result is judged as its target's.
        self.alias.iter().filter(|_| !is_broken).for_each(|it| it.adapt_result(&mut public));

        let original = mem::take(structured);
        if public != original {
            repeat(result, &original, &public);
        }
        result.insert("structuredContent".into(), public);
        Fit { is_broken, is_projected }
    }

    /// Whether results leave in the shape of the tool's `outputSchema`, and not in an alias's.
    pub fn keeps_output_schema(&self) -> bool {
        self.alias.is_none()
    }
}

/// Rewrites the text blocks that repeat `original`. The Python SDK wraps what is no object in
/// `{"result": …}` and repeats the inside, a list as one block for each item.
fn repeat(result: &mut Object, original: &Value, public: &Value) {
    let blocks = result.get_mut("content").and_then(Value::as_array_mut).into_iter().flatten();
    let texts = blocks.filter_map(|block| match block.get_mut("text") {
        Some(Value::String(text)) => Some(text),
        _ => None,
    });
    let (inside, public_inside) = (&original["result"], &public["result"]);
    let mut item = 0;
    for text in texts {
        // Servers put a sentence before it, or a code fence around it.
        let Some((start, end)) = text.find(['{', '[']).zip(text.rfind(['}', ']'])) else {
            continue;
        };
        let Some(written) = text.get(start..=end) else { continue };
        let Ok(repeated) = json::parse(written.as_bytes(), json::MAX_DEPTH) else { continue };
        let public = match () {
            () if repeated == *original => public,
            () if repeated == *inside => public_inside,
            () if repeated == inside[item] => {
                item += 1;
                &public_inside[item - 1]
            }
            () => continue,
        };
        let rewritten = json::to_text_like(written, public);
        text.replace_range(start..=end, &rewritten);
    }
}
