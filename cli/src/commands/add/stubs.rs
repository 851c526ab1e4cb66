//! An overlay for each withheld tool, with every value left for a person to give.

use std::collections::BTreeSet;

use portico_conformance::{Finding, REQUIRED_HINTS, Rule, Severity, Verdict};
use portico_protocol::{Offer, Tool};
use toml_edit::Key;

use crate::output::one_line;

pub(super) fn for_withheld(vertical: &str, offer: &Offer, verdict: &Verdict) -> String {
    let mut lines = Vec::new();
    let mut named = BTreeSet::new();
    for (tool, outcome) in offer.tools.iter().zip(&verdict.tools).filter(|(_, it)| it.is_withheld())
    {
        let errors = || outcome.findings.iter().filter(|it| it.severity == Severity::Error);
        let keys: Vec<_> = errors().map(|finding| keys(tool, finding)).collect();
        lines.push(String::new());
        if keys.iter().any(|keys| !keys.is_empty())
            && !tool.name().is_empty()
            && named.insert(tool.name())
        {
            lines.push(format!(
                "[verticals.{}.tools.{}]",
                Key::new(vertical),
                Key::new(tool.name())
            ));
        } else {
            lines.push(comment(&format!(
                "{} is withheld until its team fixes it.",
                outcome.public_name
            )));
        }
        let mut offered = BTreeSet::new();
        for (finding, keys) in errors().zip(keys) {
            lines.push(comment(&format!("{}: {}", finding.rule, finding.message)));
            if keys.is_empty() {
                lines.push(comment(&format!("For the team: {}", finding.fix)));
            }
            offered.extend(keys);
        }
        lines.extend(offered);
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// The keys that could clear a finding, commented out and without values.
fn keys(tool: &Tool, finding: &Finding) -> Vec<String> {
    let hint = |(hint, when): (&str, &str)| format!("# annotations.{hint} =    # true if {when}");
    let hints = REQUIRED_HINTS.into_iter();
    let is_fatal = Rule::find(&finding.rule).is_ok_and(|rule| !rule.is_waivable());
    let is_judgement = finding.rule.starts_with("input_") || finding.rule == "generic_executor";
    match finding.path.as_str() {
        _ if is_fatal => Vec::new(),
        "/annotations" => {
            hints.filter(|(key, _)| !tool.0["annotations"][key].is_boolean()).map(hint).collect()
        }
        path if path.starts_with("/annotations/") && path.ends_with("Hint") => {
            hints.map(hint).collect()
        }
        "/description" => vec!["# description =    # what it does, and when to call it".into()],
        _ if is_judgement => {
            vec![format!("# waive.{} =    # why review would accept it", finding.rule)]
        }
        _ => Vec::new(),
    }
}

/// A server's text must not end the comment that it stands in.
fn comment(text: &str) -> String {
    format!("# {}", one_line(text))
}
