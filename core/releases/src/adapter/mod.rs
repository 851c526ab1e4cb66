//! Adapters: a tool's old callers keep working while its server has moved on.

mod check;
mod path;
mod reshape;
mod rewrite;

use indexmap::IndexMap;
pub(crate) use path::Step;
pub use path::{FieldPath, FieldPathError};
use portico_protocol::{Tool, ToolName};
use reshape::{Stage, select, stages};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Turns a call in an old shape into the new one, and the result back. It is written the same way
/// in the config and in a tool's `_meta["portico/adapter"]`. In every pair the old name or value is
/// on the left, and the order of entries does not matter.
///
/// A path is `city`, `place.city` or `guests[].age`, where `[]` is every item of an array. A
/// backslash makes a `.` or `[` part of a name. A field cannot move into or out of an array. To
/// flatten an object, rename its fields and drop the object.
///
/// Nothing is overwritten: a call with different values under an argument's old and new name gets a
/// tool error. Nothing is removed unless a `drop_` key names it.
///
/// ```toml
/// [verticals.shop]
/// url = "https://shop.example/mcp"
///
/// [verticals.shop.tools.find_rooms.adapter]
/// renamed_from = "search"
/// rename_arguments = { q = "query", city = "place.city", "guests[].age" = "guests[].years" }
/// default_arguments = { locale = "de-DE" }
/// map_values = { "guests[].kind" = { adult = "ADT", child = "CHD" } }
/// rename_results = { hits = "rooms" }
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Adapter {
    /// The name that the team's server gave this tool before. Calls of that tool go to this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<ToolName>,
    /// Moves arguments, also into or out of an object. Two may swap.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub rename_arguments: IndexMap<FieldPath, FieldPath>,
    /// By new name. Filled in where the call has no value and the enclosing object exists.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub default_arguments: IndexMap<FieldPath, Value>,
    /// By old name. Removed after the renames have taken theirs out of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drop_arguments: Vec<FieldPath>,
    /// By old name. A value that is no string is written as its JSON text; others pass unchanged.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub map_values: IndexMap<FieldPath, IndexMap<String, Value>>,
    /// Gives fields of `structuredContent` their old names back.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub rename_results: IndexMap<FieldPath, FieldPath>,
    /// By new name: result fields that the old `outputSchema` has no room for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drop_results: Vec<FieldPath>,
}

/// A call gives one argument under both its names, with different values. Written for the model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "`{from}` is now called `{to}`, and the call already has another value there; send only one"
)]
pub struct AdaptError {
    from: FieldPath,
    to: FieldPath,
}

#[derive(Debug, thiserror::Error)]
#[error("_meta[{key:?}] is not an adapter: {0}", key = Adapter::META_KEY)]
pub struct InvalidAdapter(serde_json::Error);

impl Adapter {
    /// The key in a tool's `_meta` under which its team declares an adapter.
    pub(crate) const META_KEY: &'static str = "portico/adapter";

    pub fn declared_by(tool: &Tool) -> Result<Option<Self>, InvalidAdapter> {
        Option::deserialize(&tool.0["_meta"][Self::META_KEY]).map_err(InvalidAdapter)
    }

    /// Old arguments to new. After an error they are half adapted and must not be forwarded.
    pub fn adapt_arguments(&self, arguments: &mut Value) -> Result<(), AdaptError> {
        for (field, table) in &self.map_values {
            for value in select(arguments, &field.0) {
                if let Some(mapped) = look_up(table, value) {
                    *value = mapped.clone();
                }
            }
        }
        self.argument_stages().iter().try_for_each(|stage| stage.apply(arguments))?;
        for (parent, key, default) in self.defaults() {
            for object in select(arguments, parent).into_iter().filter_map(Value::as_object_mut) {
                object.entry(key).or_insert_with(|| default.clone());
            }
        }
        Ok(())
    }

    /// New `structuredContent` to old. A result in which a field would be overwritten stays as it
    /// is, for the old `outputSchema` to judge.
    pub fn adapt_result(&self, structured: &mut Value) {
        let stages = self.result_stages();
        if stages.is_empty() {
            return;
        }
        let mut adapted = structured.clone();
        if stages.iter().all(|stage| stage.apply(&mut adapted).is_ok()) {
            *structured = adapted;
        }
    }

    pub(crate) fn changes_results(&self) -> bool {
        !self.rename_results.is_empty() || !self.drop_results.is_empty()
    }

    fn argument_stages(&self) -> Vec<Stage<'_>> {
        stages(self.rename_arguments.iter(), &self.drop_arguments)
    }

    fn result_stages(&self) -> Vec<Stage<'_>> {
        stages(self.rename_results.iter().map(|(old, new)| (new, old)), &self.drop_results)
    }

    /// Each default with its enclosing object and key, outermost first.
    fn defaults(&self) -> Vec<(&[Step], &str, &Value)> {
        let mut defaults = Vec::new();
        for (field, value) in &self.default_arguments {
            if let Some((Step::Key(key), parent)) = field.0.split_last() {
                defaults.push((parent, key.as_str(), value));
            }
        }
        defaults.sort_by_key(|(parent, ..)| parent.len());
        defaults
    }
}

fn look_up<'t>(table: &'t IndexMap<String, Value>, value: &Value) -> Option<&'t Value> {
    match value {
        Value::String(text) => table.get(text),
        Value::Array(_) | Value::Object(_) => None,
        // `2.0` is the same number as `2`.
        Value::Number(number) => {
            table.get(number.as_str()).or_else(|| table.get(&number.as_f64()?.to_string()))
        }
        other => table.get(&other.to_string()),
    }
}
