//! Whether one known value fits a shape.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Bounded, Comparison, JsonType, Node, Shape, number::Number, shape::identity};

/// Short ranges are compared value by value, so that they can be told equal to an `enum`.
const FEW_INTEGERS: i64 = 32;

/// Ordered so that "all of" is the minimum and "any of" the maximum.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Fit {
    No,
    Unknown,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

impl<'a> Comparison<'a> {
    /// Splits a shape into the values that can be listed and the kinds that have too many.
    pub(crate) fn members(&mut self, shape: &Shape<'a>) -> Bounded<(Vec<Value>, Vec<JsonType>)> {
        let (mut candidates, mut kinds) = (Vec::new(), Vec::new());
        match &shape.values {
            Some(values) => candidates.extend(values.values().cloned()),
            None => {
                for kind in shape.kinds() {
                    match (kind, shape.interval.few_integers(FEW_INTEGERS)) {
                        (JsonType::Null, _) => candidates.push(Value::Null),
                        (JsonType::Boolean, _) => candidates.extend([true, false].map(Value::Bool)),
                        (JsonType::Integer, Some(few)) => candidates.extend(few.map(Value::from)),
                        _ => kinds.push(kind),
                    }
                }
            }
        }
        let mut values = Vec::new();
        for value in candidates {
            if self.fits_shape(&value, shape)? != Fit::No {
                values.push(value);
            }
        }
        Ok((values, kinds))
    }

    pub(super) fn fits(&mut self, value: &Value, node: &Node<'a>) -> Bounded<Fit> {
        let mut best = Fit::No;
        for shape in self.alternatives(node)?.iter() {
            best = best.max(self.deeper(|this| this.fits_shape(value, shape))?);
            if best == Fit::Yes {
                break;
            }
        }
        Ok(best)
    }

    pub(super) fn fits_shape(&mut self, value: &Value, shape: &Shape<'a>) -> Bounded<Fit> {
        self.spend(1)?;
        let listed = shape.values.as_ref().is_none_or(|all| all.contains_key(&identity(value)));
        if !listed || !shape.allows(JsonType::of(value)) {
            return Ok(Fit::No);
        }
        let mut fit = if shape.opaque.is_empty() { Fit::Yes } else { Fit::Unknown };
        let mut and = |also: Fit| fit = fit.min(also);
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(_) => {
                and(Number::of(value).is_some_and(|number| shape.interval.contains(number)).into());
                for divisor in &shape.multiple_of {
                    and(self.passes("multipleOf", divisor, value)?.into());
                }
            }
            Value::String(text) => {
                and(shape.length.contains(text.chars().count()).into());
                for pattern in &shape.patterns {
                    and(self.matches(pattern, text)?.into());
                }
                // The proxy lets a wrong format through; the team's server may not.
                for format in &shape.formats {
                    if !self.passes("format", &json!(format), value)? {
                        and(Fit::Unknown);
                    }
                }
            }
            Value::Array(items) => {
                and(shape.item_count.contains(items.len()).into());
                let distinct = || items.iter().map(identity).collect::<HashSet<_>>().len();
                and((!shape.unique || distinct() == items.len()).into());
                for (index, item) in items.iter().enumerate() {
                    and(self.fits(item, shape.item(index))?);
                }
            }
            Value::Object(fields) => {
                let has = |key: &str| fields.contains_key(key);
                and(shape.key_count.contains(fields.len()).into());
                and(shape.required.iter().all(|key| has(key)).into());
                and(shape.dependents.iter().all(|(key, needed)| !has(key) || has(needed)).into());
                for (key, inner) in fields {
                    let property = self.property(shape, key)?;
                    and(self.fits(inner, &property)?);
                    and(self.fits(&json!(key), &shape.key_names)?);
                }
            }
        }
        for excluded in &shape.excluded {
            and(match self.fits(value, excluded)? {
                Fit::Unknown => Fit::Unknown,
                known => (known == Fit::No).into(),
            });
        }
        Ok(fit)
    }

    pub(super) fn matches(&mut self, pattern: &str, text: &str) -> Bounded<bool> {
        self.passes("pattern", &json!(pattern), &json!(text))
    }

    /// Asks the validator that judges real calls about a single keyword.
    pub(super) fn passes(
        &mut self,
        keyword: &str,
        operand: &Value,
        value: &Value,
    ) -> Bounded<bool> {
        self.spend(1)?;
        let schema = json!({ keyword: operand });
        let validator = self.validators.entry(schema.to_string()).or_insert_with(|| {
            jsonschema::options().should_validate_formats(true).build(&schema).ok()
        });
        Ok(validator.as_ref().is_none_or(|validator| validator.is_valid(value)))
    }
}
