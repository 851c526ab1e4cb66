//! What of a call may be recorded.

use jsonptr::Pointer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Finder, Sensitive,
    kinds::credential::is_secret_name,
    placeholder::{self, CUT, UNDECLARED},
    subschemas::Subschemas,
};

/// Past these bounds a value is recorded as its type, so that a record stays small.
const MOST_BYTES: usize = 4096;
const MOST_ENTRIES: usize = 50;
const MOST_LEVELS: usize = 8;
/// A secret that starts before a text is cut is still recognised by this much of the rest.
const LOOK_PAST_CUT: usize = 4096;

const LOCATION_KEYS: [&str; 11] = [
    "coordinates",
    "coords",
    "geolocation",
    "lat",
    "latitude",
    "lng",
    "lon",
    "longitude",
    "openai/userLocation",
    "user_location",
    "userLocation",
];

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Declared keys and types, such as `<string>` and `<boolean>`: no value that a user gave.
    /// Undeclared keys are counted under `<undeclared>`, except a respelling such as `check_in` for
    /// `checkIn`. Errors are in the proxy's own words, and an unknown tool is `<unknown>`.
    #[default]
    Shapes,
    /// Also booleans, and values that the schema lists in an `enum` or `const`.
    Choices,
    /// Other values, keys, error texts and tool names too, with whatever is recognised as sensitive
    /// taken out, and cut to `MAX_QUERY_LOG_LENGTH`.
    Masked,
}

#[derive(Clone, Copy, Debug)]
pub struct Masker {
    pub mode: Mode,
    /// In characters.
    pub longest_text: usize,
}

impl Masker {
    /// The arguments as they may be recorded. The fields in `keep`, such as `guests[].age`, are
    /// treated as under [`Mode::Masked`].
    pub fn arguments(self, arguments: &Value, schema: Option<&Value>, keep: &[String]) -> Value {
        let mut walk = Walk { masker: self, keep, path: String::new(), room: MOST_BYTES };
        walk.value(arguments, &Subschemas::root(schema), self.mode, 0)
    }

    /// Free text, redacted and cut short.
    pub fn text(self, text: &str) -> String {
        let longest = self.longest_text.min(MOST_BYTES);
        let examined = &text[..text.floor_char_boundary(4 * longest + LOOK_PAST_CUT)];
        let mut redacted = Finder::ALL.redact(examined).into_owned();
        let cut = redacted.char_indices().nth(longest).map(|(index, _)| index);
        if cut.is_some() || examined.len() < text.len() {
            redacted.truncate(cut.unwrap_or(redacted.len()));
            redacted.push(CUT);
        }
        redacted
    }

    /// A JSON pointer as a field such as `guests[].age`, without the keys that a caller made up.
    pub fn field(self, pointer: &str, schema: Option<&Value>) -> String {
        let (mut field, mut place) = (String::new(), Subschemas::root(schema));
        let steps = Pointer::parse(pointer).into_iter().flat_map(Pointer::tokens);
        for step in steps.take(MOST_LEVELS) {
            let name = step.decoded();
            if place.has_items() && name.parse::<usize>().is_ok() {
                field += "[]";
                place = place.items();
                continue;
            }
            let (key, below) = self.key(&name, &place, self.mode);
            field += if field.is_empty() { "" } else { "." };
            field += key.as_deref().unwrap_or(UNDECLARED);
            place = below;
        }
        field
    }

    /// The key as it may be recorded, if at all, and the place of its value.
    fn key<'a>(
        self,
        name: &str,
        place: &Subschemas<'a>,
        mode: Mode,
    ) -> (Option<String>, Subschemas<'a>) {
        match place.property(name) {
            Some(below) => (Some(name.into()), below),
            None if mode == Mode::Masked => (Some(self.text(name)), place.unknown()),
            None => (place.has_respelling(name).then(|| name.into()), place.unknown()),
        }
    }
}

struct Walk<'a> {
    masker: Masker,
    keep: &'a [String],
    path: String,
    /// Roughly how many more bytes may be recorded.
    room: usize,
}

impl Walk<'_> {
    fn value(&mut self, value: &Value, place: &Subschemas<'_>, mode: Mode, level: usize) -> Value {
        let is_kept = self.keep.iter().any(|kept| kept.trim_end_matches("[]") == self.path);
        let mode = if is_kept { Mode::Masked } else { mode };
        let fits = |entries: usize| entries <= MOST_ENTRIES && level < MOST_LEVELS;
        let recorded = match value {
            _ if self.room == 0 => placeholder::of(value),
            Value::Object(fields) if fits(fields.len()) => self.object(fields, place, mode, level),
            Value::Array(items) if fits(items.len()) => self.below("[]", |walk| {
                let place = place.items();
                items.iter().map(|item| walk.value(item, &place, mode, level + 1)).collect()
            }),
            _ if mode == Mode::Shapes => placeholder::of(value),
            Value::Bool(_) => value.clone(),
            Value::String(_) | Value::Number(_) if place.lists(value) => value.clone(),
            Value::String(text) if mode == Mode::Masked => self.masker.text(text).into(),
            Value::Number(number) if mode == Mode::Masked && is_plain(number.as_str()) => {
                value.clone()
            }
            _ => placeholder::of(value),
        };
        self.spend(recorded.as_str().unwrap_or_default());
        recorded
    }

    fn object(
        &mut self,
        fields: &Map<String, Value>,
        place: &Subschemas<'_>,
        mode: Mode,
        level: usize,
    ) -> Value {
        let mut recorded = Map::with_capacity(fields.len());
        for (name, value) in fields {
            // With no room left, only the schema's own keys are kept.
            let key_mode = if self.room == 0 { Mode::Shapes } else { mode };
            let (Some(key), below) = self.masker.key(name, place, key_mode) else { continue };
            self.spend(&key);
            let value = if LOCATION_KEYS.iter().any(|key| key.eq_ignore_ascii_case(name)) {
                placeholder::of(value)
            } else if is_secret_name(name) || is_short_secret_name(name) {
                match value {
                    Value::String(_) if mode == Mode::Masked => {
                        Sensitive::Credential.marker().into()
                    }
                    _ => placeholder::of(value),
                }
            } else {
                self.below(name, |walk| walk.value(value, &below, mode, level + 1))
            };
            recorded.insert(key, value);
        }
        if recorded.len() < fields.len() {
            recorded.insert(UNDECLARED.into(), (fields.len() - recorded.len()).into());
        }
        recorded.into()
    }

    fn below(&mut self, step: &str, visit: impl FnOnce(&mut Self) -> Value) -> Value {
        let length = self.path.len();
        if !self.keep.is_empty() {
            self.path += if length == 0 || step == "[]" { "" } else { "." };
            self.path += step;
        }
        let value = visit(self);
        self.path.truncate(length);
        value
    }

    fn spend(&mut self, text: &str) {
        self.room = self.room.saturating_sub(text.len() + 4);
    }
}

/// Names that are too common to redact in a result, but not worth the risk in a record.
fn is_short_secret_name(name: &str) -> bool {
    ["cvc", "cvv", "otp", "pin", "pwd", "token"]
        .iter()
        .any(|secret| secret.eq_ignore_ascii_case(name))
}

fn is_plain(number: &str) -> bool {
    number.len() <= 40 && Finder::ALL.find(number).is_empty()
}
