//! Validates a call's arguments, and carries them from the definition that the caller knows to the
//! one that the team's server has now.

use std::borrow::Cow;

use portico_protocol::{FailureKind, Fault, Schema, ToolName, Violation};
use portico_releases::{AdaptError, Adapter, Previous, ReleaseId};
use serde_json::Value;

use super::{Call, Stop};
use crate::{View, catalog::Route};

/// A call that is fit to be sent, and what its result has to go through.
pub(super) struct Plan<'a> {
    /// The tool as the team's server knows it.
    pub route: Route<'a>,
    pub source: &'a ToolName,
    pub live_schema: &'a Schema,
    /// The arguments to send, if they are not the caller's.
    pub adapted: Option<Value>,
    /// In the order in which they were applied.
    pub adapters: Vec<&'a Adapter>,
    /// What the caller expects back.
    pub output_schema: Option<&'a Schema>,
    pub previous_release: Option<&'a ReleaseId>,
}

/// `current` is today's route for a tool that the caller knows from an old catalog version.
pub(super) fn plan<'a>(
    call: &mut Call<'a>,
    listed: Route<'a>,
    current: Option<Route<'a>>,
) -> Result<Plan<'a>, Box<Stop>> {
    if !call.arguments.is_object() {
        return Err(Stop::malformed(Fault::InvalidParams(r#""arguments" must be an object"#)));
    }
    // A preview shows the candidate as it is, so nothing stands between it and the server.
    let is_preview = matches!(call.exchange.context.view, View::Candidate(_));
    let route = current.unwrap_or(listed);
    let history = if is_preview { &[] } else { route.controls.previous.as_slice() };
    let mut plan = Plan {
        route,
        source: &route.tool.source,
        live_schema: route.input_schema,
        adapted: None,
        adapters: Vec::new(),
        output_schema: listed.output_schema,
        previous_release: None,
    };
    if let Some(alias) = listed.alias {
        alias.adapter.adapt_arguments(&mut call.arguments).map_err(unadaptable)?;
    }

    // What the listed schema refuses, an earlier one may give a meaning.
    let as_sent = (current.is_none() && !history.is_empty()).then(|| call.arguments.clone());
    let fits_listed = check(listed.input_schema, &mut call.arguments);
    if current.is_some() {
        fits_listed.clone().map_err(|violations| invalid(call.name, violations))?;
        if let Some(alias) = route.alias.filter(|_| listed.alias.is_none()) {
            plan.apply(&alias.adapter, &call.arguments)?;
        }
    }
    let known = current.and_then(|_| listed_as(history, listed, route));
    let earlier = known.or_else(|| {
        let checked = plan.arguments(&call.arguments);
        let sent = as_sent.as_ref().unwrap_or(checked);
        let (age, arguments) = written_for(history, route.input_schema, checked, sent)?;
        plan.adapted = Some(arguments);
        Some(age)
    });
    match earlier {
        Some(age) => {
            history[..=age]
                .iter()
                .rev()
                .try_for_each(|previous| plan.apply(&previous.adapter, &call.arguments))?;
            plan.previous_release = Some(&history[age].release);
            if current.is_none() {
                plan.output_schema = history[age].output_schema.as_ref();
            }
        }
        None => fits_listed.map_err(|violations| invalid(call.name, violations))?,
    }

    if let Some(live) = route.controls.live.as_ref().filter(|_| !is_preview) {
        (plan.source, plan.live_schema) = (&live.source, &live.input_schema);
        if let Some(adapter) = &live.adapter {
            plan.apply(adapter, &call.arguments)?;
        }
    }
    if plan.adapted.is_some() || !std::ptr::eq(plan.live_schema, listed.input_schema) {
        plan.check_against_live(call, listed.input_schema)?;
    }
    // The alias's adapter ran first, so it sees the result last.
    if let Some(alias) = listed.alias {
        plan.adapters.insert(0, &alias.adapter);
    }
    Ok(plan)
}

impl<'a> Plan<'a> {
    fn arguments<'b>(&'b self, sent: &'b Value) -> &'b Value {
        self.adapted.as_ref().unwrap_or(sent)
    }

    fn apply(&mut self, adapter: &'a Adapter, sent: &Value) -> Result<(), Box<Stop>> {
        self.adapters.push(adapter);
        adapter
            .adapt_arguments(self.adapted.get_or_insert_with(|| sent.clone()))
            .map_err(unadaptable)
    }

    /// An argument that the server no longer declares does not fit even an open object: the server
    /// would ignore it, and do something other than what was asked.
    fn check_against_live(&self, call: &Call<'_>, listed: &Schema) -> Result<(), Box<Stop>> {
        let arguments = self.arguments(&call.arguments);
        let mut problems: Vec<_> =
            self.live_schema.violations(arguments).iter().map(ToString::to_string).collect();
        if problems.is_empty() {
            problems.extend(
                declared_only_by(listed, self.live_schema, arguments)
                    .map(|key| format!("`{key}` is no longer supported")),
            );
        }
        if problems.is_empty() {
            return Ok(());
        }
        let message = format!(
            "{} has changed since it was published, and this call no longer fits it: {}. Nothing was run.",
            call.name,
            problems.join("; ")
        );
        Err(Stop::tool_error(FailureKind::ToolChanged, message))
    }
}

/// The position in `history` of the definition that an old catalog version lists.
fn listed_as(history: &[Previous], listed: Route<'_>, current: Route<'_>) -> Option<usize> {
    // Where an adapter changes only results, the input schemas are all alike.
    let input_tells = listed.input_schema != current.input_schema;
    history.iter().position(|previous| {
        previous.input_schema == *listed.input_schema
            && (input_tells || previous.output_schema.as_ref() == listed.output_schema)
    })
}

/// The position in `history` of the earlier definition that a call was written for, and the
/// arguments as that reads them. `checked` is how the current definition reads those `sent`.
fn written_for(
    history: &[Previous],
    current: &Schema,
    checked: &Value,
    sent: &Value,
) -> Option<(usize, Value)> {
    if history.is_empty() {
        return None;
    }
    let fits_current = current.accepts(checked);
    // A renamed optional argument fits both definitions, but only the old one declares it.
    let declares_more = |previous: &Previous, arguments: &Value| {
        declared_only_by(&previous.input_schema, current, arguments).next().is_some()
            || (declared_only_by(current, &previous.input_schema, sent).next().is_none()
                && renames_any(previous, arguments))
    };
    history.iter().enumerate().find_map(|(age, previous)| {
        let mut arguments = sent.clone();
        check(&previous.input_schema, &mut arguments).ok()?;
        (!fits_current || declares_more(previous, &arguments)).then_some((age, arguments))
    })
}

/// Whether the adapter would take something away from these arguments, at any depth.
fn renames_any(previous: &Previous, arguments: &Value) -> bool {
    let mut adapted = arguments.clone();
    previous.adapter.adapt_arguments(&mut adapted).is_ok() && !keeps_keys(arguments, &adapted)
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

fn invalid(name: &str, violations: Vec<Violation>) -> Box<Stop> {
    Stop::violated(
        FailureKind::InvalidArguments,
        &format!("Invalid arguments for {name}"),
        violations,
        "",
    )
}

fn unadaptable(error: AdaptError) -> Box<Stop> {
    Stop::tool_error(FailureKind::InvalidArguments, format!("Invalid arguments: {error}"))
}
