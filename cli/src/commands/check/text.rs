//! Findings for people: a snippet for each error and warning, a line for each kind of info.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use portico_conformance::{Finding, Report, Severity, Summary};

use super::excerpt::{Excerpt, Remark};
use crate::output::{one_line, printable};

const NAMES_SHOWN: usize = 4;

pub(super) fn render(report: &Report, remarks: &[Remark<'_>]) -> String {
    let (infos, others): (Vec<_>, Vec<_>) =
        remarks.iter().partition(|remark| remark.finding.severity == Severity::Info);
    let mut blocks: Vec<_> = others.iter().map(|remark| snippet(remark)).collect();
    if !infos.is_empty() {
        blocks.push(list(&infos));
    }
    let mut last = summary(report.summary);
    if let Some(worst) = others.iter().rev().max_by_key(|remark| remark.finding.severity) {
        last +=
            &format!("\nEach rule has a manual: portico explain {}", one_line(&worst.finding.rule));
    }
    blocks.push(last);
    blocks.join("\n\n")
}

fn snippet(remark: &Remark<'_>) -> String {
    let Finding { rule, severity, message, fix, path, .. } = remark.finding;
    let level = if *severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = one_line(&format!("{}: {message}", remark.subject()));
    let title = level.primary_title(title).id(one_line(rule));
    let help = Level::HELP.message(one_line(fix));
    let Some(Excerpt { file, line, column, before, marked, after }) = &remark.place else {
        return Renderer::styled().render(&[title.element(help)]);
    };
    let [before, marked, after] = [before, marked, after].map(|text| printable(text));
    let span = before.len()..before.len() + marked.len();
    let source = Snippet::source(format!("{before}{marked}{after}"))
        .path(file.map(printable))
        .line_start(*line)
        .line_numbering(file.is_some())
        .annotation(AnnotationKind::Primary.span(span).label(one_line(path)));
    let rendered = Renderer::styled().render(&[title.element(source).element(help)]);
    // The renderer counts the column within the excerpt, not the line.
    let position = |column| format!("{}:{line}:{column}", printable(file.unwrap_or_default()));
    rendered.replacen(&position(before.chars().count() + 1), &position(*column), file.iter().len())
}

/// Infos that say the same share a line.
fn list(infos: &[&Remark<'_>]) -> String {
    let mut subjects = BTreeMap::<_, Vec<_>>::new();
    for remark in infos {
        let Finding { rule, message, .. } = remark.finding;
        subjects.entry((rule, message)).or_default().push(remark.subject());
    }
    let lines = subjects.into_iter().map(|((rule, message), names)| {
        let mut shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
        if names.len() > NAMES_SHOWN {
            shown += &format!(" and {} more", names.len() - NAMES_SHOWN);
        }
        let title = Level::INFO.primary_title(one_line(&format!("{shown}: {message}")));
        Renderer::styled().render(&[Group::with_title(title.id(one_line(rule)))])
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn summary(Summary { exposed, withheld, errors, warnings, infos }: Summary) -> String {
    let count = |number, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let findings = [count(errors, "error"), count(warnings, "warning"), count(infos, "info")];
    format!("{} exposed, {withheld} withheld; {}", count(exposed, "tool"), findings.join(", "))
}
