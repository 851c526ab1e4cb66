//! Findings: `/conformance` for people, `/feedback` for programs.

use std::{cmp::Reverse, collections::BTreeSet};

use askama::Template;
use axum::{
    Json,
    extract::{Path, State},
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use portico_conformance::{Finding, Report, Rule, Severity, Summary};
use portico_ledger::FindingRecord;
use portico_web::{PageError, Paged, Prose, Query, Tab, Visit, format};
use serde::Deserialize;

use crate::{
    Shared,
    parts::{Commands, Findings, Subject, cut},
    scope::Scope,
};

const FINDINGS_A_PAGE: usize = 30;
const RESOLVED_A_PAGE: usize = 10;
const FILTERS: [&str; 5] = ["vertical", "severity", "rule", "q", "id"];

#[derive(Deserialize)]
struct Filter {
    severity: Option<Severity>,
    rule: Option<String>,
    id: Option<String>,
}

impl Filter {
    fn of(query: &Query) -> Result<impl Fn(&Finding) -> bool, PageError> {
        let Self { severity, rule, id } = query.parse()?;
        Ok(move |finding: &Finding| {
            severity.is_none_or(|severity| finding.severity == severity)
                && rule.as_ref().is_none_or(|rule| finding.rule == *rule)
                && id.as_ref().is_none_or(|id| finding.id == *id)
                && Findings::is_found(query, finding)
        })
    }
}

/// The summary goes on counting everything; only the list is filtered.
fn report(scope: &Scope, query: &Query) -> Result<Json<Report>, PageError> {
    let mut report = Report::merge(scope.reports());
    report.findings.retain(Filter::of(query)?);
    Ok(Json(report))
}

pub(crate) async fn feedback(
    State(dashboard): Shared,
    visit: Visit,
    vertical: Option<Path<String>>,
) -> Result<Json<Report>, PageError> {
    let query = visit.query().clone().only(&FILTERS, true)?;
    let only = vertical.as_deref().map_or(query.get("vertical"), String::as_str);
    report(&Scope::of(&dashboard, &visit).await?.narrowed(&visit, only)?, &query)
}

/// `/conformance/V`, typed by someone who knows `/feedback/V`.
pub(crate) async fn of_vertical(visit: Visit, Path(vertical): Path<String>) -> Redirect {
    let query = visit.query().at("/conformance").with("vertical", vertical.trim_end_matches('/'));
    Redirect::temporary(&query.to_string())
}

#[derive(Template)]
#[template(path = "conformance.html")]
struct Body<'a> {
    query: &'a Query,
    verticals: Vec<&'a str>,
    rules: Vec<&'a str>,
    summary: Summary,
    /// How many published definitions stand in for a change with errors.
    kept: usize,
    findings: Findings<'a>,
    /// Newest first.
    resolved: Paged<&'a FindingRecord>,
    /// Of the rule that is filtered for.
    manual: Option<&'static Rule>,
}

pub(crate) async fn page(
    State(dashboard): Shared,
    visit: Visit,
    headers: HeaderMap,
) -> Result<Response, PageError> {
    let query = &visit.query_of(&[&FILTERS[..], &["page", "resolved"]].concat())?;
    let scope = Scope::of(&dashboard, &visit).await?;
    let verticals: Vec<String> = scope.names().into_iter().map(String::from).collect();
    let scope = scope.narrowed(&visit, query.get("vertical"))?;
    if visit.wants_json() {
        return Ok(report(&scope, query)?.into_response());
    }
    let admits = Filter::of(query)?;
    let records = scope.records(&dashboard).await?;
    let resolved = records.iter().filter(|it| it.resolved_at.is_some() && admits(&it.finding));
    let mut resolved: Vec<_> = resolved.collect();
    resolved.sort_by_key(|record| Reverse(record.resolved_at));
    let subjects = Subject::all(&scope);
    let rules = scope.reports().flat_map(|it| &it.findings).map(|finding| finding.rule.as_str());
    let list = ["page", "resolved", "id"].iter().fold(query.clone(), |it, name| it.with(name, ""));
    let flags = dashboard.flags(&visit, &headers);
    let body = Body {
        query,
        verticals: verticals.iter().map(String::as_str).collect(),
        rules: rules.collect::<BTreeSet<_>>().into_iter().collect(),
        summary: scope.status.summary(),
        kept: subjects.iter().filter(|subject| subject.is_kept()).count(),
        findings: Findings::new(
            &subjects,
            &records,
            &admits,
            (query, "page", FINDINGS_A_PAGE),
            list,
            Commands { flags: &flags },
        ),
        resolved: Paged::of(resolved, RESOLVED_A_PAGE, query, "resolved"),
        manual: Rule::find(query.get("rule")).ok(),
    };
    visit.page(Tab::Conformance, "Conformance").of(query).render(&body)
}

impl Body<'_> {
    fn is_narrowed(&self) -> bool {
        FILTERS[1..].iter().any(|name| self.query.has(name))
    }
}
