//! Findings, by the tool, prompt, resource or vertical that they are about.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use askama::Template;
use indexmap::IndexMap;
use jiff::Timestamp;
use portico_conformance::{Finding, Report, Severity};
use portico_ledger::FindingRecord;
use portico_protocol::VerticalId;
use portico_releases::ServedVertical;
use portico_web::{Paged, Prose, Query, format};

use super::{Commands, cut};
use crate::scope::Scope;

pub(crate) struct Subject<'a> {
    pub(crate) vertical: &'a VerticalId,
    /// `None` for the vertical as a whole.
    pub(crate) name: Option<&'a str>,
    /// Whether hosts are given a definition of it.
    is_published: bool,
    /// Worst first.
    pub(crate) findings: Vec<&'a Finding>,
}

impl<'a> Subject<'a> {
    /// Worst first.
    pub(crate) fn all(scope: &'a Scope) -> Vec<Self> {
        let mut subjects: Vec<_> =
            scope.reports().flat_map(|report| Self::of(report, scope)).collect();
        subjects.sort_by_key(|subject| Reverse(subject.findings[0].severity));
        subjects
    }

    pub(crate) fn of(report: &'a Report, scope: &Scope) -> Vec<Self> {
        let served = report.findings.first().and_then(|first| scope.served(&first.vertical));
        let published = served.map(own_names).unwrap_or_default();
        let mut findings: Vec<_> = report.findings.iter().collect();
        findings.sort_by_key(|finding| Reverse(finding.severity));
        let mut subjects = IndexMap::new();
        for finding in findings {
            // By the team's own name, since two tools may claim one public name.
            let own = finding.tool_name.as_deref();
            let subject = subjects.entry(own).or_insert_with(|| Self {
                vertical: &finding.vertical,
                name: finding.public_name.as_deref().or(own),
                is_published: own.is_none_or(|own| published.contains(own)),
                findings: Vec::new(),
            });
            subject.findings.push(finding);
        }
        subjects.into_values().collect()
    }

    fn has_errors(&self) -> bool {
        self.findings[0].severity == Severity::Error
    }

    pub(crate) fn is_withheld(&self) -> bool {
        self.has_errors() && !self.is_published
    }

    /// The errors are those of a change, and hosts keep the definition before it.
    pub(crate) fn is_kept(&self) -> bool {
        self.has_errors() && self.is_published && self.name.is_some()
    }
}

fn own_names(served: &ServedVertical) -> HashSet<&str> {
    let tools = served.tools().map(|tool| tool.source.as_str());
    let others = served.prompts().chain(served.resources()).chain(served.templates());
    let aliases = served.contract.aliases.iter().map(|alias| &*alias.name);
    tools.chain(others.map(|it| it.source.as_str())).chain(aliases).collect()
}

#[derive(Template)]
#[template(path = "parts/findings.html")]
pub(crate) struct Findings<'a> {
    /// The list that a rule's name leads to.
    list: Query,
    commands: Commands<'a>,
    pub(crate) page: Paged<(&'a Subject<'a>, &'a Finding)>,
    first_seen: HashMap<&'a str, Timestamp>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(
        subjects: &'a [Subject<'a>],
        records: &'a [FindingRecord],
        admits: impl Fn(&Finding) -> bool,
        (query, name, size): (&Query, &str, usize),
        list: Query,
        commands: Commands<'a>,
    ) -> Self {
        let all =
            subjects.iter().flat_map(|it| it.findings.iter().map(move |finding| (it, *finding)));
        let open = records.iter().filter(|record| record.resolved_at.is_none());
        Self {
            list,
            commands,
            page: Paged::of(all.filter(|(_, finding)| admits(finding)), size, query, name),
            first_seen: open.map(|it| (it.finding.id.as_str(), it.first_seen)).collect(),
        }
    }

    pub(crate) fn is_found(query: &Query, finding: &Finding) -> bool {
        let names = [finding.public_name.as_deref(), finding.tool_name.as_deref()];
        query.finds(names.into_iter().flatten().chain([
            &*finding.vertical,
            &finding.rule,
            &finding.message,
        ]))
    }

    fn fix(&self, finding: &Finding) -> String {
        self.commands.within(&cut(&finding.fix))
    }

    fn groups(&self) -> impl Iterator<Item = &[(&'a Subject<'a>, &'a Finding)]> {
        self.page.items.chunk_by(|one, other| std::ptr::eq(one.0, other.0))
    }

    /// Its name, and the class that colours it.
    fn look(severity: &Severity) -> (&'static str, &'static str) {
        match severity {
            Severity::Error => ("error", "bad"),
            Severity::Warning => ("warning", "warn"),
            Severity::Info => ("info", "info"),
        }
    }
}
