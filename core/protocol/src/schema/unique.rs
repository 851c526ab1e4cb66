//! `uniqueItems` in linear time. The validator's own hashes a number as a float, so long numbers
//! that differ only in their last digits all collide.

use std::{
    collections::HashSet,
    hash::{BuildHasher, Hash, Hasher, RandomState},
    mem::discriminant,
    sync::LazyLock,
};

use jsonschema::{
    Keyword, ValidationError,
    json::{Array, Json, Node},
};
use serde_json::Value;

use crate::json::Decimal;

pub(super) struct UniqueItems {
    pub(super) is_required: bool,
}

impl<'i, F: Json> Keyword<'i, F> for UniqueItems {
    fn validate(&self, value: F::Node<'i>) -> Result<(), ValidationError<'i>> {
        match Keyword::<F>::is_valid(self, value) {
            true => Ok(()),
            false => Err(ValidationError::custom("must not have the same item twice")),
        }
    }

    fn is_valid(&self, value: F::Node<'i>) -> bool {
        let Some(items) = value.as_array().filter(|_| self.is_required) else { return true };
        let items: Vec<_> = items.elements().map(|item| item.to_value()).collect();
        let mut seen = HashSet::new();
        items.iter().all(|item| seen.insert(Item(item)))
    }
}

/// Compares as JSON Schema does: numbers by their value, and objects in any order.
struct Item<'a>(&'a Value);

impl Eq for Item<'_> {}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Value::Number(a), Value::Number(b)) => {
                Decimal::of(a.as_str()) == Decimal::of(b.as_str())
            }
            (Value::Array(a), Value::Array(b)) => a.iter().map(Item).eq(b.iter().map(Item)),
            (Value::Object(a), Value::Object(b)) => {
                a.len() == b.len()
                    && a.iter().all(|(key, it)| Some(Item(it)) == b.get(key).map(Item))
            }
            (a, b) => a == b,
        }
    }
}

impl Hash for Item<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        static FIELDS: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        discriminant(self.0).hash(state);
        match self.0 {
            Value::Number(number) => Decimal::of(number.as_str()).hash(state),
            Value::Array(items) => {
                items.len().hash(state);
                items.iter().for_each(|item| Item(item).hash(state));
            }
            Value::Object(fields) => {
                let hashes = fields.iter().map(|(key, field)| FIELDS.hash_one((key, Item(field))));
                hashes.fold(0, u64::wrapping_add).hash(state);
            }
            scalar => scalar.hash(state),
        }
    }
}
