//! A page's parameters as they were typed, so that its forms and links can repeat them.

use http::Uri;
use serde::de::DeserializeOwned;
use url::form_urlencoded;

use crate::PageError;

#[derive(Clone, Debug)]
pub struct Query {
    path: String,
    /// Without `format`, and without the blank fields that a form sends.
    pairs: Vec<(String, String)>,
    format: Option<String>,
    /// The page says that it passed over these.
    pub(crate) ignored: Vec<String>,
}

impl Query {
    pub(crate) fn of(uri: &Uri) -> Self {
        let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let mut pairs: Vec<_> =
            pairs.map(|(name, value)| (name.into_owned(), value.trim().to_owned())).collect();
        pairs.retain(|(name, value)| !value.is_empty() && !is_tracking(name));
        let format = pairs.extract_if(.., |(name, _)| name == "format").last().map(|pair| pair.1);
        Self { path: uri.path().into(), pairs, format, ignored: Vec::new() }
    }

    /// Another page's address, to which parameters can be added.
    pub fn to(path: &str) -> Self {
        Self { path: path.into(), pairs: Vec::new(), format: None, ignored: Vec::new() }
    }

    pub(crate) fn asks_for_json(&self) -> bool {
        self.format.as_deref() == Some("json")
    }

    /// A mistyped filter would show everything, as if it all matched. So a script is refused, and
    /// a person is told.
    pub fn only(mut self, known: &[&str], is_for_script: bool) -> Result<Self, PageError> {
        if self.format.is_some() && !self.asks_for_json() {
            return Err(PageError::bad_request("`format` can only be json."));
        }
        let unknown = self.pairs.extract_if(.., |(name, _)| !known.contains(&name.as_str()));
        self.ignored = unknown.map(|(name, _)| name).collect();
        match self.ignored.first().filter(|_| is_for_script) {
            None => Ok(self),
            Some(name) => Err(PageError::bad_request(format!(
                "There is no parameter `{name}`. There are: {}.",
                known.join(", ")
            ))),
        }
    }

    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Empty when it is not set.
    pub fn get(&self, wanted: &str) -> &str {
        self.pairs().rfind(|(name, _)| *name == wanted).map_or("", |(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        !self.get(name).is_empty()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, PageError> {
        let text =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(self.pairs()).finish();
        serde_urlencoded::from_str(&text).map_err(|error| {
            PageError::bad_request(format!("The query string cannot be read: {error}."))
        })
    }

    /// Whether each word of the search, `q`, is in one of `texts`.
    pub fn finds<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> bool {
        if !self.has("q") {
            return true;
        }
        let text = texts.into_iter().collect::<Vec<_>>().join(" ").to_lowercase();
        self.get("q").to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// The same with one parameter replaced or, by an empty value, removed.
    #[must_use]
    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let (mut query, value) = (self.clone(), value.to_string());
        query.pairs.retain(|(other, _)| other != name);
        query.pairs.extend((!value.is_empty()).then(|| (name.into(), value)));
        query
    }

    /// The same parameters for another page.
    #[must_use]
    pub fn at(&self, path: &str) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    pub fn path(&self) -> &str {
        &self.path
    }
}

/// The address, for a link.
impl std::fmt::Display for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(self.pairs()).finish();
        write!(f, "{}{}{query}", self.path, if query.is_empty() { "" } else { "?" })
    }
}

/// What mail and chat programs add to a link.
fn is_tracking(name: &str) -> bool {
    name.starts_with("utm_") || name.ends_with("clid")
}
