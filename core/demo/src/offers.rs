//! What the verticals that make up offers share: their results' ending, and their ids.

use portico::ToolError;
use schemars::JsonSchema;
use serde::Serialize;

/// How many results a search has.
pub(crate) const RESULTS: u32 = 5;

pub(crate) type Answer<T> = Result<Priced<T>, ToolError>;

#[derive(JsonSchema, Serialize)]
pub(crate) struct Priced<T> {
    #[serde(flatten)]
    offers: T,
    /// The currency of all prices.
    currency: Currency,
    /// Says that the data is made up.
    notice: &'static str,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Eur,
}

pub(crate) fn priced<T>(offers: T) -> Answer<T> {
    let notice = "Demo data: every offer and price is made up.";
    Ok(Priced { offers, currency: Currency::Eur, notice })
}

/// A search's results, in rising order of price.
pub(crate) fn cheapest_first<T, P: Ord>(
    price: fn(&T) -> P,
    result: impl FnMut(u32) -> T,
) -> Vec<T> {
    let mut results: Vec<_> = (1..=RESULTS).map(result).collect();
    results.sort_by_key(price);
    results
}

/// Takes apart an id of the form `<kind>_<part>…_<number>`, where the number is a search result's.
pub(crate) fn split_id<'a, const PARTS: usize>(
    id: &'a str,
    kind: &str,
) -> Option<([&'a str; PARTS], u32)> {
    let (parts, number) = id.trim().strip_prefix(kind)?.strip_prefix('_')?.rsplit_once('_')?;
    let number = number.parse().ok().filter(|number| (1..=RESULTS).contains(number))?;
    Some((parts.split('_').collect::<Vec<_>>().try_into().ok()?, number))
}

pub(crate) fn unknown_id(field: &str) -> ToolError {
    ToolError::new(format!("This {field} does not exist. Use one that the search returned."))
}

/// An enum's value as JSON has it, for an id or a seed.
pub(crate) fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}
