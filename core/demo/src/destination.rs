use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// A place as the caller wrote it, which has at least one letter or digit.
#[derive(Clone, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String")]
#[schemars(!try_from)]
pub(crate) struct Destination(#[schemars(length(min = 1, max = 200))] String);

impl TryFrom<String> for Destination {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::new(&name).ok_or("names no place. Give a city or region, such as Berlin.")
    }
}

impl Destination {
    pub(crate) fn new(name: &str) -> Option<Self> {
        Some(Self(name.trim().into())).filter(|place| !place.slug().is_empty())
    }

    pub(crate) fn as_written(&self) -> &str {
        &self.0
    }

    /// The form that an id can hold: `new-york`.
    pub(crate) fn slug(&self) -> String {
        let name = self.0.to_lowercase();
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-")
    }

    /// `New York`.
    pub(crate) fn name(&self) -> String {
        self.slug().split('-').map(capitalise).collect::<Vec<_>>().join(" ")
    }
}

pub(crate) fn capitalise(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
