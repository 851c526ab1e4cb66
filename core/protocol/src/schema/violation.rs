//! Validation errors in words that a model can act on.

use std::fmt;

use jsonschema::{
    ValidationError,
    error::{TypeKind, ValidationErrorKind as Kind},
};
use serde_json::Value;

use super::{MAX_VIOLATIONS, effort::MAX_COSTLY_NUMBERS};
use crate::json::pointer_to;

/// One way in which a value breaks a schema. It never quotes the value, so it is safe to store.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// A JSON pointer to the field at fault, also when the fault is that it is missing.
    pub path: String,
    /// The schema keyword that failed, such as `required` or `enum`.
    pub keyword: String,
    /// The end of a sentence that starts with the field: "must be one of …".
    pub problem: String,
}

impl Violation {
    /// The path as a person writes it: `guests[0].name`. Empty for the value as a whole.
    pub fn field(&self) -> String {
        let mut field = String::new();
        for step in crate::json::pointer_steps(&self.path) {
            if step.parse::<usize>().is_ok() {
                field += &format!("[{step}]");
            } else {
                field += if field.is_empty() { "" } else { "." };
                field += &step;
            }
        }
        field
    }

    pub(super) fn unexplained() -> Self {
        let problem =
            "does not fit the schema, and is too large or too deeply nested to say where".into();
        Self { path: String::new(), keyword: "schema".into(), problem }
    }

    pub(super) fn too_many_costly_numbers() -> Self {
        let problem = format!("has more than {MAX_COSTLY_NUMBERS} numbers of 400 digits or more");
        Self { problem, ..Self::unexplained() }
    }

    pub(super) fn from_error(error: &ValidationError<'_>, root: &Value) -> Vec<Self> {
        let path = error.instance_path().as_str();
        let at = |path: String, problem: String| Self {
            path,
            keyword: error.kind().keyword().into(),
            problem,
        };
        match error.kind() {
            Kind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let expected =
                    declared(error, root).and_then(|properties| expectation(properties.get(name)?));
                let problem = expected
                    .map_or("is required".into(), |expected| format!("is required ({expected})"));
                vec![at(pointer_to(path, name), problem)]
            }
            Kind::AdditionalProperties { unexpected }
            | Kind::UnevaluatedProperties { unexpected } => {
                let known = declared(error, root)
                    .map(|properties| list(properties.keys()))
                    .unwrap_or_default();
                let problem = if known.is_empty() {
                    "is not allowed".into()
                } else {
                    format!("is not allowed (allowed: {known})")
                };
                let named = unexpected.iter().take(MAX_VIOLATIONS);
                named.map(|name| at(pointer_to(path, name), problem.clone())).collect()
            }
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
                match closest_branch(context, path) {
                    Some(branch) => {
                        branch.iter().flat_map(|inner| Self::from_error(inner, root)).collect()
                    }
                    None => vec![at(path.into(), alternatives(context, path))],
                }
            }
            _ => vec![at(path.into(), problem(error))],
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field().as_str() {
            "" => write!(f, "the value {}", self.problem),
            field => write!(f, "`{field}` {}", self.problem),
        }
    }
}

fn problem(error: &ValidationError<'_>) -> String {
    match error.kind() {
        Kind::Type { kind: TypeKind::Single(expected) } => format!("must be of type {expected}"),
        Kind::Type { kind: TypeKind::Multiple(expected) } => {
            format!("must be of type {}", list(expected.iter()).replace(", ", " or "))
        }
        Kind::Enum { options } => {
            format!("must be one of {}", list(options.as_array().into_iter().flatten()))
        }
        Kind::Constant { expected_value } => format!("must be {expected_value}"),
        Kind::Minimum { limit } => format!("must be at least {limit}"),
        Kind::Maximum { limit } => format!("must be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("must be greater than {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("must be less than {limit}"),
        Kind::MinLength { limit } => format!("must have a length of at least {limit}"),
        Kind::MaxLength { limit } => format!("must have a length of at most {limit}"),
        Kind::MinItems { limit } => format!("must have at least {limit} item(s)"),
        Kind::MaxItems { limit } => format!("must have at most {limit} item(s)"),
        Kind::Pattern { pattern } => format!("must match the pattern {pattern}"),
        Kind::BacktrackLimitExceeded { .. } => "takes too long to match against its pattern".into(),
        Kind::Custom { message, .. } => message.clone(),
        Kind::FalseSchema => "is not allowed".into(),
        Kind::PropertyNames { .. } => "has a key that is not allowed".into(),
        _ => format!("is invalid: {}", error.masked_with("it")),
    }
}

/// The `properties` beside the keyword that failed.
fn declared<'a>(error: &ValidationError<'_>, root: &'a Value) -> Option<&'a crate::Object> {
    let (parent, _) = error.schema_path().as_str().rsplit_once('/')?;
    root.pointer(parent)?.get("properties")?.as_object()
}

/// What a missing property should be, in a few words.
fn expectation(schema: &Value) -> Option<String> {
    match (schema["enum"].as_array(), schema["type"].as_str(), schema["format"].as_str()) {
        (Some(options), ..) => Some(format!("one of {}", list(options))),
        (None, Some(kind), Some(format)) => Some(format!("{kind}, format {format}")),
        (None, kind, _) => kind.map(String::from),
    }
}

/// The only branch of a union whose type fits, as in "a string from this list, or null".
fn closest_branch<'a>(
    branches: &'a [Vec<ValidationError<'static>>],
    path: &str,
) -> Option<&'a [ValidationError<'static>]> {
    let wrong_type = |error: &ValidationError<'_>| {
        matches!(error.kind(), Kind::Type { .. }) && error.instance_path().as_str() == path
    };
    let mut fitting =
        branches.iter().filter(|branch| !branch.is_empty() && !branch.iter().any(wrong_type));
    fitting.next().filter(|_| fitting.next().is_none()).map(Vec::as_slice)
}

fn alternatives(branches: &[Vec<ValidationError<'static>>], path: &str) -> String {
    let is_simple = |error: &&ValidationError<'_>| {
        matches!(error.kind(), Kind::Type { .. } | Kind::Enum { .. } | Kind::Constant { .. })
            && error.instance_path().as_str() == path
    };
    let simple: Option<Vec<_>> =
        branches.iter().map(|branch| branch.iter().find(is_simple).map(problem)).collect();
    match simple {
        Some(problems) if !problems.is_empty() => {
            problems.join(" or ").replace(" or must be ", " or ")
        }
        _ => format!("fits none of its {} allowed forms", branches.len()),
    }
}

fn list(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    const SHOWN: usize = 50;
    let mut items = items.into_iter();
    let shown =
        items.by_ref().take(SHOWN).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
