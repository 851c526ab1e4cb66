//! What changed beside the tools: widgets and prompts.

use std::collections::{BTreeMap, BTreeSet};

use portico_ledger::Edit;
use portico_protocol::{Namespace, widget};
use portico_releases::changed_fields;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{listing::Listing, output::one_line};

#[derive(Default, Serialize)]
pub(super) struct Others {
    widgets: Vec<Other>,
    prompts: Vec<Other>,
}

#[derive(Serialize)]
struct Other {
    name: String,
    change: Edit,
    details: Vec<String>,
}

type ByName = BTreeMap<String, Value>;

impl Others {
    /// Empty where either side is a saved list, which has only tools.
    pub(super) fn between(old: &Listing, new: &Listing) -> Self {
        let Some((was, is)) = definitions(old, new).zip(definitions(new, old)) else {
            return Self::default();
        };
        Self {
            widgets: compare(&was.0, &is.0, of_widget),
            prompts: compare(&was.1, &is.1, of_prompt),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.widgets.is_empty() && self.prompts.is_empty()
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (heading, others) in [("WIDGETS", &self.widgets), ("PROMPTS", &self.prompts)] {
            lines.extend(others.first().map(|_| heading.to_owned()));
            for Other { name, change, details } in others {
                let change = match change {
                    Edit::Added => "added",
                    Edit::Changed => "changed",
                    Edit::Removed => "removed",
                };
                lines.push(format!("  {}: {change}", one_line(name)));
                lines.extend(details.iter().map(|detail| format!("    {}", one_line(detail))));
            }
            lines.extend(others.first().map(|_| String::new()));
        }
        lines
    }
}

/// Widgets and prompts, under the names that they would have in `other` if that alone is a release.
fn definitions(listing: &Listing, other: &Listing) -> Option<(ByName, ByName)> {
    let offer = listing.release.as_ref().unwrap_or(&listing.offer);
    let namespace = other.published_under.clone().filter(|_| listing.published_under.is_none());
    let namespace: Namespace = namespace.unwrap_or_default();
    let widgets = offer.widgets.as_ref()?.iter().map(|(uri, body)| {
        let listed = offer.resources.iter().filter(|entry| entry["uri"] == uri.as_str());
        let listed = listed.flat_map(|entry| widget::domains(&entry["_meta"]));
        let domains: BTreeSet<_> = widget::body_domains(body).chain(listed).collect();
        (
            namespace.encode_uri(uri).into_owned(),
            json!({"content": body["contents"][0], "domains": domains}),
        )
    });
    let prompts = offer.prompts.iter().filter_map(|prompt| {
        let (name, mut prompt) = (namespace.public_name(prompt["name"].as_str()?), prompt.clone());
        prompt["name"] = json!(name);
        Some((name.to_string(), prompt))
    });
    Some((widgets.collect(), prompts.collect()))
}

fn compare(was: &ByName, is: &ByName, describe: fn(&Value, &Value) -> Vec<String>) -> Vec<Other> {
    let names: BTreeSet<_> = was.keys().chain(is.keys()).collect();
    let other = |name: &String| {
        let (change, details) = match (was.get(name), is.get(name)) {
            (Some(was), Some(is)) if was == is => return None,
            (Some(was), Some(is)) => (Edit::Changed, describe(was, is)),
            (None, is) => (Edit::Added, new_domains(&Value::Null, is?).collect()),
            (_, None) => (Edit::Removed, Vec::new()),
        };
        Some(Other { name: name.clone(), change, details })
    };
    names.into_iter().filter_map(other).collect()
}

fn of_widget(was: &Value, is: &Value) -> Vec<String> {
    let fields =
        changed_fields(&was["content"], &is["content"]).into_iter().map(|at| match at.as_str() {
            "/text" | "/blob" => "its HTML changed".into(),
            _ => format!("{at} changed"),
        });
    new_domains(was, is).chain(fields).collect()
}

fn of_prompt(was: &Value, is: &Value) -> Vec<String> {
    changed_fields(was, is).into_iter().map(|at| format!("{at} changed")).collect()
}

fn new_domains<'a>(was: &'a Value, is: &'a Value) -> impl Iterator<Item = String> + 'a {
    let known = was["domains"].as_array();
    let new = is["domains"].as_array().into_iter().flatten();
    let new = new.filter(move |domain| known.is_none_or(|known| !known.contains(domain)));
    new.filter_map(|domain| Some(format!("it may newly reach {}", domain.as_str()?)))
}
