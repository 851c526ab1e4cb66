//! One alternative of a schema, with its `$ref`s followed and its `allOf`s merged.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{
    Node,
    node::Written,
    number::{Count, Interval, Number},
};

/// The JSON types, with numbers split so that no value has two.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum JsonType {
    Null,
    Boolean,
    Integer,
    Fraction,
    String,
    Array,
    Object,
}

impl JsonType {
    const ALL: [Self; 7] = [
        Self::Null,
        Self::Boolean,
        Self::Integer,
        Self::Fraction,
        Self::String,
        Self::Array,
        Self::Object,
    ];

    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) if Number::of(value).is_some_and(Number::is_whole) => Self::Integer,
            Value::Number(_) => Self::Fraction,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    pub(super) fn named(name: &str) -> &'static [Self] {
        match name {
            "null" => &[Self::Null],
            "boolean" => &[Self::Boolean],
            "integer" => &[Self::Integer],
            "number" => &[Self::Integer, Self::Fraction],
            "string" => &[Self::String],
            "array" => &[Self::Array],
            "object" => &[Self::Object],
            _ => &[],
        }
    }

    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Integer => "a whole number",
            Self::Fraction => "a fractional number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

/// An `enum` or `const`, by [`identity`].
pub(super) type Values = Rc<IndexMap<String, Value>>;

/// A text that two values share exactly when JSON Schema calls them equal.
pub(super) fn identity(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(identity).collect::<Vec<_>>().join(","))
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> =
                fields.iter().map(|(key, inner)| format!("{key:?}:{}", identity(inner))).collect();
            fields.sort();
            format!("{{{}}}", fields.join(","))
        }
        _ => Number::of(value).map_or_else(|| value.to_string(), |number| number.to_string()),
    }
}

/// The values that meet all of these constraints. As in JSON Schema, each binds only its own type.
#[derive(Clone, Default)]
pub(crate) struct Shape<'a> {
    /// One bit for each [`JsonType`] that is ruled out.
    ruled_out: u8,
    pub(super) values: Option<Values>,
    /// OpenAPI's `nullable: true`: callers are told that null is fine, but no validator knows it.
    pub(super) nullable: bool,

    pub(super) interval: Interval,
    pub(super) multiple_of: Vec<&'a Value>,

    pub(super) length: Count,
    pub(super) patterns: Vec<&'a str>,
    pub(super) formats: Vec<&'a str>,

    pub(crate) first_items: Vec<Node<'a>>,
    pub(crate) other_items: Node<'a>,
    pub(super) item_count: Count,
    pub(super) unique: bool,

    /// All that holds for these names: `other_keys` apply only to the rest.
    pub(crate) properties: IndexMap<&'a str, Node<'a>>,
    pub(super) lists_properties: bool,
    /// The arguments of a call as a whole, rather than an object among them.
    pub(super) is_call: bool,
    pub(super) other_keys: Vec<OtherKeys<'a>>,
    pub(crate) required: IndexSet<&'a str>,
    /// The first of each pair requires the second.
    pub(super) dependents: Vec<(&'a str, &'a str)>,
    pub(super) key_names: Node<'a>,
    pub(super) key_count: Count,

    /// A `not`, or the other branches of a `oneOf`.
    pub(super) excluded: Vec<Node<'a>>,
    /// Keywords that are not modelled, each with the subschema that holds it.
    pub(super) opaque: Vec<(&'a str, Written<'a>)>,
}

#[derive(Clone)]
pub(super) struct OtherKeys<'a> {
    pub(super) keys: Keys<'a>,
    pub(super) node: Node<'a>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Keys<'a> {
    Matching(&'a str),
    MatchingNoneOf(Vec<&'a str>),
}

impl<'a> Shape<'a> {
    pub(crate) fn of_values(values: impl IntoIterator<Item = Value>) -> Self {
        let values = values.into_iter().map(|value| (identity(&value), value)).collect();
        Self { values: Some(Rc::new(values)), ..Self::default() }
    }

    pub(super) fn of_kind(kind: JsonType) -> Self {
        Self::default().keeping(&[kind])
    }

    /// An object without fields, for an adapter to put some into.
    pub(crate) fn empty_object() -> Self {
        let closed = OtherKeys { keys: Keys::MatchingNoneOf(Vec::new()), node: Node::nothing() };
        Self { other_keys: vec![closed], ..Self::of_kind(JsonType::Object) }
    }

    pub(crate) fn allows(&self, kind: JsonType) -> bool {
        self.ruled_out & (1 << kind as u8) == 0
    }

    pub(crate) fn kinds(&self) -> impl Iterator<Item = JsonType> {
        JsonType::ALL.into_iter().filter(|kind| self.allows(*kind))
    }

    pub(crate) fn keeping(mut self, kinds: &[JsonType]) -> Self {
        self.ruled_out |= !kinds.iter().fold(0, |bits, kind| bits | (1 << *kind as u8));
        self
    }

    pub(super) fn item(&self, index: usize) -> &Node<'a> {
        self.first_items.get(index).unwrap_or(&self.other_items)
    }

    /// The count of items, given that a closed tuple ends.
    pub(super) fn possible_items(&self) -> Count {
        let end = (0..=self.first_items.len()).find(|index| self.item(*index).is_nothing());
        self.item_count.and(Count { min: 0, max: end.unwrap_or(usize::MAX) })
    }

    /// Forgets what was known of the value as a whole, because a part of it has been rewritten.
    pub(crate) fn forget_whole(&mut self) {
        self.values = None;
        self.unique = false;
        self.excluded.clear();
        self.opaque.clear();
    }

    /// Gives a field a new schema, or takes it away with [`Node::nothing`].
    pub(crate) fn set_property(&mut self, name: &'a str, node: Node<'a>, required: bool) {
        self.forget_whole();
        self.key_count = Count::default();
        self.key_names = Node::default();
        self.dependents.retain(|(key, needed)| *key != name && *needed != name);
        self.properties.insert(name, node);
        if required {
            self.required.insert(name);
        } else {
            self.required.shift_remove(name);
        }
    }
}
