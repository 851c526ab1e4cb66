//! Building and reading items, each of which names its format.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::AttributeValue;

use crate::{StoreError, keys};

pub type Item = HashMap<String, AttributeValue>;

/// The format of every item but rollups and the ledger's.
pub const FORMAT: u64 = 1;
pub const FORMAT_ATTRIBUTE: &str = "fmt";

pub fn text(value: impl Into<String>) -> AttributeValue {
    AttributeValue::S(value.into())
}

pub fn number(value: impl ToString) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

/// An item with only its key and format.
pub fn new(key: keys::Key) -> Item {
    let mut item = Item::from(key);
    item.insert(FORMAT_ATTRIBUTE.into(), number(FORMAT));
    item
}

/// Call this before reading anything else of an item.
pub fn check_format(item: &Item) -> Result<(), StoreError> {
    format_up_to(item, FORMAT).map(drop)
}

/// For an item that has newer formats.
pub fn format_up_to(item: &Item, known: u64) -> Result<u64, StoreError> {
    match number_at(item, FORMAT_ATTRIBUTE)? {
        found if found > known => Err(StoreError::NewerFormat { found, known }),
        found => Ok(found),
    }
}

pub fn text_at<'a>(item: &'a Item, name: &str) -> Result<&'a str, StoreError> {
    let value = item.get(name).and_then(|value| value.as_s().ok());
    value.map(String::as_str).ok_or_else(|| damaged(item, name))
}

pub fn number_at(item: &Item, name: &str) -> Result<u64, StoreError> {
    let value = item.get(name).and_then(|value| value.as_n().ok()?.parse().ok());
    value.ok_or_else(|| damaged(item, name))
}

pub fn damaged(item: &Item, attribute: &str) -> StoreError {
    let part =
        |name| item.get(name).and_then(|value| value.as_s().ok()).map_or("?", String::as_str);
    StoreError::Damaged(format!("{} {} has no valid `{attribute}`", part(keys::PK), part(keys::SK)))
}
