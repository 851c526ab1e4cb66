//! What a model meant by a value that the schema refuses, where it can have meant only one thing.

use std::collections::{BTreeMap, HashMap, HashSet};

use jsonschema::{
    JsonType, ValidationError,
    error::{TypeKind, ValidationErrorKind as Kind},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Schema, Violation};
use crate::json::{self, pointer_to};

/// A value inside JSON text shows only once that is read, and can need a repair of its own.
const ROUNDS: usize = 4;

/// One change to a call's arguments. It never holds the value.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Repair {
    /// A JSON pointer into the arguments.
    pub path: String,
    pub kind: RepairKind,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RepairKind {
    /// `null` stood for "not given".
    DroppedNull,
    /// `""` stood for "not given".
    DroppedEmpty,
    /// A number, boolean, object or array came as its JSON text.
    ParsedText,
}

impl RepairKind {
    /// The end of a sentence that starts with the field.
    pub fn describe(self) -> &'static str {
        match self {
            Self::DroppedNull => "was null, and was left out",
            Self::DroppedEmpty => "was empty, and was left out",
            Self::ParsedText => "came as JSON text, and was sent as its value",
        }
    }
}

/// By path, what should be there instead; `None` for nothing.
type Reading = BTreeMap<String, Option<Value>>;

impl Schema {
    /// Makes `value` fit, and says how; a value that fits already is never changed. If that cannot
    /// be done it stays as it is, and the error names the problems that no repair solves.
    pub fn repair(
        &self,
        value: &mut Value,
        max_depth: usize,
    ) -> Result<Vec<Repair>, Vec<Violation>> {
        if self.accepts(value) {
            return Ok(Vec::new());
        }
        let (mut copy, mut repairs) = (None, Vec::new());
        for _ in 0..ROUNDS {
            let current = copy.as_ref().unwrap_or(&*value);
            let errors = self.errors(current).into_iter().flatten();
            let reading: Reading = errors.filter_map(|it| read(&it, max_depth)).flatten().collect();
            if reading.is_empty() {
                break;
            }
            apply(reading, copy.get_or_insert_with(|| value.clone()), &mut repairs);
        }
        let Some(copy) = copy else { return Err(self.violations(value)) };
        if !self.accepts(&copy) {
            return Err(self.violations(&copy));
        }
        *value = copy;
        Ok(repairs)
    }
}

/// The one reading that does away with `error`, if there is exactly one.
fn read(error: &ValidationError<'_>, max_depth: usize) -> Option<Reading> {
    let (path, value) = (error.instance_path().as_str(), &**error.instance());
    if means_not_given(value) {
        return Some(Reading::from([(path.to_owned(), None)]));
    }
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let of_branch = |errors: &Vec<ValidationError<'_>>| {
                let readings: Option<Vec<_>> =
                    errors.iter().map(|it| read(it, max_depth)).collect();
                Some(readings?.into_iter().flatten().collect::<Reading>())
            };
            let mut readings = context.iter().filter_map(of_branch);
            readings.next().filter(|first| readings.all(|other| other == *first))
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let unset = |key: &String| value[key].is_null().then(|| (pointer_to(path, key), None));
            unexpected.iter().map(unset).collect()
        }
        kind => {
            let depth = max_depth.saturating_sub(path.matches('/').count());
            let meant = parsed(value.as_str()?, depth).filter(|meant| satisfies(meant, kind))?;
            Some(Reading::from([(path.to_owned(), Some(meant))]))
        }
    }
}

fn means_not_given(value: &Value) -> bool {
    value.is_null() || value == ""
}

fn parsed(text: &str, max_depth: usize) -> Option<Value> {
    // "1.500" is fifteen hundred in half of the world, and "12e3" more often an id than a number.
    let is_in_doubt = |number: &str| {
        let may_be_thousands =
            number.trim_start_matches('-').split_once('.').is_some_and(|(whole, fraction)| {
                whole.len() <= 3 && whole != "0" && fraction.len() == 3
            });
        may_be_thousands || number.contains(['e', 'E'])
    };
    match json::parse(text.as_bytes(), max_depth).ok()? {
        Value::String(_) => None,
        Value::Number(number) if is_in_doubt(number.as_str()) => None,
        meant => Some(meant),
    }
}

fn satisfies(meant: &Value, refused_by: &Kind) -> bool {
    let has_type = |expected| match expected {
        JsonType::Integer => meant.is_number(),
        other => other == JsonType::from(meant),
    };
    match refused_by {
        Kind::Type { kind: TypeKind::Single(expected) } => has_type(*expected),
        Kind::Type { kind: TypeKind::Multiple(expected) } => expected.iter().any(has_type),
        Kind::Enum { options } => options.as_array().is_some_and(|all| all.contains(meant)),
        Kind::Constant { expected_value } => **expected_value == *meant,
        _ => false,
    }
}

/// Only a field can be left out: without an item, the others would change their places.
fn apply(reading: Reading, root: &mut Value, repairs: &mut Vec<Repair>) {
    let mut dropped: HashMap<String, HashSet<String>> = HashMap::new();
    for (path, meant) in reading {
        let Some((parent, key)) = json::split_pointer(&path) else { continue };
        let is_field = root.pointer(parent).is_some_and(Value::is_object);
        let kind = match (root.pointer_mut(&path), meant) {
            (Some(value), Some(meant)) => {
                *value = meant;
                RepairKind::ParsedText
            }
            (Some(value), None) if is_field => {
                dropped.entry(parent.to_owned()).or_default().insert(key);
                if value.is_null() { RepairKind::DroppedNull } else { RepairKind::DroppedEmpty }
            }
            _ => continue,
        };
        repairs.push(Repair { path, kind });
    }
    for (parent, keys) in dropped {
        if let Some(Value::Object(fields)) = root.pointer_mut(&parent) {
            fields.retain(|key, _| !keys.contains(key));
        }
    }
}
