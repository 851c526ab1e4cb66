//! How an adapter names a field: `city`, `filter.city`, `guests[].age`.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Step {
    Key(String),
    /// Every item of an array.
    Items,
}

/// A field of a call or a result. A backslash makes the next character part of the name.
#[derive(Clone, Debug, Deserialize, Eq, Hash, JsonSchema, PartialEq, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct FieldPath(pub(crate) Vec<Step>);

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} does not name a field: write it like `city`, `filter.city` or `guests[].age`, with a \
     backslash before a `.` or `[` that is part of a name"
)]
pub struct FieldPathError(String);

impl FieldPath {
    /// Splits behind the last `[]`: the objects in which the field lives, and its place in each.
    pub(crate) fn split_scope(&self) -> (&[Step], &[Step]) {
        let last_array = self.0.iter().rposition(|step| *step == Step::Items);
        self.0.split_at(last_array.map_or(0, |at| at + 1))
    }
}

impl FromStr for FieldPath {
    type Err = FieldPathError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let invalid = || FieldPathError(text.into());
        let mut steps = Vec::new();
        let mut chars = text.chars().peekable();
        loop {
            let mut key = String::new();
            while let Some(c) = chars.next_if(|c| !matches!(c, '.' | '[')) {
                key.push(if c == '\\' { chars.next().ok_or_else(invalid)? } else { c });
            }
            if key.is_empty() {
                return Err(invalid());
            }
            steps.push(Step::Key(key));
            while chars.next_if_eq(&'[').is_some() {
                chars.next_if_eq(&']').ok_or_else(invalid)?;
                steps.push(Step::Items);
            }
            match chars.next() {
                _ if steps.len() > portico_protocol::json::MAX_DEPTH => return Err(invalid()),
                None => return Ok(Self(steps)),
                Some('.') => {}
                Some(_) => return Err(invalid()),
            }
        }
    }
}

impl TryFrom<String> for FieldPath {
    type Error = FieldPathError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<FieldPath> for String {
    fn from(path: FieldPath) -> Self {
        path.to_string()
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            match step {
                Step::Items => f.write_str("[]")?,
                Step::Key(key) => {
                    let key = key.replace('\\', r"\\").replace('.', r"\.").replace('[', r"\[");
                    write!(f, "{}{key}", if index == 0 { "" } else { "." })?;
                }
            }
        }
        Ok(())
    }
}
