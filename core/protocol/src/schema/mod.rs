//! JSON Schema validation for schemas that teams wrote: offline, and bounded in time and memory.

mod bounds;
mod effort;
mod lenient;
mod links;
mod repair;
mod unbuilt;
mod unique;
mod violation;

use std::{fmt, sync::Arc};

use jsonschema::{
    PatternOptions, ValidationError, Validator,
    error::ValidationErrorKind,
    json::{Json, SerdeJson},
};
use once_cell::sync::OnceCell;
pub use repair::{Repair, RepairKind};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};
use unbuilt::Unbuilt;
use unique::UniqueItems;
pub use violation::Violation;

use crate::json::Node;

const MAX_BACKTRACKS: usize = 100_000;
const MAX_PATTERN_BYTES: usize = 8 << 20;
const MAX_VIOLATIONS: usize = 20;

/// Why a schema cannot be used. Each `path` is a JSON pointer into the schema.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SchemaError {
    #[error("{reason}")]
    Invalid { path: String, reason: String },
    #[error("a $ref cannot be resolved inside the schema: {reason}")]
    BrokenRef { reason: String },
    #[error("a $ref leads back to itself without going into a property or an item")]
    RefCycle { path: String },
    #[error("its unions and $refs expand to more than {} alternatives", bounds::MAX_ALTERNATIVES)]
    TooComplex { path: String },
}

impl SchemaError {
    pub fn path(&self) -> &str {
        match self {
            Self::Invalid { path, .. } | Self::RefCycle { path } | Self::TooComplex { path } => {
                path
            }
            Self::BrokenRef { .. } => "",
        }
    }
}

/// A JSON Schema that compiles itself on first use. Clones share the compiled form.
///
/// `format` is an annotation in every dialect, as 2020-12 has it: a call is never refused for a
/// date or URI that the team's own server would have accepted.
#[derive(Clone)]
pub struct Schema(Arc<Lazy>);

struct Lazy {
    json: Value,
    compiled: OnceCell<Result<Compiled, SchemaError>>,
    unbuilt: OnceCell<Result<Compiled<Unbuilt>, SchemaError>>,
}

struct Compiled<F: Json = SerdeJson> {
    validator: Validator<F>,
    /// What was compiled, if that is not the schema as written.
    adjusted: Option<Value>,
}

impl Schema {
    pub fn new(json: Value) -> Self {
        Self(Arc::new(Lazy { json, compiled: OnceCell::new(), unbuilt: OnceCell::new() }))
    }

    pub fn json(&self) -> &Value {
        &self.0.json
    }

    /// Why the schema cannot be compiled, if so.
    pub fn error(&self) -> Option<&SchemaError> {
        self.compiled().err()
    }

    /// A schema that cannot be compiled accepts everything: the team's server then has the last word.
    pub fn accepts(&self, value: &Value) -> bool {
        let is_valid = |it: &Compiled| effort::can_decide(value) && it.validator.is_valid(value);
        self.compiled().map_or(true, is_valid)
    }

    /// The same verdict on a value that has not been built.
    pub fn accepts_unbuilt(&self, value: Node<'_>) -> bool {
        let compiled = self.0.unbuilt.get_or_init(|| compile(&self.0.json)).as_ref();
        compiled.map_or(true, |it| {
            effort::can_decide_unbuilt(value) && it.validator.is_valid(value.into())
        })
    }

    /// What is wrong with `value`, field by field; empty when it is accepted.
    pub fn violations(&self, value: &Value) -> Vec<Violation> {
        if self.accepts(value) {
            return Vec::new();
        }
        let violations = |error| Violation::from_error(&error, self.as_compiled());
        match self.errors(value) {
            Some(errors) => errors.flat_map(violations).take(MAX_VIOLATIONS).collect(),
            None if effort::can_decide(value) => vec![Violation::unexplained()],
            None => vec![Violation::too_many_costly_numbers()],
        }
    }

    /// `None` if listing them would cost too much.
    fn errors<'a>(&'a self, value: &'a Value) -> Option<impl Iterator<Item = ValidationError<'a>>> {
        let validator = &self.compiled().ok()?.validator;
        let is_affordable =
            effort::can_decide(value) && effort::can_explain(self.as_compiled(), value);
        is_affordable.then(|| validator.iter_errors(value))
    }

    fn as_compiled(&self) -> &Value {
        self.compiled().ok().and_then(|it| it.adjusted.as_ref()).unwrap_or(self.json())
    }

    fn compiled(&self) -> Result<&Compiled, &SchemaError> {
        self.0.compiled.get_or_init(|| compile(&self.0.json)).as_ref()
    }
}

fn compile<F: Json>(written: &Value) -> Result<Compiled<F>, SchemaError> {
    let schema =
        lenient::adjusted(written, &|pattern| build::<F>(&json!({"pattern": pattern})).is_ok());
    bounds::check(&schema)?;
    Ok(Compiled { validator: build(&schema)?, adjusted: Some(schema).filter(|it| it != written) })
}

fn build<F: Json>(schema: &Value) -> Result<Validator<F>, SchemaError> {
    let patterns =
        PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKS).size_limit(MAX_PATTERN_BYTES);
    let options = jsonschema::options_for::<F>()
        .offline()
        .should_validate_formats(false)
        .with_keyword("uniqueItems", |_, setting, _| {
            Ok(Box::new(UniqueItems { is_required: *setting == true }))
        })
        .with_pattern_options(patterns);
    options.build(schema).map_err(|error| match error.kind() {
        ValidationErrorKind::Referencing(reason) => {
            SchemaError::BrokenRef { reason: reason.to_string() }
        }
        _ => SchemaError::Invalid {
            path: error.instance_path().to_string(),
            reason: error.to_string(),
        },
    })
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.json(), f)
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.json() == other.json()
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::new)
    }
}
