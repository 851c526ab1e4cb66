//! Findings: `/conformance` for people, `/feedback` for programs.

use std::{cmp::Reverse, collections::HashMap};

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    response::{IntoResponse, Response},
};
use indexmap::IndexMap;
use jiff::Timestamp;
use portico_conformance::{Finding, Report, Rule, Severity};
use portico_ledger::FindingRecord;
use portico_protocol::{PublicName, VerticalId};
use portico_web::{PageError, Params, Prose, Tab, Visit, format};
use serde::Deserialize;

use crate::{Shared, scope::Scope};

const MOST_RESOLVED_SHOWN: usize = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Filter {
    vertical: Option<String>,
    severity: Option<Severity>,
    rule: Option<String>,
}

impl Filter {
    /// The summary goes on counting everything; only the list is filtered.
    fn apply(&self, mut report: Report) -> Report {
        report.findings.retain(|finding| self.admits(finding));
        report
    }

    fn admits(&self, finding: &Finding) -> bool {
        self.severity.is_none_or(|severity| finding.severity == severity)
            && self.rule.as_ref().is_none_or(|rule| finding.rule == *rule)
    }

    fn narrows_the_list(&self) -> bool {
        self.severity.is_some() || self.rule.is_some()
    }
}

pub(crate) async fn feedback(
    State(dashboard): Shared,
    visit: Visit,
    vertical: Option<Path<String>>,
    Params(filter): Params<Filter>,
) -> Result<Json<Report>, PageError> {
    let only = vertical.as_deref().or(filter.vertical.as_ref());
    let scope = Scope::of(&dashboard, &visit, only.map(String::as_str)).await?;
    Ok(Json(filter.apply(scope.report())))
}

pub(crate) async fn page(
    State(dashboard): Shared,
    visit: Visit,
    Params(filter): Params<Filter>,
) -> Result<Response, PageError> {
    let all = Scope::of(&dashboard, &visit, None).await?;
    let narrowed = filter.vertical.as_ref().map(|name| all.narrowed(&visit, name)).transpose()?;
    let shown = narrowed.as_ref().unwrap_or(&all);
    let whole = shown.report();
    let report = filter.apply(whole.clone());
    if visit.wants_json() {
        return Ok(Json(report).into_response());
    }
    let mut rules: Vec<_> = whole.findings.iter().map(|finding| finding.rule.as_str()).collect();
    rules.extend(filter.rule.as_deref());
    rules.sort_unstable();
    rules.dedup();
    let mut records = dashboard.ledger.findings().await.map_err(PageError::unavailable)?;
    records
        .retain(|it| shown.verticals.contains(&it.finding.vertical) && filter.admits(&it.finding));
    records.sort_by_key(|record| Reverse(record.resolved_at));
    let (resolved, open) = records.split_at(records.partition_point(|it| it.resolved_at.is_some()));
    let body = Body {
        first_seen: open.iter().map(|it| (it.finding.id.as_str(), it.first_seen)).collect(),
        resolved: &resolved[..resolved.len().min(MOST_RESOLVED_SHOWN)],
        verticals: &all.verticals,
        rules,
        filter: &filter,
        report: &report,
        subjects: Subject::group(&report),
        manual: filter.rule.as_deref().and_then(|id| Rule::find(id).ok()),
    };
    visit.page(Tab::Conformance, "Conformance").render(&body)
}

#[derive(Template)]
#[template(path = "conformance.html")]
struct Body<'a> {
    verticals: &'a [VerticalId],
    rules: Vec<&'a str>,
    filter: &'a Filter,
    report: &'a Report,
    subjects: Vec<Subject<'a>>,
    /// By the id of each open finding.
    first_seen: HashMap<&'a str, Timestamp>,
    /// Newest first.
    resolved: &'a [FindingRecord],
    /// Of the rule that is filtered for.
    manual: Option<&'static Rule>,
}

/// A tool, prompt, resource or whole vertical, with its findings.
pub(crate) struct Subject<'a> {
    pub(crate) vertical: &'a VerticalId,
    pub(crate) name: Option<&'a str>,
    pub(crate) withheld: bool,
    /// Worst first.
    pub(crate) findings: Vec<&'a Finding>,
}

impl<'a> Subject<'a> {
    /// Worst first.
    pub(crate) fn group(report: &'a Report) -> Vec<Self> {
        let mut findings: Vec<_> = report.findings.iter().collect();
        findings.sort_by_key(|finding| Reverse(finding.severity));
        let mut subjects = IndexMap::new();
        for finding in findings {
            let public = finding.public_name.as_ref();
            let subject = subjects.entry((&finding.vertical, &finding.tool_name));
            let subject = subject.or_insert_with(|| Self {
                vertical: &finding.vertical,
                name: public.map(PublicName::as_str).or(finding.tool_name.as_deref()),
                withheld: public.is_some_and(|name| report.withheld_tools.contains(name)),
                findings: Vec::new(),
            });
            subject.findings.push(finding);
        }
        subjects.into_values().collect()
    }
}

const SEVERITIES: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Info];

/// Its name in a URL, and the class that colours it.
fn look(severity: &Severity) -> (&'static str, &'static str) {
    match severity {
        Severity::Error => ("error", "bad"),
        Severity::Warning => ("warning", "warn"),
        Severity::Info => ("info", "info"),
    }
}
