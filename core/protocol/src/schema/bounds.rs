//! Refuses schemas whose `$ref`s loop or multiply before any value is looked at.

use std::collections::HashMap;

use serde_json::Value;

use super::SchemaError;
use crate::json::pointer_to;

pub(super) const MAX_ALTERNATIVES: usize = 10_000;
/// Longer chains of `$ref` would exhaust the stack.
const MAX_CHAIN: usize = 128;

pub(super) fn check(root: &Value) -> Result<(), SchemaError> {
    Expansion { root, counted: HashMap::new(), open: Vec::new() }.visit(root, "")
}

struct Expansion<'a> {
    root: &'a Value,
    counted: HashMap<&'a str, usize>,
    open: Vec<&'a str>,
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
        let unions = ["allOf", "anyOf", "oneOf"]
            .into_iter()
            .filter_map(|key| schema[key].as_array())
            .flatten();
        let conditions =
            ["not", "if", "then", "else"].into_iter().filter_map(|key| schema.get(key));
        let dependents =
            schema["dependentSchemas"].as_object().into_iter().flat_map(|map| map.values());
        let mut total = 1;
        for inner in unions.chain(conditions).chain(dependents) {
            total += self.count(inner, path, chain + 1)?;
        }
        if let Some(pointer) = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#')) {
            total += self.count_target(pointer, path, chain + 1)?;
        }
        if total > MAX_ALTERNATIVES { Err(too_complex()) } else { Ok(total) }
    }

    fn count_target(
        &mut self,
        pointer: &'a str,
        path: &str,
        chain: usize,
    ) -> Result<usize, SchemaError> {
        if let Some(count) = self.counted.get(pointer) {
            return Ok(*count);
        }
        if self.open.contains(&pointer) {
            return Err(SchemaError::RefCycle { path: path.into() });
        }
        // The compiler reports targets that do not exist.
        let Some(target) = self.root.pointer(pointer) else { return Ok(0) };
        self.open.push(pointer);
        let count = self.count(target, path, chain)?;
        self.open.pop();
        self.counted.insert(pointer, count);
        Ok(count)
    }
}
