//! Lets the validator read a [`Node`]. Its own reader of text takes four times the memory.

use std::{borrow::Cow, iter};

use jsonschema::{
    JsonType,
    json::{self as traits, NodeIdentity},
};
use serde_json::{Number, Value};

use crate::json::{Children, Kind, Members, Node};

pub(super) struct Unbuilt;

#[derive(Clone, Copy)]
pub(super) enum Instance<'a> {
    Value(Node<'a>),
    /// A key, which `propertyNames` judges as a string.
    Key(&'a str),
}

impl<'a> From<Node<'a>> for Instance<'a> {
    fn from(node: Node<'a>) -> Self {
        Self::Value(node)
    }
}

impl<'a> Instance<'a> {
    fn of_kind(self, kind: Kind) -> Option<Node<'a>> {
        match self {
            Self::Value(node) if node.kind() == kind => Some(node),
            _ => None,
        }
    }
}

impl traits::Json for Unbuilt {
    type Node<'a> = Instance<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    // Each lookup is a pass over the object, so one pass for all keys is always cheaper.
    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), key: &str, f: impl FnOnce(Instance<'_>) -> T) -> T {
        f(Instance::Key(key))
    }
}

impl<'a> traits::Node<'a, Unbuilt> for Instance<'a> {
    type Object = Node<'a>;
    type Array = Node<'a>;
    type Number = Number;

    fn as_object(&self) -> Option<Node<'a>> {
        self.of_kind(Kind::Object)
    }

    fn as_array(&self) -> Option<Node<'a>> {
        self.of_kind(Kind::Array)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        match *self {
            Self::Value(node) => node.as_str(),
            Self::Key(key) => Some(key.into()),
        }
    }

    fn as_number(&self) -> Option<Number> {
        self.of_kind(Kind::Number)?.as_number()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.of_kind(Kind::Bool)?.as_bool()
    }

    fn is_null(&self) -> bool {
        self.of_kind(Kind::Null).is_some()
    }

    fn is_number(&self) -> bool {
        self.of_kind(Kind::Number).is_some()
    }

    fn json_type(&self) -> JsonType {
        let Self::Value(node) = self else { return JsonType::String };
        match node.kind() {
            Kind::Null => JsonType::Null,
            Kind::Bool => JsonType::Boolean,
            Kind::Number => JsonType::Number,
            Kind::String => JsonType::String,
            Kind::Array => JsonType::Array,
            Kind::Object => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &Value) -> bool {
        // A large array is not built to learn that it is no string.
        self.json_type() == traits::Node::json_type(&expected)
            && traits::cmp::equal(&self.to_value(), expected)
    }

    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(match *self {
            Self::Value(node) => node.to_value(),
            Self::Key(key) => key.into(),
        })
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(match self {
            Self::Value(node) => NodeIdentity::new(node.index()),
            Self::Key(key) => NodeIdentity::tagged(key.as_ptr().addr(), 1),
        })
    }
}

type Member<'a, Value> = (Cow<'a, str>, Value);

impl<'a> traits::Object<'a, Unbuilt> for Node<'a> {
    type Node = Instance<'a>;
    type MemberName = Cow<'a, str>;
    type MembersIter = iter::Map<Members<'a>, fn(Member<'a, Self>) -> Member<'a, Instance<'a>>>;

    fn len(&self) -> usize {
        Node::members(*self).count()
    }

    fn get(&self, key: &String) -> Option<Instance<'a>> {
        Node::get(*self, key).map(Instance::Value)
    }

    fn members(&self) -> Self::MembersIter {
        Node::members(*self).map(|(key, value)| (key, value.into()))
    }
}

impl<'a> traits::Array<'a, Unbuilt> for Node<'a> {
    type Node = Instance<'a>;
    type ElementsIter = iter::Map<Children<'a>, fn(Self) -> Instance<'a>>;

    fn len(&self) -> usize {
        self.items().count()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.items().map(Instance::Value)
    }
}
