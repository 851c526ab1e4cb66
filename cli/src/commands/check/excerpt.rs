//! Finds the text that a finding is about: in the user's file, or else in the definition.

use std::{collections::HashMap, ops::Range};

use portico_conformance::{Finding, Ruling};
use serde_json::Value;

use super::server::Server;
use crate::listing::{Listing, SavedList, child, range_in};

/// How much of a long line is shown: a minified list is a single one.
const CONTEXT_CHARS: usize = 44;
const MARKED_CHARS: usize = 72;

pub(crate) struct Remark<'a> {
    pub(super) finding: &'a Finding,
    pub(super) place: Option<Excerpt<'a>>,
}

/// One line of text, cut to a readable width, and the part of it that is meant.
pub(super) struct Excerpt<'a> {
    /// `None` when the text is a definition that a server sent.
    pub(super) file: Option<&'a str>,
    /// Both count from 1; the column in characters.
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) before: String,
    pub(super) marked: String,
    pub(super) after: String,
}

impl Remark<'_> {
    /// The public name, else the vertical.
    pub(super) fn subject(&self) -> &str {
        self.finding.public_name.as_deref().unwrap_or(&self.finding.vertical)
    }

    /// For formats that show no snippet.
    pub(super) fn sentence(&self) -> String {
        let Finding { message, path, fix, .. } = self.finding;
        let place = if path.is_empty() { String::new() } else { format!(" at {path}") };
        format!("{}{place}: {message}\nFix: {fix}", self.subject())
    }
}

/// Every finding on a server, in the order of its definitions.
pub(super) fn remarks(server: &Server) -> Vec<Remark<'_>> {
    let Server { offer, verdict, saved, .. } = server;
    let mut remarks = Vec::new();
    if let Some(saved) = saved {
        let lines: Vec<_> = saved.text.match_indices('\n').map(|(at, _)| at).collect();
        for (outcome, tool) in verdict.tools.iter().zip(&saved.tools) {
            remarks.extend(outcome.findings.iter().map(|it| in_file(it, saved, &lines, tool)));
        }
    } else {
        let tools = verdict.tools.iter().zip(offer.tools.iter().map(|tool| &tool.0));
        let widgets = verdict.widgets.values().zip(offer.widgets.iter().flatten());
        let definitions = tools
            .chain(verdict.prompts.iter().zip(&offer.prompts))
            .chain(verdict.resources.iter().zip(&offer.resources))
            .chain(verdict.resource_templates.iter().zip(&offer.resource_templates))
            .chain(widgets.map(|(outcome, (_, read))| (outcome, &read["contents"][0])));
        remarks.extend(definitions.flat_map(|(outcome, json)| in_definition(outcome, json)));
    }
    remarks.extend(verdict.general.iter().map(|finding| Remark { finding, place: None }));
    remarks
}

/// Findings that were made elsewhere, each at its place in the saved list if there is one.
pub(crate) fn place<'a>(findings: &'a [Finding], listing: &'a Listing) -> Vec<Remark<'a>> {
    let Some(saved) = &listing.saved else {
        return findings.iter().map(|finding| Remark { finding, place: None }).collect();
    };
    let lines: Vec<_> = saved.text.match_indices('\n').map(|(at, _)| at).collect();
    let names = listing.offer.tools.iter().map(|tool| tool.name());
    let tools: HashMap<_, _> = names.zip(&saved.tools).collect();
    let remark =
        |finding: &'a Finding| match finding.tool_name.as_deref().and_then(|it| tools.get(it)) {
            Some(tool) => in_file(finding, saved, &lines, tool),
            None => Remark { finding, place: None },
        };
    findings.iter().map(remark).collect()
}

fn in_file<'a>(
    finding: &'a Finding,
    saved: &'a SavedList,
    line_ends: &[usize],
    tool: &Range<usize>,
) -> Remark<'a> {
    let marked = mark(&saved.text, &saved.text[tool.clone()], finding);
    let line = line_ends.partition_point(|&end| end < marked.start) + 1;
    Remark { finding, place: Some(Excerpt::new(Some(&saved.name), &saved.text, line, marked)) }
}

fn in_definition<'a>(outcome: &'a Ruling, json: &Value) -> Vec<Remark<'a>> {
    let text = format!("{json:#}");
    let remark = |finding| {
        let marked = mark(&text, &text, finding);
        let line = text[..marked.start].matches('\n').count() + 1;
        Remark { finding, place: Some(Excerpt::new(None, &text, line, marked)) }
    };
    outcome.findings.iter().map(remark).collect()
}

/// The matched words if they can be found, else the value, or the key of a value of many parts.
/// What is missing is marked at its parent, or at the definition's name.
fn mark(text: &str, definition: &str, finding: &Finding) -> Range<usize> {
    let steps = portico_protocol::json::pointer_steps(&finding.path);
    let mut value = definition;
    for step in steps {
        let Some(inner) = child(value, &step) else { break };
        value = inner;
    }
    if value.len() == definition.len() {
        let name = ["name", "uri"].into_iter().find_map(|key| child(definition, key));
        return range_in(text, name.unwrap_or(definition));
    }
    let range = range_in(text, value);
    if value.starts_with(['{', '[']) {
        return key_before(&text[..range.start]).unwrap_or(range);
    }
    let matched = finding.matched.as_deref().filter(|matched| !matched.is_empty());
    let inside = matched.and_then(|matched| Some(&value[value.find(matched)?..][..matched.len()]));
    inside.map_or(range, |inside| range_in(text, inside))
}

fn key_before(text: &str) -> Option<Range<usize>> {
    let key = text.trim_end().strip_suffix(':')?.trim_end();
    Some(key.strip_suffix('"')?.rfind('"')?..key.len())
}

impl<'a> Excerpt<'a> {
    fn new(file: Option<&'a str>, text: &str, line: usize, marked: Range<usize>) -> Self {
        let start = text[..marked.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[marked.start..].find('\n').map_or(text.len(), |at| marked.start + at);
        let (before, rest) = text[start..end].split_at(marked.start - start);
        let (marked, after) =
            rest.split_at(first_chars(&rest[..marked.len().min(rest.len())], MARKED_CHARS).len());
        let ellipsis =
            |shown: &str, whole: &str| if shown.len() < whole.len() { "…" } else { "" };
        let indented = before.trim_start();
        let near = indented
            .char_indices()
            .nth_back(CONTEXT_CHARS)
            .map_or(indented, |(at, _)| &indented[at..]);
        let next = first_chars(after, CONTEXT_CHARS);
        Self {
            file,
            line,
            column: before.chars().count() + 1,
            before: format!("{}{near}", ellipsis(near, indented)),
            marked: marked.into(),
            after: format!("{next}{}", ellipsis(next, after)),
        }
    }
}

fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}
