//! The tools as hosts see them, and whether each works.

use std::collections::{BTreeMap, HashMap};

use askama::Template;
use portico_conformance::Severity;
use portico_ledger::{Status, VerticalStatus};
use portico_protocol::{Access, Tool};
use portico_telemetry::PreviousUse;
use portico_web::{Paged, Query, format};

use crate::{Dashboard, scope::Scope};

const TOOLS_A_PAGE: usize = 25;

#[derive(Template)]
#[template(path = "parts/tools.html")]
pub(crate) struct Tools<'a> {
    pub(crate) page: Paged<(&'a VerticalStatus, &'a Tool)>,
    /// By public name.
    warnings: HashMap<&'a str, usize>,
}

impl<'a> Tools<'a> {
    pub(crate) fn new(scope: &'a Scope, query: &Query) -> Self {
        let all = scope.status.verticals.iter().flat_map(|status| {
            let tools = scope.served(&status.vertical).into_iter().flat_map(|it| it.tools());
            tools.map(move |tool| (status, &tool.definition))
        });
        let found =
            all.filter(|(_, tool)| query.finds([tool.name(), tool.description().unwrap_or("")]));
        let mut warnings = HashMap::new();
        for finding in scope.reports().flat_map(|report| &report.findings) {
            if let (Severity::Warning, Some(name)) = (finding.severity, &finding.public_name) {
                *warnings.entry(name.as_str()).or_default() += 1;
            }
        }
        Self { page: Paged::of(found, TOOLS_A_PAGE, query, "tools"), warnings }
    }

    /// Why calls may not work as listed, and the class that colours it.
    fn state(status: &VerticalStatus, tool: &Tool) -> Option<(&'static str, &'static str)> {
        let own = status.tools.iter().find(|it| *it.name == *tool.name());
        if status.suspended.is_some() || own.is_some_and(|it| it.suspended.is_some()) {
            return Some(("suspended", "bad"));
        }
        let held = status.held.iter().find(|it| it.change.name == tool.name())?;
        Some(if held.refuses_calls() {
            ("calls are refused", "bad")
        } else {
            ("change held", "warn")
        })
    }
}

/// For each tool that accepts calls in earlier shapes; empty while calls cannot be read.
pub(crate) async fn previous_use(
    dashboard: &Dashboard,
    status: &Status,
) -> BTreeMap<String, PreviousUse> {
    let (mut verticals, mut tools) = (Vec::new(), Vec::new());
    for vertical in &status.verticals {
        for tool in vertical.tools.iter().filter(|tool| !tool.previous.is_empty()) {
            verticals.push(vertical.vertical.clone());
            tools.push(tool.name.to_string());
        }
    }
    if !tools.is_empty()
        && let Ok(mut counted) = dashboard.calls.previous_use(&Access::Team(verticals)).await
    {
        return tools
            .into_iter()
            .map(|it| counted.remove_entry(&it).unwrap_or((it, PreviousUse::default())))
            .collect();
    }
    BTreeMap::new()
}
