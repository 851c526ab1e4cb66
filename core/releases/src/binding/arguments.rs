//! A call's arguments: checked against the definition that the caller knows, and carried to the
//! one that the team's server has.

use std::borrow::Cow;

use portico_protocol::{Schema, Violation};
use serde_json::Value;

use super::{Binding, Shapes};
use crate::AdaptError;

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
    /// The binding that a call was written for, and the arguments to send. What is left in `sent`
    /// is how the listed definition reads them.
    pub fn arguments(&self, sent: &mut Value) -> Result<(&Binding, Value), Misfit> {
        if let Some(alias) = &self.alias {
            alias.adapt_arguments(sent)?;
        }
        // What the listed schema refuses, an earlier one may give a meaning.
        let untouched = (!self.earlier.is_empty()).then(|| sent.clone());
        let fits_listed = check(&self.listed.input_schema, sent);
        let earlier = untouched.and_then(|it| self.written_for(&it, fits_listed.is_ok()));
        let (binding, mut arguments) = match earlier {
            Some(earlier) => earlier,
            None => fits_listed.map(|()| (&self.listed, sent.clone())).map_err(Misfit::Invalid)?,
        };
        binding.adapters.iter().try_for_each(|adapter| adapter.adapt_arguments(&mut arguments))?;
        binding.check_against_server(&arguments)?;
        Ok((binding, arguments))
    }

    /// The earlier definition that a call was written for, and the arguments as that reads them.
    fn written_for(&self, sent: &Value, fits_listed: bool) -> Option<(&Binding, Value)> {
        let listed = &self.listed.input_schema;
        // A renamed optional argument fits both definitions, but only the old one declares it.
        let declares_more = |earlier: &Binding, arguments: &Value| {
            declared_only_by(&earlier.input_schema, listed, arguments).next().is_some()
                || (declared_only_by(listed, &earlier.input_schema, sent).next().is_none()
                    && renames_any(earlier, arguments))
        };
        self.earlier.iter().find_map(|earlier| {
            let mut arguments = sent.clone();
            check(&earlier.input_schema, &mut arguments).ok()?;
            (!fits_listed || declares_more(earlier, &arguments)).then_some((earlier, arguments))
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

/// Models send `null` for optional arguments that they mean to leave out, so a `null` that the
/// schema refuses is dropped. One that it allows is kept.
fn check(schema: &Schema, arguments: &mut Value) -> Result<(), Vec<Violation>> {
    /// Each round sees a limited number of violations.
    const ROUNDS: usize = 8;
    let mut violations = schema.violations(arguments);
    let mut cleaned = Cow::Borrowed(&*arguments);
    for _ in 0..ROUNDS {
        let nulls: Vec<_> = violations
            .iter()
            .filter(|violation| cleaned.pointer(&violation.path).is_some_and(Value::is_null))
            .collect();
        if nulls.into_iter().filter(|null| remove_field(cleaned.to_mut(), &null.path)).count() == 0
        {
            break;
        }
        violations = schema.violations(&cleaned);
    }
    if let Cow::Owned(cleaned) = cleaned {
        *arguments = cleaned;
    }
    if violations.is_empty() { Ok(()) } else { Err(violations) }
}

fn remove_field(root: &mut Value, pointer: &str) -> bool {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return false };
    let key = key.replace("~1", "/").replace("~0", "~");
    root.pointer_mut(parent)
        .and_then(Value::as_object_mut)
        .and_then(|fields| fields.shift_remove(&key))
        .is_some()
}
