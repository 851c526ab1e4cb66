//! Destinations, and the ids that carry them from a search to a detail tool.

use serde_json::Value;

use crate::arguments::{Arguments, ToolError};

/// How many results a search has.
pub(crate) const RESULTS: u32 = 5;

/// A destination in the form that an id can hold: `new-york`.
#[derive(Clone)]
pub(crate) struct Destination(String);

impl Destination {
    pub(crate) fn new(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let slug = words.collect::<Vec<_>>().join("-");
        (!slug.is_empty()).then_some(Self(slug))
    }

    pub(crate) fn from_argument(args: Arguments, field: &'static str) -> Result<Self, ToolError> {
        Self::new(args.text(field)).ok_or(ToolError::NotAPlace { field })
    }

    pub(crate) fn slug(&self) -> &str {
        &self.0
    }

    /// `New York`.
    pub(crate) fn name(&self) -> String {
        self.0.split('-').map(capitalise).collect::<Vec<_>>().join(" ")
    }
}

pub(crate) fn capitalise(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Takes apart an id of the form `<kind>_<part>…_<number>`, where the number is a search result's.
pub(crate) fn split_id<'a, const PARTS: usize>(
    id: &'a str,
    kind: &str,
) -> Option<([&'a str; PARTS], u32)> {
    let (parts, number) = id.strip_prefix(kind)?.strip_prefix('_')?.rsplit_once('_')?;
    let number = number.parse().ok().filter(|number| (1..=RESULTS).contains(number))?;
    Some((parts.split('_').collect::<Vec<_>>().try_into().ok()?, number))
}

/// A search's results, in rising order of the field `price`.
pub(crate) fn cheapest_first(price: &str, result: impl FnMut(u32) -> Value) -> Vec<Value> {
    let mut results: Vec<_> = (1..=RESULTS).map(result).collect();
    results.sort_by_key(|result| result[price].as_u64());
    results
}
