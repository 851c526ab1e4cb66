//! A result, less the fields that hosts were not promised.
//!
//! A key goes unless the published schema declares it, if either schema closes its object or the
//! server's declares it. Any other key is one that the team has always been free to send. So is
//! every key of an object that was published free-form, unless it looks personal.

use std::collections::{HashMap, HashSet};

use portico_conformance::personal_fields;
use portico_protocol::{Object, Schema, json::Node};
use serde_json::{Value, json};

use crate::contract::{opened, strip_internal};

/// Bounds the work at one place of a schema with `$ref` cycles or wide unions.
const MOST_SUBSCHEMAS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Projection {
    pub(super) published: Schema,
    /// The server's own schema, if that is another.
    server: Option<Schema>,
    /// Whether a result that fits the server's schema is sure to have nothing to leave out.
    has_the_same_fields: bool,
    key_patterns: KeyPatterns,
    /// The names of the server's fields that look personal.
    personal: HashSet<String>,
}

/// Each key of a `patternProperties`, as a schema of the names that it matches.
type KeyPatterns = HashMap<String, Schema>;

impl Projection {
    pub(super) fn new(published: Schema, server: Option<Schema>) -> Self {
        let server = server.filter(|server| *server != published);
        let is_only_opened =
            |server: &Schema| opened(server.json()).as_ref() == Some(published.json());
        let has_the_same_fields = server.as_ref().is_none_or(is_only_opened);
        let mut key_patterns = KeyPatterns::new();
        server.iter().chain([&published]).for_each(|it| collect(it.json(), &mut key_patterns));
        let changed = server.iter().filter(|_| !has_the_same_fields);
        let paths = changed.flat_map(|server| personal_fields(server.json()));
        let personal = paths.filter_map(|path| path.rsplit('.').next().map(String::from)).collect();
        Self { published, server, has_the_same_fields, key_patterns, personal }
    }

    pub(super) fn server(&self) -> &Schema {
        self.server.as_ref().unwrap_or(&self.published)
    }

    /// Whether a result fits as it is, which nearly all do.
    pub(super) fn passes(&self, result: &Value) -> bool {
        self.has_the_same_fields && self.server().accepts(result)
    }

    pub(super) fn passes_unbuilt(&self, result: Node<'_>) -> bool {
        self.has_the_same_fields && self.server().accepts_unbuilt(result)
    }

    /// Says whether a field was left out, other than an internal one.
    pub(super) fn apply(&self, result: &mut Value) -> bool {
        strip_internal(result);
        let [published, server] = [&self.published, self.server()].map(|schema| Subschemas {
            root: schema.json(),
            key_patterns: &self.key_patterns,
            schemas: vec![schema.json()],
        });
        project(result, &published, &server, &self.personal)
    }
}

fn collect(schema: &Value, patterns: &mut KeyPatterns) {
    let own = schema["patternProperties"].as_object().into_iter().flat_map(Object::keys);
    patterns.extend(own.map(|it| (it.clone(), Schema::new(json!({"pattern": it})))));
    let inner = schema.as_object().into_iter().flat_map(Object::values).chain(list(schema));
    inner.for_each(|inner| collect(inner, patterns));
}

fn project(
    value: &mut Value,
    published: &Subschemas<'_>,
    server: &Subschemas<'_>,
    personal: &HashSet<String>,
) -> bool {
    if published.schemas.is_empty() || !(value.is_object() || value.is_array()) {
        return false;
    }
    let (published, server) = (published.applying_to(value), server.applying_to(value));
    let is_free_form = published.schemas.iter().all(|schema| schema.get("properties").is_none());
    let mut left_out = false;
    match value {
        Value::Object(fields) => fields.retain(|key, field| {
            let (promised, offered) = (published.property(key), server.property(key));
            // In a map, a key that the server has begun to name is still an entry.
            let was_free_to_send = promised.is_entry
                || is_free_form && !personal.contains(key)
                || !offered.is_declared && !offered.is_closed;
            let is_kept = promised.is_declared || !promised.is_closed && was_free_to_send;
            left_out |= !is_kept || project(field, &promised.value, &offered.value, personal);
            is_kept
        }),
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                left_out |= project(item, &published.item(index), &server.item(index), personal);
            }
        }
        _ => {}
    }
    left_out
}

/// The parts of a schema that speak of one place in a result.
struct Subschemas<'a> {
    root: &'a Value,
    key_patterns: &'a KeyPatterns,
    schemas: Vec<&'a Value>,
}

/// What they say of one key of an object.
struct Property<'a> {
    is_declared: bool,
    /// The object has a schema for the keys that it does not name.
    is_entry: bool,
    is_closed: bool,
    value: Subschemas<'a>,
}

impl<'a> Subschemas<'a> {
    fn with(&self, schemas: impl IntoIterator<Item = &'a Value>) -> Self {
        Self { schemas: schemas.into_iter().filter(|it| it.is_object()).collect(), ..*self }
    }

    /// With references followed, and of each union the branch that `value` is meant for.
    fn applying_to(&self, value: &Value) -> Self {
        self.expanded(value, &mut { MOST_SUBSCHEMAS })
    }

    fn expanded(&self, value: &Value, budget: &mut usize) -> Self {
        let (mut all, mut pending) = (Vec::new(), self.schemas.clone());
        while *budget > 0
            && let Some(schema) = pending.pop()
        {
            *budget -= 1;
            all.push(schema);
            pending.extend(self.target_of(schema));
            pending.extend(list(&schema["allOf"]));
            for union in [&schema["anyOf"], &schema["oneOf"]] {
                let branches = list(union).map(|it| self.with([it]).expanded(value, budget));
                // In reverse, so that the first of equals wins.
                let best =
                    branches.collect::<Vec<_>>().into_iter().rev().max_by_key(|it| it.rank(value));
                all.extend(best.into_iter().flat_map(|branch| branch.schemas));
            }
        }
        self.with(all)
    }

    fn target_of(&self, schema: &Value) -> Option<&'a Value> {
        let pointer = schema["$ref"].as_str()?.strip_prefix('#')?;
        self.root.pointer(&percent_encoding::percent_decode_str(pointer).decode_utf8().ok()?)
    }

    /// First whether a branch can fit at all, then how much of `value` it keeps.
    fn rank(&self, value: &Value) -> (bool, usize) {
        let can_fit = self.schemas.iter().all(|schema| self.can_fit(schema, value));
        // Lists of different things are told apart by their first item.
        if let Some(first) = value.get(0).filter(|first| first.is_object()) {
            let (fits, kept) = self.item(0).applying_to(first).rank(first);
            return (can_fit && fits, kept);
        }
        let keys = value.as_object().into_iter().flat_map(Object::keys);
        (can_fit, keys.filter(|key| self.property(key).is_declared).count())
    }

    /// By what tells the branches of real unions apart: type, required keys and tags.
    fn can_fit(&self, schema: &Value, value: &Value) -> bool {
        let kind = if value.is_object() { "object" } else { "array" };
        let types = &schema["type"];
        let has_type = types.is_null() || types == kind || list(types).any(|one| one == kind);
        let Value::Object(fields) = value else { return has_type };
        let has_tag = |(key, property): (&String, &Value)| {
            let property = self.target_of(property).unwrap_or(property);
            fields.get(key).is_none_or(|field| {
                property.get("const").is_none_or(|tag| tag == field)
                    && property["enum"].as_array().is_none_or(|tags| tags.contains(field))
            })
        };
        has_type
            && list(&schema["required"]).filter_map(Value::as_str).all(|it| fields.contains_key(it))
            && schema["properties"].as_object().into_iter().flatten().all(has_tag)
    }

    fn property(&self, key: &str) -> Property<'a> {
        let (mut declared, mut entries, mut is_closed) = (Vec::new(), Vec::new(), false);
        let mut is_required = false;
        let matches =
            |pattern| self.key_patterns.get(pattern).is_some_and(|it| it.accepts(&key.into()));
        for schema in &self.schemas {
            let patterned = schema["patternProperties"].as_object().into_iter().flatten();
            let patterned = patterned.filter(|(pattern, _)| matches(*pattern)).map(|it| it.1);
            let known = declared.len();
            declared.extend(schema["properties"].get(key).into_iter().chain(patterned));
            is_required |= list(&schema["required"]).any(|name| name == key);
            if declared.len() == known {
                let others = [&schema["additionalProperties"], &schema["unevaluatedProperties"]];
                is_closed |= others.contains(&&Value::Bool(false));
                entries.extend(
                    others.into_iter().filter(|it| it.as_object().is_some_and(|it| !it.is_empty())),
                );
            }
        }
        Property {
            is_declared: is_required || !declared.is_empty(),
            is_entry: !entries.is_empty(),
            is_closed,
            value: self.with(declared.into_iter().chain(entries)),
        }
    }

    fn item(&self, index: usize) -> Self {
        self.with(self.schemas.iter().map(|schema| match &schema["items"] {
            Value::Array(tuple) => tuple.get(index).unwrap_or(&schema["additionalItems"]),
            rest => schema["prefixItems"].get(index).unwrap_or(rest),
        }))
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
