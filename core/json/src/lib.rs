//! Reading, naming and pointing into JSON from outside.
//!
//! Every byte of a call passes here. As a crate of its own, it is compiled for speed while the
//! validator beside it is compiled for size.

mod decimal;
mod node;
mod outline;
mod parse;

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use self::{
    decimal::Decimal,
    node::{Children, Kind, Members, Node},
    parse::{JsonError, MAX_DEPTH, MAX_VALUES, Text, parse},
};

/// A JSON object that keeps its key order.
pub type Object = serde_json::Map<String, Value>;

/// Compact JSON text of a value whose map keys are all strings, as every wire type's are.
pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    // Most messages fit, which saves growing to their size step by step.
    let mut bytes = Vec::with_capacity(1024);
    write(&mut bytes, value);
    bytes
}

pub fn write(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("wire types have string keys");
}

/// The SHA-256 of a value's compact JSON, in hex.
pub fn content_hash(value: &impl Serialize) -> String {
    hex::encode(Sha256::digest(to_bytes(value)))
}

/// A value as text, indented if `model` is.
pub fn to_text_like(model: &str, value: &Value) -> String {
    if model.trim().contains('\n') { format!("{value:#}") } else { value.to_string() }
}

/// Extends a JSON pointer by one key.
pub fn pointer_to(parent: &str, key: &str) -> String {
    format!("{parent}/{}", jsonptr::Token::new(key).encoded())
}

/// The keys and indexes that a JSON pointer leads through; none if it is no pointer.
pub fn pointer_steps(pointer: &str) -> impl Iterator<Item = String> {
    let tokens = jsonptr::Pointer::parse(pointer).into_iter().flat_map(jsonptr::Pointer::tokens);
    tokens.map(|token| token.decoded().into_owned())
}

/// The pointer to a value's parent, and the value's key there.
pub fn split_pointer(pointer: &str) -> Option<(&str, String)> {
    let (parent, key) = jsonptr::Pointer::parse(pointer).ok()?.split_back()?;
    Some((parent.as_str(), key.decoded().into_owned()))
}

/// The object under `key`, made first if it is absent or something else.
pub fn object_at<'a>(parent: &'a mut Object, key: &str) -> &'a mut Object {
    let slot = parent.entry(key).or_insert(Value::Null);
    if !slot.is_object() {
        *slot = Object::new().into();
    }
    slot.as_object_mut().expect("made an object just above")
}

/// The fields of a `json!({..})` literal; anything but an object gives none.
pub fn into_object(value: Value) -> Object {
    match value {
        Value::Object(object) => object,
        _ => Object::new(),
    }
}
