//! What is checked, and how a vertical's rule set and waivers turn a hit into a finding.

use std::collections::BTreeSet;

use portico_protocol::{Namespace, Offer, Tool, VerticalId};
use serde_json::Value;
use url::Url;

use crate::{
    definition::{Context, DefinitionKind},
    finding::Severity,
    hits::{Hit, Owner},
    rule::Rule,
    rulebook::Rulebook,
    verdict::{Ruling, Verdict},
};

/// One vertical to check.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub vertical: &'a VerticalId,
    pub namespace: &'a Namespace,
    /// With the operator's overlays applied.
    pub offer: &'a Offer,
    pub rulebook: &'a Rulebook,
    /// Where the team's server is, so that a widget that loads from there can be told.
    pub url: Option<&'a Url>,
}

/// A tool that hosts are being served.
#[derive(Clone, Copy, Debug)]
pub struct Listed<'a> {
    pub vertical: &'a VerticalId,
    /// The team's own name for it.
    pub source: &'a str,
    /// Its public definition.
    pub definition: &'a Tool,
}

/// The published tools of the verticals that are not being checked.
pub(crate) fn absent<'a>(subjects: &[Subject<'_>], published: &[Listed<'a>]) -> Vec<Listed<'a>> {
    let present: BTreeSet<_> = subjects.iter().map(|subject| subject.vertical).collect();
    published.iter().filter(|tool| !present.contains(tool.vertical)).copied().collect()
}

impl<'a> Subject<'a> {
    pub(crate) fn context(&self) -> Context<'a> {
        let Self { namespace, offer, url, .. } = *self;
        Context { namespace, offer, url, has_oauth: self.rulebook.oauth }
    }

    pub(crate) fn entries(&self, kind: DefinitionKind) -> Vec<&'a Value> {
        match kind {
            DefinitionKind::Tool => self.offer.tools.iter().map(|tool| &tool.0).collect(),
            DefinitionKind::Prompt => self.offer.prompts.iter().collect(),
            DefinitionKind::Resource => self.offer.resources.iter().collect(),
            DefinitionKind::Template => self.offer.resource_templates.iter().collect(),
            DefinitionKind::Widget => Vec::new(),
        }
    }

    /// Adds the finding that this vertical's rule set and waivers make of a hit, if any.
    pub(crate) fn record(&self, rule: &Rule, hit: Hit, source: &str, outcome: &mut Ruling) {
        let Some(severity) = self.rulebook.rules.severity(rule) else { return };
        let public_name = Some(&outcome.public_name);
        let owner = Owner { vertical: self.vertical, source: Some(source), public_name };
        let is_judgement = hit.is_judgement;
        let mut finding = hit.into_finding(rule.id, severity, owner);
        let mut waivers = self.rulebook.waivers.iter().filter(|waiver| waiver.rule == rule.id);
        if let Some(waiver) = waivers.find(|waiver| self.covers(&waiver.target, source)) {
            finding.severity = Severity::Info;
            finding.message = format!("{} (waived: {})", finding.message, waiver.reason);
        } else if is_judgement && finding.severity == Severity::Error {
            finding.fix += &format!(
                " If this misreads it, or review has accepted it, the operator can set `waive.{}`.",
                rule.id
            );
        }
        outcome.findings.push(finding);
    }

    /// The same for a hit on the vertical as a whole.
    pub(crate) fn record_general(&self, rule: &Rule, hit: Hit, verdict: &mut Verdict) {
        let owner = Owner { vertical: self.vertical, source: None, public_name: None };
        let severity = self.rulebook.rules.severity(rule);
        verdict.general.extend(severity.map(|severity| hit.into_finding(rule.id, severity, owner)));
    }

    /// Whether a waiver for `target` reaches `source`: itself, or a widget that it links.
    pub(crate) fn covers(&self, target: &str, source: &str) -> bool {
        let links = |tool: &Tool| tool.name() == target && tool.widget_uris().contains(&source);
        target == source || self.offer.tools.iter().any(links)
    }
}
