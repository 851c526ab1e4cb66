use std::collections::BTreeMap;

use portico_protocol::PublicName;

use crate::{Finding, Report, Severity};

/// What the rules make of one definition.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    /// The public name of a tool or prompt, or the public URI of a resource.
    pub public_name: PublicName,
    pub findings: Vec<Finding>,
    /// Other verticals' tools that a model may take this one for, the likeliest first.
    pub confused_with: Vec<PublicName>,
}

impl Ruling {
    pub fn is_withheld(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }
}

/// What the rules make of one vertical. Each list is in step with the same list of its `Offer`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub tools: Vec<Ruling>,
    pub prompts: Vec<Ruling>,
    pub resources: Vec<Ruling>,
    pub resource_templates: Vec<Ruling>,
    /// By the team's own URI. A tool that links a withheld widget is withheld too.
    pub widgets: BTreeMap<String, Ruling>,
    /// On the vertical as a whole. These withhold no definition.
    pub general: Vec<Finding>,
    /// Whether its `instructions` have what would withhold a tool.
    pub withholds_instructions: bool,
}

impl Verdict {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let lists = [&self.tools, &self.prompts, &self.resources, &self.resource_templates];
        let outcomes = lists.into_iter().flatten().chain(self.widgets.values());
        self.general.iter().chain(outcomes.flat_map(|outcome| &outcome.findings))
    }

    pub fn report(&self) -> Report {
        let withheld = self.tools.iter().filter(|tool| tool.is_withheld());
        let withheld: Vec<_> = withheld.map(|tool| tool.public_name.clone()).collect();
        Report::new(self.tools.len() - withheld.len(), withheld, self.findings().cloned().collect())
    }
}
