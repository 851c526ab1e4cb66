//! The query string of the lists of calls and conversations.

use askama::Template;
use portico_telemetry::{CallKey, CallQuery, parse_query};
use portico_web::{PageError, Visit};
use serde::Deserialize;

/// What picks calls out, as against `limit` and `cursor`, which only page through them.
const FILTERS: [&str; 7] = ["vertical", "tool", "status", "conversation", "id", "since", "until"];

/// The parameters as they were typed, so that the form and the links can repeat them.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub(crate) struct Filter(Vec<(String, String)>);

impl Filter {
    pub(crate) fn query(&self, visit: &Visit) -> Result<CallQuery, PageError> {
        // A mistyped filter would otherwise show every call, as if they all matched.
        let is_known = |name| FILTERS.contains(&name) || ["limit", "cursor"].contains(&name);
        if let Some((name, _)) = self.pairs().find(|(name, _)| !is_known(name)) {
            return Err(PageError::bad_request(format!(
                "There is no parameter `{name}`. There are: {}, limit, cursor.",
                FILTERS.join(", ")
            )));
        }
        let query = parse_query(self.pairs())
            .map_err(|error| PageError::bad_request(format!("{error}.")))?;
        if let Some(vertical) = &query.vertical {
            visit.require(vertical)?;
        }
        Ok(query)
    }

    /// Empty when it is not set.
    pub(crate) fn get(&self, wanted: &str) -> &str {
        self.pairs().rfind(|(name, _)| *name == wanted).map_or("", |(_, value)| value)
    }

    pub(crate) fn narrows(&self) -> bool {
        self.pairs().any(|(name, _)| FILTERS.contains(&name))
    }

    /// The address of `path` under this filter, with one parameter replaced or, if empty, removed.
    pub(crate) fn link(&self, path: &str, name: &str, value: &str) -> String {
        let others = self.pairs().filter(|(other, _)| *other != name);
        let pairs: Vec<_> = others.chain((!value.is_empty()).then_some((name, value))).collect();
        match serde_urlencoded::to_string(pairs) {
            Ok(query) if !query.is_empty() => format!("{path}?{query}"),
            _ => path.into(),
        }
    }

    fn pairs(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

#[derive(Template)]
#[template(path = "filter.html")]
pub(crate) struct FilterForm<'a> {
    pub(crate) path: &'static str,
    pub(crate) filter: &'a Filter,
    pub(crate) verticals: Vec<&'a str>,
}

impl FilterForm<'_> {
    /// The choices, and what the URL asks for if that is none of them.
    fn options<'a>(&'a self, name: &str, choices: &[&'a str]) -> Vec<(&'a str, bool)> {
        let chosen = self.filter.get(name);
        let unlisted = Some(chosen).filter(|it| !it.is_empty() && !choices.contains(it));
        choices.iter().copied().chain(unlisted).map(|it| (it, it == chosen)).collect()
    }

    /// The address of the page that starts behind `next`, or of the first page.
    pub(crate) fn page_link(&self, next: Option<&CallKey>) -> String {
        self.filter.link(self.path, "cursor", &next.map(CallKey::to_string).unwrap_or_default())
    }
}
