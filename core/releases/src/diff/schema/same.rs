//! Subschemas that are written alike, apart from wording and the names of their definitions.
//!
//! This settles the unchanged parts of a schema without expanding them, and it is the only proof
//! there is for keywords that the comparison does not model.

use std::{collections::HashSet, ptr};

use serde_json::Value;

use super::{
    Bounded, Comparison, Node,
    node::{Term, Written},
};

/// What a keyword that constrains values takes as its operand.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Data,
    /// A schema, or an array of them.
    Schemas,
    SchemasByName,
    Reference,
}

impl Operand {
    pub(super) fn of(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "type" | "enum" | "const" | "nullable" | "minimum" | "maximum" | "exclusiveMinimum"
            | "exclusiveMaximum" | "multipleOf" | "minLength" | "maxLength" | "pattern"
            | "format" | "minItems" | "maxItems" | "uniqueItems" | "minContains"
            | "maxContains" | "minProperties" | "maxProperties" | "required"
            | "dependentRequired" => Self::Data,
            "allOf"
            | "anyOf"
            | "oneOf"
            | "not"
            | "if"
            | "then"
            | "else"
            | "items"
            | "prefixItems"
            | "additionalItems"
            | "unevaluatedItems"
            | "contains"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "propertyNames" => Self::Schemas,
            "properties" | "patternProperties" | "dependentSchemas" | "dependencies" => {
                Self::SchemasByName
            }
            "$ref" | "$dynamicRef" | "$recursiveRef" => Self::Reference,
            _ => return None,
        })
    }
}

type Pair<'a> = (Written<'a>, Written<'a>);

impl<'a> Comparison<'a> {
    pub(crate) fn same_nodes(&mut self, a: &Node<'a>, b: &Node<'a>) -> Bounded<bool> {
        let pairs = a.0.iter().zip(&b.0).map(|terms| match terms {
            (Term::Written(a), Term::Written(b)) => Some((*a, *b)),
            _ => None,
        });
        match pairs.collect() {
            Some(pairs) if a.0.len() == b.0.len() => self.all_same(pairs),
            _ => Ok(false),
        }
    }

    /// Whether `keyword`, and the siblings on which its meaning depends, are alike in both.
    pub(super) fn same_keyword(&mut self, keyword: &str, (a, b): Pair<'a>) -> Bounded<bool> {
        let group: &[&str] = match keyword {
            "if" => &["if", "then", "else"],
            "contains" => &["contains", "minContains", "maxContains"],
            "unevaluatedItems" | "unevaluatedProperties" => return self.all_same(vec![(a, b)]),
            _ => &[keyword],
        };
        let mut pending = Vec::new();
        let alike = group.iter().all(|keyword| operands_alike(keyword, (a, b), &mut pending));
        Ok(alike && self.all_same(pending)?)
    }

    fn all_same(&mut self, mut pending: Vec<Pair<'a>>) -> Bounded<bool> {
        let mut seen = HashSet::new();
        while let Some((a, b)) = pending.pop() {
            let key = (ptr::from_ref(a.json), ptr::from_ref(b.json));
            if self.same.contains(&key) || !seen.insert(key) {
                continue;
            }
            self.spend(1)?;
            let alike = match (a.json, b.json) {
                (Value::Object(_), Value::Object(_)) => {
                    a.keywords().count() == b.keywords().count()
                        && a.keywords().all(|(key, _)| operands_alike(key, (a, b), &mut pending))
                }
                (a, b) => a == b,
            };
            if !alike {
                return Ok(false);
            }
        }
        self.same.extend(seen);
        Ok(true)
    }
}

/// Compares what can be compared at once, and leaves the subschemas in `pending`.
fn operands_alike<'a>(keyword: &str, (a, b): Pair<'a>, pending: &mut Vec<Pair<'a>>) -> bool {
    let (left, right) = match (a.keyword(keyword), b.keyword(keyword)) {
        (Some(left), Some(right)) => (left, right),
        (left, right) => return left == right,
    };
    let mut defer = |left, right| {
        pending.push((a.at(left), b.at(right)));
        true
    };
    match (Operand::of(keyword), left, right) {
        (Some(Operand::Schemas), Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(l, r)| defer(l, r))
        }
        (Some(Operand::Schemas), ..) => defer(left, right),
        (Some(Operand::SchemasByName), Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(name, l)| right.get(name).is_some_and(|r| defer(l, r)))
        }
        (Some(Operand::Reference), ..) => match (a.resolve(left), b.resolve(right)) {
            (Some(left), Some(right)) => defer(left.json, right.json),
            (None, None) => left == right && a.definitions() == b.definitions(),
            _ => false,
        },
        _ => left == right,
    }
}
