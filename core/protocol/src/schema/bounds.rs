//! Keeps `$ref`s that loop or multiply from taking unbounded time and memory.

use std::{collections::HashMap, ptr};

use serde_json::Value;

use super::{
    SchemaError,
    links::{Links, with_links},
};
use crate::json::pointer_to;

pub(super) const MAX_ALTERNATIVES: usize = 10_000;
/// Longer chains of `$ref` would exhaust the stack.
const MAX_CHAIN: usize = 128;

pub(super) fn check(root: &Value) -> Result<(), SchemaError> {
    with_links(root, |links| {
        Expansion { links, counted: HashMap::new(), open: Vec::new() }.visit(root, "")
    })
}

/// The subschemas that apply to the same value as `schema` itself, `$ref` aside.
pub(super) fn in_place(schema: &Value) -> impl Iterator<Item = &Value> {
    let unions =
        ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let conditions = ["not", "if", "then", "else"].into_iter().filter_map(|key| schema.get(key));
    let dependents = ["dependentSchemas", "dependencies"]
        .into_iter()
        .filter_map(|key| schema[key].as_object())
        .flat_map(|map| map.values());
    unions.chain(conditions).chain(dependents)
}

struct Expansion<'a> {
    links: &'a Links<'a>,
    counted: HashMap<*const Value, usize>,
    open: Vec<*const Value>,
}

impl<'a> Expansion<'a> {
    fn visit(&mut self, value: &'a Value, path: &str) -> Result<(), SchemaError> {
        match value {
            Value::Object(fields) => {
                self.count(value, path, 0)?;
                let mut nested =
                    fields.iter().filter(|(_, inner)| inner.is_object() || inner.is_array());
                nested.try_for_each(|(key, inner)| self.visit(inner, &pointer_to(path, key)))
            }
            Value::Array(items) => items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| self.visit(item, &format!("{path}/{index}"))),
            _ => Ok(()),
        }
    }

    /// How many subschemas `schema` applies to one and the same value.
    fn count(&mut self, schema: &'a Value, path: &str, chain: usize) -> Result<usize, SchemaError> {
        let too_complex = || SchemaError::TooComplex { path: path.into() };
        if chain > MAX_CHAIN {
            return Err(too_complex());
        }
        let mut total = 1;
        for inner in in_place(schema) {
            total += self.count(inner, path, chain + 1)?;
        }
        for target in self.links.targets(schema) {
            total += self.count_target(target, path, chain + 1)?;
        }
        if total > MAX_ALTERNATIVES { Err(too_complex()) } else { Ok(total) }
    }

    fn count_target(
        &mut self,
        target: &'a Value,
        path: &str,
        chain: usize,
    ) -> Result<usize, SchemaError> {
        let address = ptr::from_ref(target);
        if let Some(count) = self.counted.get(&address) {
            return Ok(*count);
        }
        if self.open.contains(&address) {
            return Err(SchemaError::RefCycle { path: path.into() });
        }
        self.open.push(address);
        let count = self.count(target, path, chain)?;
        self.open.pop();
        self.counted.insert(address, count);
        Ok(count)
    }
}
