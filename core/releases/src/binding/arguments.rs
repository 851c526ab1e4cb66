//! A call's arguments: checked against the definition that the caller knows, and carried to the
//! one that the team's server has.

use portico_protocol::{Repair, RepairKind, Schema, Violation};
use serde_json::Value;

use super::{Binding, Shapes};
use crate::AdaptError;

/// How deep JSON that came as text may lead, counted from the arguments.
const REPAIRED_DEPTH: usize = 32;

/// Arguments that are fit to be sent.
#[derive(Debug)]
pub struct Carried<'a> {
    /// The one that the call was written for.
    pub binding: &'a Binding,
    pub arguments: Value,
    pub repairs: Vec<Repair>,
}

/// Why arguments are not sent.
#[derive(Debug)]
pub enum Misfit {
    Invalid(Vec<Violation>),
    Ambiguous(AdaptError),
    /// They fit what is published, and no longer fit the server.
    Outdated(Vec<String>),
}

impl From<AdaptError> for Misfit {
    fn from(error: AdaptError) -> Self {
        Self::Ambiguous(error)
    }
}

impl Shapes {
    /// What is left in `sent` is how the listed definition reads it.
    pub fn arguments(&self, sent: &mut Value) -> Result<Carried<'_>, Misfit> {
        if let Some(alias) = &self.alias {
            alias.adapt_arguments(sent)?;
        }
        // What the listed schema refuses, an earlier one may give a meaning.
        let untouched = (!self.earlier.is_empty()).then(|| sent.clone());
        let as_listed = self.listed.input_schema.repair(sent, REPAIRED_DEPTH);
        let mut carried =
            match untouched.and_then(|it| self.written_for(&it, as_listed.as_deref().ok())) {
                Some(earlier) => earlier,
                None => {
                    let repairs = as_listed.map_err(Misfit::Invalid)?;
                    Carried { binding: &self.listed, arguments: sent.clone(), repairs }
                }
            };
        let Carried { binding, arguments, .. } = &mut carried;
        binding.adapters.iter().try_for_each(|adapter| adapter.adapt_arguments(arguments))?;
        binding.check_against_server(arguments)?;
        Ok(carried)
    }

    /// The earlier definition that a call was written for, and the arguments as that reads them.
    /// `as_listed` is what it takes to make them fit the listed one, if they can.
    fn written_for(&self, sent: &Value, as_listed: Option<&[Repair]>) -> Option<Carried<'_>> {
        let is_literal = |all: &[Repair]| all.iter().all(|it| it.kind == RepairKind::DroppedNull);
        let listed = &self.listed.input_schema;
        // A renamed optional argument fits both definitions, but only the old one declares it.
        let declares_more = |earlier: &Binding, arguments: &Value| {
            declared_only_by(&earlier.input_schema, listed, arguments).next().is_some()
                || (declared_only_by(listed, &earlier.input_schema, sent).next().is_none()
                    && renames_any(earlier, arguments))
        };
        self.earlier.iter().find_map(|earlier| {
            let mut arguments = sent.clone();
            let repairs = earlier.input_schema.repair(&mut arguments, REPAIRED_DEPTH).ok()?;
            let fits_better = as_listed.is_none_or(|it| !is_literal(it) && is_literal(&repairs));
            let is_meant = fits_better || declares_more(earlier, &arguments);
            is_meant.then_some(Carried { binding: earlier, arguments, repairs })
        })
    }
}

impl Binding {
    /// An argument that the server no longer declares does not fit even an open object: the server
    /// would ignore it, and do something other than what was asked.
    fn check_against_server(&self, arguments: &Value) -> Result<(), Misfit> {
        if self.server_input.is_none() && self.adapters.is_empty() {
            return Ok(());
        }
        let server = self.server_input_schema();
        let mut problems: Vec<_> =
            server.violations(arguments).iter().map(ToString::to_string).collect();
        if problems.is_empty() {
            let dropped = declared_only_by(&self.input_schema, server, arguments);
            problems.extend(dropped.map(|key| format!("`{key}` is no longer supported")));
        }
        if problems.is_empty() { Ok(()) } else { Err(Misfit::Outdated(problems)) }
    }
}

/// Whether the shape's own adapter would take something away from these arguments, at any depth.
fn renames_any(earlier: &Binding, arguments: &Value) -> bool {
    let mut adapted = arguments.clone();
    earlier.adapters.first().is_some_and(|adapter| adapter.adapt_arguments(&mut adapted).is_ok())
        && !keeps_keys(arguments, &adapted)
}

fn keeps_keys(before: &Value, after: &Value) -> bool {
    match before {
        Value::Object(fields) => fields
            .iter()
            .all(|(key, inner)| after.get(key).is_some_and(|kept| keeps_keys(inner, kept))),
        Value::Array(items) => {
            items.iter().enumerate().all(|(index, inner)| keeps_keys(inner, &after[index]))
        }
        _ => true,
    }
}

/// The top-level arguments that `one` declares and `other` does not.
fn declared_only_by<'a>(
    one: &'a Schema,
    other: &'a Schema,
    arguments: &'a Value,
) -> impl Iterator<Item = &'a String> {
    let declares = |schema: &Schema, key: &str| schema.json()["properties"].get(key).is_some();
    let keys = arguments.as_object().into_iter().flat_map(|fields| fields.keys());
    // A schema that declares its arguments behind a `$ref` or a union cannot be judged this way.
    let is_plain = ["$ref", "allOf", "anyOf", "oneOf"]
        .iter()
        .all(|keyword| other.json().get(keyword).is_none());
    keys.filter(move |key| is_plain && declares(one, key) && !declares(other, key))
}
