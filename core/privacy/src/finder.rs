use std::{borrow::Cow, ops::Range};

use portico_json::{Kind, Node};
use serde_json::{Map, Value};

use crate::{
    Sensitive,
    kinds::{Setting, Strictness, card, credential, email, iban, phone},
};

/// As in `a@b.de`.
const SHORTEST_OF_ANY_KIND: usize = 6;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Found {
    pub kind: Sensitive,
    /// In bytes.
    pub range: Range<usize>,
}

/// Looks for chosen kinds of sensitive values. It costs nothing to make.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Finder {
    kinds: u8,
    /// No value of those kinds is shorter, and most strings of a result are.
    shortest: usize,
    strictness: Strictness,
}

impl Finder {
    /// For what is recorded: every kind, and whatever might be one.
    pub const ALL: Self =
        Self { kinds: u8::MAX, shortest: SHORTEST_OF_ANY_KIND, strictness: Strictness::Suspected };

    /// For what is passed on: a credential or a card counts only if its form or its name leaves no
    /// doubt, so that links, ids and source code stay whole.
    pub fn new(kinds: impl IntoIterator<Item = Sensitive>) -> Self {
        let add = |finder: Self, kind: Sensitive| {
            let shortest = match kind {
                Sensitive::Credential | Sensitive::Card => credential::SHORTEST,
                Sensitive::Email | Sensitive::Phone | Sensitive::Iban => SHORTEST_OF_ANY_KIND,
            };
            Self {
                kinds: finder.kinds | 1 << kind as u8,
                shortest: finder.shortest.min(shortest),
                ..finder
            }
        };
        kinds.into_iter().fold(Self { kinds: 0, shortest: usize::MAX, ..Self::default() }, add)
    }

    /// For what only a widget sees: it leaves the keys and tokens that a browser may be meant to have.
    pub fn for_widget(self) -> Self {
        Self { strictness: Strictness::ServerOnly, ..self }
    }

    fn wants(self, kind: Sensitive) -> bool {
        self.kinds >> kind as u8 & 1 == 1
    }

    /// Every value in `text`, in order. Values that overlap count as one.
    #[inline]
    pub fn find(self, text: &str) -> Vec<Found> {
        self.find_in(text, self.top())
    }

    #[inline]
    fn find_in(self, text: &str, setting: Setting<'_>) -> Vec<Found> {
        if text.len() < self.shortest { Vec::new() } else { self.search(text, setting) }
    }

    /// The setting of what is in no JSON field.
    fn top(self) -> Setting<'static> {
        Setting { strictness: self.strictness, field: "", parent: "" }
    }

    fn search(self, text: &str, setting: Setting<'_>) -> Vec<Found> {
        let (bytes, mut found) = (text.as_bytes(), Vec::new());
        if self.wants(Sensitive::Credential) {
            find_each(
                Sensitive::Credential,
                |from| credential::find(bytes, from, setting),
                &mut found,
            );
        }
        if self.wants(Sensitive::Card) {
            find_each(Sensitive::Card, |from| card::find(bytes, from, setting), &mut found);
        }
        if self.wants(Sensitive::Email) {
            find_each(Sensitive::Email, |from| email::find(text, from), &mut found);
        }
        let has_digits = (self.wants(Sensitive::Iban) || self.wants(Sensitive::Phone))
            && bytes.iter().filter(|byte| byte.is_ascii_digit()).count() >= phone::FEWEST_DIGITS;
        if has_digits && self.wants(Sensitive::Iban) {
            find_each(Sensitive::Iban, |from| iban::find(bytes, from), &mut found);
        }
        if has_digits && self.wants(Sensitive::Phone) {
            find_each(Sensitive::Phone, |from| phone::find(bytes, from), &mut found);
        }
        if found.len() > 1 {
            join_overlaps(&mut found);
        }
        found
    }

    /// Puts each value's [`Sensitive::marker`] in its place.
    pub fn redact(self, text: &str) -> Cow<'_, str> {
        match self.find(text).as_slice() {
            [] => text.into(),
            found => with_markers(text, found).into(),
        }
    }

    /// Redacts the strings and keys of `value`, and adds the kinds that it found to `kinds`, each
    /// once. Here a field's name counts too: `password` for a string, `cardNumber` for a number.
    pub fn redact_json(self, value: &mut Value, kinds: &mut Vec<Sensitive>) {
        self.redact_value(value, self.top(), kinds);
    }

    /// Whether [`Self::redact_json`] would change `value`.
    pub fn finds_in(self, value: Node<'_>) -> bool {
        self.finds_within(value, self.top())
    }

    fn finds_within(self, value: Node<'_>, setting: Setting<'_>) -> bool {
        match value.kind() {
            Kind::String => value.as_str().is_some_and(|text| {
                self.is_named_secret(&text, setting) || !self.find_in(&text, setting).is_empty()
            }),
            Kind::Number => value.as_digits().is_some_and(|it| self.is_named_card(it, setting)),
            Kind::Array => value.items().any(|item| self.finds_within(item, setting)),
            Kind::Object => value.members().any(|(name, value)| {
                !self.find(&name).is_empty() || self.finds_within(value, setting.inside(&name))
            }),
            Kind::Null | Kind::Bool => false,
        }
    }

    /// Like [`Self::redact_json`], for one string.
    pub fn redact_string(self, text: &mut String, kinds: &mut Vec<Sensitive>) {
        self.redact_text(text, self.top(), kinds);
    }

    fn redact_value(self, value: &mut Value, setting: Setting<'_>, kinds: &mut Vec<Sensitive>) {
        if let Some(kind) = self.kind_by_name(value, setting) {
            *value = kind.marker().into();
            return note(kinds, kind);
        }
        match value {
            Value::String(text) => self.redact_text(text, setting, kinds),
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.redact_value(item, setting, kinds));
            }
            Value::Object(fields) => self.redact_fields(fields, setting, kinds),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn redact_text(self, text: &mut String, setting: Setting<'_>, kinds: &mut Vec<Sensitive>) {
        let found = self.find_in(text, setting);
        if !found.is_empty() {
            *text = with_markers(text, &found);
            found.iter().for_each(|found| note(kinds, found.kind));
        }
    }

    fn redact_fields(
        self,
        fields: &mut Map<String, Value>,
        outer: Setting<'_>,
        kinds: &mut Vec<Sensitive>,
    ) {
        let mut has_sensitive_key = false;
        for (name, value) in fields.iter_mut() {
            has_sensitive_key |= !self.find(name).is_empty();
            self.redact_value(value, outer.inside(name), kinds);
        }
        if has_sensitive_key {
            for (position, (mut name, value)) in std::mem::take(fields).into_iter().enumerate() {
                self.redact_string(&mut name, kinds);
                if fields.contains_key(&name) {
                    name = format!("{name} {position}");
                }
                fields.insert(name, value);
            }
        }
    }

    fn kind_by_name(self, value: &Value, setting: Setting<'_>) -> Option<Sensitive> {
        match value {
            Value::String(text) if self.is_named_secret(text, setting) => {
                Some(Sensitive::Credential)
            }
            Value::Number(it) if self.is_named_card(it.as_str(), setting) => Some(Sensitive::Card),
            _ => None,
        }
    }

    fn is_named_secret(self, text: &str, setting: Setting<'_>) -> bool {
        self.wants(Sensitive::Credential)
            && credential::is_secret_field(setting.field, text, self.strictness)
    }

    /// A number has no groups of digits, so in a record too only its name can make it a card's.
    fn is_named_card(self, digits: &str, setting: Setting<'_>) -> bool {
        let by_name = Setting { strictness: Strictness::Unmistakable, ..setting };
        self.wants(Sensitive::Card)
            && digits.len() >= card::FEWEST_DIGITS
            && card::find(digits.as_bytes(), 0, by_name).is_some()
    }
}

fn find_each(
    kind: Sensitive,
    next: impl Fn(usize) -> Option<Range<usize>>,
    found: &mut Vec<Found>,
) {
    let mut from = 0;
    while let Some(range) = next(from) {
        from = range.end;
        found.push(Found { kind, range });
    }
}

fn join_overlaps(found: &mut Vec<Found>) {
    found.sort_by_key(|found| found.range.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
        }
        overlaps
    });
}

fn with_markers(text: &str, found: &[Found]) -> String {
    let (mut redacted, mut copied) = (String::with_capacity(text.len()), 0);
    for Found { kind, range } in found {
        redacted += &text[copied..range.start];
        redacted += kind.marker();
        copied = range.end;
    }
    redacted + &text[copied..]
}

fn note(kinds: &mut Vec<Sensitive>, kind: Sensitive) {
    if !kinds.contains(&kind) {
        kinds.push(kind);
    }
}
