//! Runs the rules over what verticals offer.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    collisions,
    definition::{Definition, DefinitionKind},
    finding::Finding,
    hits::{Hits, short_hash},
    likeness,
    rule::{Check, Rule},
    rules::{
        catalog_too_large, instructions_manipulative, instructions_too_long, part_unreadable,
        waiver_unused, widget_withheld,
    },
    subject::{Listed, Subject},
    verdict::{Ruling, Verdict},
    widget,
};

/// Checks one vertical by itself.
pub fn check(subject: Subject<'_>) -> Verdict {
    check_all(&[subject], &[]).pop().unwrap_or_default()
}

/// Checks verticals that share a catalog, and gives a verdict for each, in order.
///
/// A `published` tool keeps its name against any newcomer, and stands in for its vertical while
/// that is not among the `subjects`. Between two newcomers, the first wins.
pub fn check_all(subjects: &[Subject<'_>], published: &[Listed<'_>]) -> Vec<Verdict> {
    let mut verdicts: Vec<_> = subjects.iter().map(check_each).collect();
    collisions::settle(subjects, published, &mut verdicts);
    likeness::mark(subjects, published, &mut verdicts);
    catalog_too_large::check(subjects, published, &mut verdicts);
    for (subject, verdict) in subjects.iter().zip(&mut verdicts) {
        instructions_manipulative::check(subject, verdict);
        part_unreadable::check(subject, verdict);
        instructions_too_long::check(subject, verdict);
        waiver_unused::check(subject, verdict);
    }
    verdicts.iter_mut().for_each(separate_ids);
    verdicts
}

fn check_each(subject: &Subject<'_>) -> Verdict {
    let outcomes = |kind: DefinitionKind| -> Vec<Ruling> {
        let entries = subject.entries(kind).into_iter().enumerate();
        entries
            .map(|(index, json)| {
                judge(subject, &Definition::new(kind, json, subject.context()), index)
            })
            .collect()
    };
    let widgets = subject.offer.widgets.iter().flatten().map(|(uri, read)| {
        // A `ui://` resource that is no page and that no tool links is a script or an image.
        let is_widget = |item: &&Value| {
            item["mimeType"].as_str().is_some_and(|kind| kind.starts_with("text/html"))
                || subject.offer.tools.iter().any(|tool| tool.widget_uris().contains(&uri.as_str()))
        };
        let item = widget::content(read, uri).filter(is_widget).unwrap_or(&Value::Null);
        let widget = Definition::named(DefinitionKind::Widget, uri, item, subject.context());
        (uri.clone(), judge(subject, &widget, 0))
    });
    let mut verdict = Verdict {
        tools: outcomes(DefinitionKind::Tool),
        prompts: outcomes(DefinitionKind::Prompt),
        resources: outcomes(DefinitionKind::Resource),
        resource_templates: outcomes(DefinitionKind::Template),
        widgets: widgets.collect(),
        ..Verdict::default()
    };
    widget_withheld::check(subject, &mut verdict);
    verdict
}

pub(crate) fn judge(subject: &Subject<'_>, definition: &Definition<'_>, index: usize) -> Ruling {
    let kind = &definition.kind;
    let public_name = match definition.name {
        "" => format!("{} #{}", kind.noun(), index + 1).into(),
        _ => definition.public_name.clone(),
    };
    let source = if definition.name.is_empty() { &public_name } else { definition.name }.to_owned();
    let mut outcome = Ruling { public_name, findings: Vec::new(), confused_with: Vec::new() };
    for rule in Rule::all() {
        // An entry that is no object lacks everything; one finding says it all.
        let is_relevant = definition.json.is_object() || rule.id == "definition_malformed";
        if let Check::Each(kinds, run) = rule.check
            && kinds.contains(kind)
            && is_relevant
            && subject.rulebook.rules.severity(rule).is_some()
        {
            let mut hits = Hits::default();
            run(definition, &mut hits);
            hits.0.into_iter().for_each(|hit| subject.record(rule, hit, &source, &mut outcome));
        }
    }
    outcome
}

/// Two definitions of one name can have the same fault in the same place; their ids must differ.
fn separate_ids(verdict: &mut Verdict) {
    let Verdict { tools, prompts, resources, resource_templates, widgets, general, .. } = verdict;
    let outcomes = [tools, prompts, resources, resource_templates].into_iter().flatten();
    let findings = outcomes.chain(widgets.values_mut()).flat_map(|outcome| &mut outcome.findings);
    let mut seen = HashMap::new();
    for Finding { id, .. } in findings.chain(general) {
        let repeats = seen.entry(id.clone()).and_modify(|count| *count += 1).or_insert(0);
        if *repeats > 0 {
            *id = short_hash(&(&id, repeats));
        }
    }
}
