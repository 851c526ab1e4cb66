//! The rules, through the crate's public API.

#![allow(clippy::unwrap_used, unreachable_pub)]

mod corpus;
mod enrichment;
mod gate;
mod hints;
mod inputs;
mod likeness;
mod manuals;
mod personal;
mod widgets;
mod wording;

use std::collections::BTreeMap;

use portico_conformance::{Finding, RuleSet, Rulebook, Severity, Subject, Verdict, check};
use portico_protocol::{Namespace, Offer, Tool, VerticalId};
use serde_json::{Value, json};

pub const CARD: &str = "ui://card.html";

/// A tool that no rule has anything against, with these fields in place of its own.
pub fn tool(fields: Value) -> Tool {
    let clean = json!({
        "name": "search_hotels",
        "title": "Search hotels",
        "description": "Searches hotels by destination and dates.",
        "inputSchema": {"type": "object"},
        "outputSchema": {"type": "object"},
        "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false},
    });
    Tool(overlay(clean, fields))
}

/// The same for the `resources/read` result of [`CARD`].
pub fn widget(fields: Value) -> Value {
    let clean = json!({
        "uri": CARD,
        "mimeType": "text/html;profile=mcp-app",
        "text": "<p>A card</p>",
        "_meta": {"ui": {"csp": {}, "domain": "https://hotel.example"}},
    });
    json!({"contents": [overlay(clean, fields)]})
}

/// A null removes a field that `base` has.
fn overlay(mut base: Value, fields: Value) -> Value {
    let members = base.as_object_mut().unwrap();
    for (key, value) in fields.as_object().unwrap() {
        if !value.is_null() || members.shift_remove(key).is_none() {
            members.insert(key.clone(), value.clone());
        }
    }
    base
}

pub struct Team {
    pub id: VerticalId,
    pub namespace: Namespace,
    pub offer: Offer,
    pub rulebook: Rulebook,
}

impl Team {
    pub fn new(id: &str, tools: impl IntoIterator<Item = Tool>) -> Self {
        let widgets = Some(BTreeMap::from([(CARD.into(), widget(json!({})))]));
        let offer = Offer { tools: tools.into_iter().collect(), widgets, ..Offer::default() };
        Self { id: id.into(), namespace: Namespace::new(id), offer, rulebook: Rulebook::default() }
    }

    pub fn with_tool(fields: Value) -> Self {
        Self::new("hotel", [tool(fields)])
    }

    pub fn with_widget(fields: Value) -> Self {
        let mut team = Self::with_tool(json!({"_meta": {"ui": {"resourceUri": CARD}}}));
        team.offer.widgets = Some(BTreeMap::from([(CARD.into(), widget(fields))]));
        team
    }

    pub fn under(self, rules: RuleSet) -> Self {
        Self { rulebook: rules.into(), ..self }
    }

    pub fn subject(&self) -> Subject<'_> {
        let Self { id, namespace, offer, rulebook } = self;
        Subject { vertical: id, namespace, offer, rulebook, url: None }
    }

    pub fn verdict(&self) -> Verdict {
        check(self.subject())
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.verdict().findings().cloned().collect()
    }

    /// The worst that one rule makes of it.
    pub fn severity(&self, rule: &str) -> Option<Severity> {
        self.findings().iter().filter(|it| it.rule == rule).map(|it| it.severity).max()
    }
}

/// Runs a table whose lines start with `error`, `warning` or `fine`, and shows every line that is off.
#[track_caller]
pub fn assert_table(rule: &str, table: &str, team: impl Fn(&[&str]) -> Team) {
    let lines = table.lines().map(str::trim).filter(|line| !line.is_empty());
    let wrong = lines.filter_map(|line| {
        let cells: Vec<_> = line.split(" | ").map(str::trim).collect();
        let severity = team(&cells[1..]).severity(rule);
        let found = severity.map_or("fine".into(), |severity| severity.to_string());
        (found != cells[0]).then(|| format!("got {found}: {line}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{rule}:\n{}", wrong.join("\n"));
}
