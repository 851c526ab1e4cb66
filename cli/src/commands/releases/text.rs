//! Releases, for people.

use std::{collections::BTreeMap, fmt::Display};

use jiff::Timestamp;
use portico_conformance::Severity;
use portico_ledger::{
    AuditEntry, Freeze, HeldChange, Outage, Outcome, Remedy, Staging, Status, VerticalStatus,
};
use portico_releases::{Difference, ItemKind, Reason};
use portico_telemetry::PreviousUse;

use crate::output::{one_line, table};

/// Of a change's details. `--format json` has them all.
const DETAILS_SHOWN: usize = 5;

pub(super) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(super) fn heading(status: &Status, target: &impl Display) -> String {
    let version = status.catalog_version;
    match status.refreshed_at {
        Some(at) => format!("Catalog version {version} in {target}, refreshed {}", time(at)),
        None if status.verticals.is_empty() => {
            format!("Nothing is published in {target}. Run `portico refresh` or `portico dev`.")
        }
        None => format!("Catalog version {version} in {target}"),
    }
}

pub(super) fn outcome(outcome: &Outcome, target: &str) -> String {
    let version = outcome.status.catalog_version;
    let heading = match (outcome.changes.is_empty(), outcome.dry_run) {
        (true, false) => format!("No change in {target}: catalog version {version}"),
        (true, true) => format!("Dry run: no change in {target}: catalog version {version}"),
        (false, false) => format!("Wrote to {target}: catalog version {version}"),
        (false, true) => {
            format!("Dry run: {target} is unchanged. It would be at version {version}")
        }
    };
    let changes = outcome
        .changes
        .iter()
        .map(|it| format!("{}: {}", it.vertical.as_deref().unwrap_or("the app"), it.summary));
    block(&heading, changes)
}

/// Who has frozen the app, since when, and what waits for the end of that. Mostly nothing.
pub(super) fn freeze(status: &Status) -> String {
    let Some(Freeze { who, why, since, settings }) = &status.freeze else { return String::new() };
    let why = why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
    let changes = status.frozen_changes().map(|(vertical, held)| match held.change.kind {
        ItemKind::Vertical => format!("the settings of {vertical}"),
        _ => held.change.name.clone(),
    });
    let waiting: Vec<_> = settings.iter().cloned().chain(changes).collect();
    let mut notes = Notes::default();
    match waiting.as_slice() {
        [] => notes.add("nothing waits for its end", "portico unfreeze".into()),
        _ => notes
            .add(format!("waiting: {}", waiting.join(", ")), "portico unfreeze --dry-run".into()),
    }
    notes.under(&one_line(&format!("Frozen by {who} since {}{why}", time(*since))))
}

/// A table of all verticals, and then whatever needs a person.
pub(super) fn overview(status: &Status) -> String {
    if status.verticals.is_empty() {
        return String::new();
    }
    let head = ["VERTICAL", "RELEASE", "SERVER", "TOOLS", "WITHHELD", "HELD", "STATE"];
    let rows = status.verticals.iter().map(|it| {
        [
            it.vertical.to_string(),
            it.release.as_ref().map_or("-".into(), ToString::to_string),
            server(it),
            it.summary.exposed.to_string(),
            it.withheld.len().to_string(),
            it.held.len().to_string(),
            state(it),
        ]
    });
    let table = table([head.map(String::from)].into_iter().chain(rows));
    paragraphs([freeze(status), table].into_iter().chain(status.verticals.iter().map(vertical)))
}

fn server(status: &VerticalStatus) -> String {
    match (&status.server_version, &status.live_server_version) {
        (Some(published), Some(live)) if published != live => format!("{published} (now {live})"),
        (Some(published), _) if !published.is_empty() => published.clone(),
        _ => "-".into(),
    }
}

fn state(status: &VerticalStatus) -> String {
    let states: Vec<_> = status.marks().iter().map(ToString::to_string).collect();
    if states.is_empty() { "up".into() } else { states.join(", ") }
}

/// What is unusual about one vertical, each thing with the command that ends it. Often nothing.
pub(super) fn vertical(status: &VerticalStatus) -> String {
    let id = &status.vertical;
    let mut notes = Notes::default();
    status.remedies().into_iter().for_each(|it| notes.add(it.state, it.command));
    if status.retired {
        return notes.under(id);
    }
    if let Some(outage) = &status.down {
        notes.line(format!("down since {}: it {}", time(outage.since), outage.reason));
    }
    if let Some(Outage { since, reason }) = &status.failing {
        let calls = format!("portico logs --vertical {id} --status error");
        notes.add(format!("calls failing since {}: {reason}", time(*since)), calls);
    }
    for HeldChange { change, since, command, .. } in &status.held {
        let state = if change.reason.can_be_published() { "held" } else { "kept" };
        notes.change(&format!("{state} since {}", time(*since)), change);
        notes.detail(format!("$ {command}"));
    }
    if !status.withheld.is_empty() {
        let names: Vec<_> = status.withheld.iter().map(|name| name.as_str()).collect();
        notes.add(
            format!("withheld: {}", names.join(", ")),
            format!("portico check --vertical {id}"),
        );
    }
    for tool in &status.tools {
        for Remedy { state, command } in tool.remedies() {
            notes.add(format!("{}: {state}", tool.name), command);
        }
    }
    status.staging.iter().for_each(|staging| notes.staging(staging));
    notes.under(id)
}

/// What tells an operator that an earlier shape can be retired.
pub(super) fn previous_use(uses: &BTreeMap<String, PreviousUse>) -> String {
    let head = ["CALLS IN EARLIER SHAPES", "LAST DAY", "LAST WEEK"].map(String::from);
    let rows = (uses.iter())
        .map(|(tool, used)| [tool.clone(), used.last_day.to_string(), used.last_week.to_string()]);
    if uses.is_empty() { String::new() } else { table([head].into_iter().chain(rows)) }
}

pub(super) fn history(status: &VerticalStatus) -> String {
    let head = ["RELEASE", "CATALOG", "SERVER", "TOOLS", "PUBLISHED", "BY", ""];
    let current = status.current();
    let rows = status.history.iter().map(|entry| {
        let mark = match entry.rolled_back {
            true => "rolled back",
            false if Some(entry) == current => "current",
            false => "",
        };
        [
            entry.release.to_string(),
            entry.catalog_version.to_string(),
            entry.server_version.clone(),
            entry.tools.to_string(),
            time(entry.at),
            entry.who.clone(),
            mark.into(),
        ]
    });
    current.map(|_| table([head.map(String::from)].into_iter().chain(rows))).unwrap_or_default()
}

pub(super) fn audit(entries: &[AuditEntry]) -> String {
    let rows = entries.iter().map(|entry| {
        let why = entry.why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        let what = format!("{}{why}", entry.summary);
        [
            time(entry.at),
            entry.who.clone(),
            entry.action.to_string(),
            entry.vertical.as_deref().unwrap_or("-").to_owned(),
            what,
        ]
    });
    let head = ["WHEN", "WHO", "ACTION", "VERTICAL", "WHAT"].map(String::from);
    if entries.is_empty() { String::new() } else { table([head].into_iter().chain(rows)) }
}

fn time(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M:%SZ").to_string()
}

fn block(heading: &str, lines: impl Iterator<Item = String>) -> String {
    lines.fold(heading.into(), |text, line| format!("{text}\n  {}", one_line(&line)))
}

/// Indented lines, which hold other teams' text.
#[derive(Default)]
struct Notes(String);

impl Notes {
    fn line(&mut self, text: impl AsRef<str>) {
        self.0 += &format!("\n  {}", one_line(text.as_ref()));
    }

    fn detail(&mut self, text: impl AsRef<str>) {
        self.0 += &format!("\n    {}", one_line(text.as_ref()));
    }

    fn add(&mut self, text: impl AsRef<str>, command: String) {
        self.line(text);
        self.detail(format!("$ {command}"));
    }

    fn change(&mut self, label: &str, change: &Difference) {
        let name = if change.kind == ItemKind::Vertical { "its settings" } else { &change.name };
        self.line(format!("{name}: {label}: {}", change.reason));
        change.details.iter().take(DETAILS_SHOWN).for_each(|it| self.detail(format!("- {it}")));
        if change.details.len() > DETAILS_SHOWN {
            self.detail(format!("- and {} more", change.details.len() - DETAILS_SHOWN));
        }
        for gap in change.adapter_gaps.iter().take(DETAILS_SHOWN) {
            self.detail(format!("the adapter is not used: {gap}"));
        }
        if change.kind == ItemKind::Tool && change.reason != Reason::New {
            self.detail(change.effect());
        }
    }

    fn staging(&mut self, staging: &Staging) {
        if let Some(outage) = &staging.down {
            self.line(format!(
                "staging is down since {}: it {}",
                time(outage.since),
                outage.reason
            ));
        }
        staging.changes.iter().for_each(|change| self.change("on staging", change));
        for name in &staging.report.withheld_tools {
            let errors = staging.report.findings.iter().filter(|finding| {
                finding.severity == Severity::Error && finding.public_name.as_ref() == Some(name)
            });
            self.line(format!("{name}: on staging: fails the rules"));
            errors.for_each(|error| self.detail(format!("- {}: {}", error.rule, error.message)));
        }
    }

    fn under(self, heading: &str) -> String {
        if self.0.is_empty() { self.0 } else { format!("{heading}{}", self.0) }
    }
}
