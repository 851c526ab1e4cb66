//! Whether a schema would accept a call of which only a part was recorded.

use std::mem::discriminant;

use portico_privacy::{
    Subschemas,
    placeholder::{UNDECLARED, hidden_type},
};
use portico_protocol::{
    Schema, Violation,
    json::{pointer_to, split_pointer},
};
use portico_releases::Adapter;
use serde_json::{Value, json};

use super::Verdict;

/// Starts a stand-in for a hidden value, which is followed through the adapter by its number.
const TRACER: &str = "\u{0}hidden ";

/// How many combinations of hidden choices are tried for one call.
const MOST_TRIALS: usize = 256;

/// Keywords that refuse no value, or that are checked in another way.
const NO_CONSTRAINT: [&str; 17] = [
    "$comment",
    "$defs",
    "$ref",
    "$schema",
    "allOf",
    "anyOf",
    "default",
    "definitions",
    "deprecated",
    "description",
    "example",
    "examples",
    "format",
    "readOnly",
    "title",
    "type",
    "writeOnly",
];
/// Keywords by which a value may be judged together with its neighbours.
const ACROSS_VALUES: [&str; 8] =
    ["const", "contains", "dependencies", "dependentSchemas", "enum", "if", "not", "uniqueItems"];
const FOR_UNDECLARED_KEYS: [&str; 5] = [
    "additionalProperties",
    "maxProperties",
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
];

pub(super) struct Judge<'a> {
    /// The schema that the call is known to have passed.
    pub(super) passed: Option<&'a Value>,
    pub(super) schema: &'a Schema,
    pub(super) adapter: Option<&'a Adapter>,
}

/// A value that was not recorded, or some keys of an object.
struct Hidden<'a> {
    kind: &'static str,
    /// What it is known to meet.
    met: Option<Vec<(&'a str, &'a Value)>>,
    declared: Vec<&'a str>,
    /// Where it is in the recorded arguments.
    path: String,
    /// All that it can have been, if it is a boolean or one of an `enum`.
    choices: Option<Vec<Value>>,
}

/// Where in the adapted arguments something is hidden.
struct Gap<'a> {
    hidden: &'a Hidden<'a>,
    path: String,
    is_keys: bool,
    /// The schema cannot object to whatever it was.
    is_harmless: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn verdict(&self, recorded: &Value) -> Verdict {
        self.verdict_within(recorded, MOST_TRIALS)
    }

    fn verdict_within(&self, recorded: &Value, trials: usize) -> Verdict {
        let (mut arguments, mut hidden, mut gaps) = (recorded.clone(), Vec::new(), Vec::new());
        self.trace(&mut arguments, &Subschemas::root(self.passed), "", &mut hidden);
        if let Some(Err(error)) = self.adapter.map(|one| one.adapt_arguments(&mut arguments)) {
            return Verdict::Refused(error.to_string());
        }
        fill(
            &mut arguments,
            &Subschemas::root(Some(self.schema.json())),
            "",
            false,
            &hidden,
            &mut gaps,
        );

        let violations = self.violations(arguments);
        // An adapter may map a choice to any other value, so not even its type is certain.
        let is_mapped = self.adapter.is_some_and(|adapter| !adapter.map_values.is_empty());
        let is_open = |gap: &&Gap<'_>| {
            !gap.is_harmless || is_mapped || violations.iter().any(|one| one.path == gap.path)
        };
        let mut open = gaps.iter().filter(is_open);
        if let Some(verdict) = open.find_map(|gap| self.try_choices(recorded, gap, trials)) {
            return verdict;
        }
        if let Some(certain) =
            violations.iter().find(|one| !gaps.iter().any(|gap| gap.explains(one)))
        {
            return Verdict::Refused(certain.to_string());
        }
        // A stand-in may break a constraint that the real value is known to have met.
        let is_stand_ins =
            |one: &&Violation| gaps.iter().any(|gap| !gap.is_keys && gap.path == one.path);
        let doubtful = violations.iter().find(|one| !is_stand_ins(one));
        let culprit = gaps
            .iter()
            .find(|gap| !gap.is_harmless || doubtful.is_some_and(|one| gap.explains(one)));
        culprit.map_or(Verdict::Accepted, |gap| Verdict::Unknown(gap.describe()))
    }

    /// The verdict that holds whichever choice is hidden in the gap; `None` if they cannot be tried.
    fn try_choices(&self, recorded: &Value, gap: &Gap<'_>, trials: usize) -> Option<Verdict> {
        let choices = gap.hidden.choices.as_ref().filter(|choices| choices.len() <= trials)?;
        let mut verdicts = Vec::new();
        for choice in choices {
            let mut arguments = recorded.clone();
            *arguments.pointer_mut(&gap.hidden.path)? = choice.clone();
            verdicts.push(self.verdict_within(&arguments, trials / choices.len().max(2)));
        }
        let first = verdicts.pop()?;
        let agree = verdicts.iter().all(|verdict| discriminant(verdict) == discriminant(&first));
        Some(if agree { first } else { Verdict::Unknown(gap.describe()) })
    }

    /// As the proxy does, this drops a `null` that the schema refuses.
    fn violations(&self, mut arguments: Value) -> Vec<Violation> {
        for violation in self.schema.violations(&arguments) {
            if let Some((parent, key)) = split_pointer(&violation.path)
                && arguments.pointer(&violation.path).is_some_and(Value::is_null)
                && let Some(Value::Object(fields)) = arguments.pointer_mut(parent)
            {
                fields.shift_remove(&key);
            }
        }
        self.schema.violations(&arguments)
    }

    /// Puts a tracer in place of each placeholder.
    fn trace(
        &self,
        value: &mut Value,
        place: &Subschemas<'a>,
        path: &str,
        hidden: &mut Vec<Hidden<'a>>,
    ) {
        let tracer = |kind, hidden: &mut Vec<_>| {
            let met = self.passed.map(|_| constraints(place, kind));
            let (path, choices) = (path.into(), place.choices(kind));
            hidden.push(Hidden { kind, met, declared: declared(place), path, choices });
            Value::from(format!("{TRACER}{}", hidden.len() - 1))
        };
        match value {
            Value::String(text) => {
                if let Some(kind) = hidden_type(text) {
                    *value = tracer(kind, hidden);
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.trace(item, &place.items(), &format!("{path}/{index}"), hidden);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    if name == UNDECLARED {
                        *field = tracer(UNDECLARED, hidden);
                    } else {
                        self.trace(field, &below(place, name), &pointer_to(path, name), hidden);
                    }
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

/// Puts a stand-in of the right type in place of each tracer, and notes the gap.
fn fill<'a>(
    value: &mut Value,
    place: &Subschemas<'_>,
    path: &str,
    is_entangled: bool,
    hidden: &'a [Hidden<'a>],
    gaps: &mut Vec<Gap<'a>>,
) {
    let traced =
        |value: &Value| hidden.get(value.as_str()?.strip_prefix(TRACER)?.parse::<usize>().ok()?);
    let mut note = |hidden: &'a Hidden<'a>| {
        let is_harmless = !is_entangled && hidden.meets(place);
        gaps.push(Gap {
            hidden,
            path: path.into(),
            is_keys: hidden.kind == UNDECLARED,
            is_harmless,
        });
    };
    if let Some(hidden) = traced(value) {
        note(hidden);
        *value = hidden.stand_in();
        return;
    }
    let is_entangled =
        is_entangled || place.keywords().any(|(name, _)| ACROSS_VALUES.contains(&name));
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                fill(item, &place.items(), &format!("{path}/{index}"), is_entangled, hidden, gaps);
            }
        }
        Value::Object(fields) => {
            if let Some(keys) = fields.shift_remove(UNDECLARED).as_ref().and_then(traced) {
                note(keys);
            }
            for (name, field) in fields {
                fill(
                    field,
                    &below(place, name),
                    &pointer_to(path, name),
                    is_entangled,
                    hidden,
                    gaps,
                );
            }
        }
        _ => {}
    }
}

impl Hidden<'_> {
    fn meets(&self, place: &Subschemas<'_>) -> bool {
        let asked = constraints(place, self.kind);
        // Equal text below a container could still refer to definitions that have changed.
        let is_container = matches!(self.kind, "array" | "object");
        let was_met = !is_container
            && self.met.as_ref().is_some_and(|met| asked.iter().all(|one| met.contains(one)));
        // A key that nobody declared then may be one that is declared now.
        let has_new_keys = || declared(place).iter().any(|key| !self.declared.contains(key));
        (asked.is_empty() || was_met) && !(self.kind == UNDECLARED && has_new_keys())
    }

    fn stand_in(&self) -> Value {
        if let Some(choice) = self.choices.iter().flatten().next() {
            return choice.clone();
        }
        match self.kind {
            "integer" => json!(1),
            "number" => json!(1.5),
            "array" => json!([]),
            "object" => json!({}),
            _ => json!("x"),
        }
    }
}

impl Gap<'_> {
    /// Whether the real value might not have caused this violation.
    fn explains(&self, violation: &Violation) -> bool {
        let is_within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'))
        };
        if self.is_keys {
            let parent = violation.path.rsplit_once('/').map(|(parent, _)| parent);
            return !self.is_harmless
                && violation.keyword == "required"
                && parent == Some(&self.path);
        }
        let counts_only = violation.keyword.ends_with("Items")
            && violation.keyword != "uniqueItems"
            || violation.keyword.ends_with("Properties");
        if self.path == violation.path {
            let is_unwanted = counts_only && violation.problem.starts_with("is not allowed");
            violation.keyword != "type" && !is_unwanted
        } else {
            is_within(&violation.path, &self.path)
                || is_within(&self.path, &violation.path)
                    && violation.keyword != "type"
                    && !counts_only
        }
    }

    fn describe(&self) -> String {
        let at =
            Violation { path: self.path.clone(), keyword: String::new(), problem: String::new() };
        match at.field() {
            _ if self.is_keys => {
                r#"undeclared keys were not recorded; arguments = "masked" would tell"#.into()
            }
            field if field.is_empty() => "the arguments were not recorded".into(),
            field if self.hidden.choices.is_some() => format!(
                r#"the value of `{field}` was not recorded; arguments = "choices" would tell"#
            ),
            field => format!("the value of `{field}` was not recorded; keep_fields would tell"),
        }
    }
}

fn below<'a>(place: &Subschemas<'a>, name: &str) -> Subschemas<'a> {
    place.property(name).unwrap_or_else(|| place.unknown())
}

fn declared<'a>(place: &Subschemas<'a>) -> Vec<&'a str> {
    let properties = place.keywords().filter(|(name, _)| *name == "properties");
    properties
        .filter_map(|(_, all)| all.as_object())
        .flat_map(|all| all.keys())
        .map(String::as_str)
        .collect()
}

fn constraints<'a>(place: &Subschemas<'a>, kind: &str) -> Vec<(&'a str, &'a Value)> {
    let applies = |name: &str| match kind {
        UNDECLARED => FOR_UNDECLARED_KEYS.contains(&name),
        _ => !NO_CONSTRAINT.contains(&name) && !name.starts_with("x-"),
    };
    place.keywords().filter(|(name, _)| applies(name)).collect()
}
