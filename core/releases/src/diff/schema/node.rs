//! A place in a schema, not yet read.

use std::{
    hash::{Hash, Hasher},
    ptr,
    rc::Rc,
};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{JsonType, Shape, same::Operand};

/// The values that fit all of its terms; without terms, every value. Equal by identity.
#[derive(Clone, Default, Eq, Hash, PartialEq)]
pub(crate) struct Node<'a>(pub(super) Vec<Term<'a>>);

#[derive(Clone)]
pub(super) enum Term<'a> {
    Written(Written<'a>),
    /// Alternatives that an adapter or the comparison made.
    Built(Rc<[Shape<'a>]>),
}

/// A subschema, and the document in which its `$ref`s are resolved.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub(super) json: &'a Value,
    pub(super) root: &'a Value,
}

impl<'a> Node<'a> {
    pub(crate) fn root(json: &'a Value) -> Self {
        Written { json, root: json }.into()
    }

    /// An `inputSchema`. Whatever it says, MCP sends arguments as an object.
    pub(crate) fn call(json: &'a Value) -> Self {
        let mut call = Shape::of_kind(JsonType::Object);
        call.is_call = true;
        Self::root(json).and(&Self::any_of([call]))
    }

    pub(crate) fn any_of(shapes: impl IntoIterator<Item = Shape<'a>>) -> Self {
        Self(vec![Term::Built(shapes.into_iter().collect())])
    }

    pub(crate) fn nothing() -> Self {
        Self::any_of([])
    }

    pub(super) fn is_anything(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn is_nothing(&self) -> bool {
        self.0.iter().any(|term| match term {
            Term::Written(written) => *written.json == false,
            Term::Built(shapes) => shapes.is_empty(),
        })
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        let more = other.0.iter().filter(|term| !self.0.contains(term));
        Self(self.0.iter().chain(more).cloned().collect())
    }
}

impl<'a> From<Written<'a>> for Node<'a> {
    fn from(mut written: Written<'a>) -> Self {
        // A bare `$ref` is its target, so that all uses of a definition are one node.
        if let Some(target) = written.keyword("$ref").and_then(|target| written.resolve(target))
            && written.keywords().count() == 1
        {
            written = target;
        }
        let constrains = *written.json == false || written.keywords().next().is_some();
        Self(constrains.then_some(Term::Written(written)).into_iter().collect())
    }
}

impl Term<'_> {
    fn address(&self) -> *const () {
        match self {
            Self::Written(written) => ptr::from_ref(written.json).cast(),
            Self::Built(shapes) => Rc::as_ptr(shapes).cast(),
        }
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

impl<'a> Written<'a> {
    pub(super) fn at(self, json: &'a Value) -> Self {
        Self { json, ..self }
    }

    /// The keywords that constrain a value in this document's dialect.
    pub(super) fn keywords(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let dialect = self.root["$schema"].as_str().unwrap_or_default();
        let before_2019 = dialect.contains("/draft-0");
        let before_2020 = before_2019 || dialect.contains("/2019-09/");
        let only_ref = before_2019 && self.json.get("$ref").is_some();
        let in_force = move |keyword: &str| match keyword {
            "$ref" => true,
            _ if only_ref => false,
            "prefixItems" => !before_2020,
            "dependentRequired"
            | "dependentSchemas"
            | "minContains"
            | "maxContains"
            | "unevaluatedItems"
            | "unevaluatedProperties" => !before_2019,
            _ => Operand::of(keyword).is_some(),
        };
        let entries = self.json.as_object().into_iter().flatten();
        entries.map(|(key, value)| (key.as_str(), value)).filter(move |(key, _)| in_force(key))
    }

    pub(super) fn keyword(self, name: &str) -> Option<&'a Value> {
        self.json.get(name)?;
        self.keywords().find_map(|(key, value)| (key == name).then_some(value))
    }

    /// Follows a JSON pointer, or an anchor among the document's definitions.
    pub(super) fn resolve(self, reference: &Value) -> Option<Self> {
        let reference = reference.as_str()?;
        let own_id = self.root["$id"].as_str().unwrap_or_default().trim_end_matches('#');
        let fragment = reference.strip_prefix(own_id).unwrap_or(reference).strip_prefix('#')?;
        let fragment = percent_decode_str(fragment).decode_utf8().ok()?;
        let anchored = || {
            let tables = self.definitions().into_iter().filter_map(Value::as_object);
            tables.flat_map(|table| table.values()).find(|inner| inner["$anchor"] == *fragment)
        };
        self.root.pointer(&fragment).or_else(anchored).map(|json| self.at(json))
    }

    pub(super) fn definitions(self) -> [&'a Value; 2] {
        [&self.root["$defs"], &self.root["definitions"]]
    }
}
