//! A tool's result, back in the shape that its caller knows.

use std::mem;

use portico_protocol::{Part, Payload, result::is_error};

use super::{Binding, Shapes, repeats::repeats};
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
    pub fn result(&self, binding: &Binding, result: &mut Payload) -> Fit {
        let adapters = binding.adapters[binding.arguments_only..].iter().rev();
        let is_adapted = adapters.clone().chain(&self.alias).any(Adapter::changes_results);
        let projection = binding.projection.as_ref();
        let passes = |data| projection.is_none_or(|projection| projection.passes_unbuilt(data));
        if !is_adapted && result.unbuilt(Part::Data).is_some_and(passes) {
            return Fit::default();
        }
        result.build(Part::Data);
        let result = result.fields_mut();
        // An error may carry a result, or data in a shape of its own, which stays as it is.
        let declared = projection.zip(result.get("structuredContent"));
        if is_error(result) && !declared.is_some_and(|(it, data)| it.server().accepts(data)) {
            return Fit::default();
        }
        let Some(structured) = result.get_mut("structuredContent") else {
            return Fit { is_broken: projection.is_some(), is_projected: false };
        };
        if !is_adapted && projection.is_none_or(|projection| projection.passes(structured)) {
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
