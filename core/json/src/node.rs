//! One value of a [`super::Text`], read where it stands.

use std::borrow::Cow;

use serde_json::{Number, Value};

use super::{Object, outline::Token};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub(crate) source: &'a str,
    pub(crate) tokens: &'a [Token],
    pub(crate) index: usize,
}

impl<'a> Node<'a> {
    #[inline]
    pub fn kind(self) -> Kind {
        match self.source.as_bytes()[self.token().start()] {
            b'"' => Kind::String,
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Bool,
            _ => Kind::Number,
        }
    }

    #[inline]
    pub fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Bool).then(|| self.literal() == "true")
    }

    /// A number as it is written.
    #[inline]
    pub fn as_digits(self) -> Option<&'a str> {
        (self.kind() == Kind::Number).then(|| self.literal())
    }

    pub fn as_number(self) -> Option<Number> {
        self.as_digits().map(|digits| digits.parse().expect("the text has been checked"))
    }

    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        (self.kind() == Kind::String).then(|| self.unquoted())
    }

    /// None unless it is an array.
    pub fn items(self) -> Children<'a> {
        self.children(Kind::Array)
    }

    /// None unless it is an object.
    pub fn members(self) -> Members<'a> {
        Members(self.children(Kind::Object))
    }

    /// Of a key that is there twice, the last counts.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members().filter(|(name, _)| name == key).last().map(|(_, value)| value)
    }

    /// Itself, and every key and value inside it at any depth.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.after()).map(move |index| Self { index, ..self })
    }

    /// Whether `is_wanted` holds for some key or string, at any depth.
    pub fn has_string(self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.descendants().filter_map(Self::as_str).any(|string| is_wanted(&string))
    }

    /// Its levels of arrays and objects.
    pub fn depth(self) -> usize {
        let inner = self.items().chain(self.children(Kind::Object)).map(Self::depth);
        usize::from(self.is_container()) + inner.max().unwrap_or(0)
    }

    /// Whether some object has a key twice. Parsers disagree on what that means.
    pub fn has_repeated_key(self) -> bool {
        let mut keys = Vec::new();
        self.descendants().filter(|node| node.kind() == Kind::Object).any(|object| {
            keys.clear();
            keys.extend(object.members().map(|(key, _)| key));
            keys.sort_unstable_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b)));
            keys.windows(2).any(|pair| pair[0] == pair[1])
        })
    }

    /// Gives each array and object exactly the room that it needs: grown step by step, small ones
    /// take four times that.
    pub fn to_value(self) -> Value {
        match self.kind() {
            Kind::Null => Value::Null,
            Kind::Bool => self.as_bool().into(),
            Kind::Number => self.as_number().into(),
            Kind::String => self.unquoted().into(),
            Kind::Array => {
                let mut array = Vec::with_capacity(self.items().count());
                array.extend(self.items().map(Self::to_value));
                Value::Array(array)
            }
            Kind::Object => Value::Object(self.to_object(|_, value| value.to_value())),
        }
    }

    pub fn to_object(self, mut value_of: impl FnMut(&str, Self) -> Value) -> Object {
        let mut object = Object::with_capacity(self.members().count());
        for (key, value) in self.members() {
            let value = value_of(&key, value);
            object.insert(key.into_owned(), value);
        }
        object
    }

    /// Writes what its [`Value`] would: no blanks, and no escape that is not needed.
    pub fn write(self, out: &mut Vec<u8>) {
        let (kind, brackets, separators) = match self.kind() {
            Kind::Array => (Kind::Array, b"[]", b",,"),
            Kind::Object => (Kind::Object, b"{}", b",:"),
            _ if self.token().has_escape() => return super::write(out, &self.unquoted()),
            _ => return out.extend_from_slice(self.literal().as_bytes()),
        };
        out.push(brackets[0]);
        for (position, child) in self.children(kind).enumerate() {
            if position > 0 {
                out.push(separators[position % 2]);
            }
            child.write(out);
        }
        out.push(brackets[1]);
    }

    /// Which of its text's values it is.
    pub fn index(self) -> usize {
        self.index
    }

    #[inline]
    fn token(self) -> Token {
        self.tokens[self.index]
    }

    /// The index of the first token that is no part of it.
    #[inline]
    fn after(self) -> usize {
        if self.is_container() { self.token().end() } else { self.index + 1 }
    }

    #[inline]
    fn literal(self) -> &'a str {
        &self.source[self.token().start()..self.token().end()]
    }

    #[inline]
    fn unquoted(self) -> Cow<'a, str> {
        let token = self.token();
        if token.has_escape() {
            Cow::Owned(serde_json::from_str(self.literal()).expect("the text has been checked"))
        } else {
            Cow::Borrowed(&self.source[token.start() + 1..token.end() - 1])
        }
    }

    #[inline]
    fn children(self, kind: Kind) -> Children<'a> {
        let end = if self.kind() == kind { self.token().end() } else { 0 };
        Children { next: Self { index: self.index + 1, ..self }, end }
    }
}

#[derive(Clone)]
pub struct Children<'a> {
    next: Node<'a>,
    end: usize,
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        let child = Some(self.next).filter(|child| child.index < self.end)?;
        self.next.index = child.after();
        Some(child)
    }
}

#[derive(Clone)]
pub struct Members<'a>(Children<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (Cow<'a, str>, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?.unquoted(), self.0.next()?))
    }

    fn count(self) -> usize {
        self.0.count() / 2
    }
}
