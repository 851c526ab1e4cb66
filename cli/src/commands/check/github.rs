//! Findings as the workflow commands from which GitHub makes annotations.

use portico_conformance::{Report, Severity};

use super::{
    excerpt::{Excerpt, Remark},
    text,
};

/// Infos are only counted: GitHub shows no more than ten annotations of a kind for a step.
pub(crate) fn render(report: &Report, remarks: &[Remark<'_>]) -> String {
    let shown = remarks.iter().filter(|remark| remark.finding.severity > Severity::Info);
    let lines = shown.map(|remark| {
        let place = match &remark.place {
            Some(Excerpt { file: Some(file), line, column, marked, .. }) => {
                let (file, end) =
                    (property(file.trim_start_matches("./")), column + marked.chars().count());
                format!("file={file},line={line},col={column},endColumn={end},")
            }
            _ => String::new(),
        };
        let (level, title) = (remark.finding.severity, property(&remark.finding.rule));
        format!("::{level} {place}title={title}::{}", data(&remark.sentence()))
    });
    lines.chain([text::summary(report.summary)]).collect::<Vec<_>>().join("\n")
}

/// With line breaks escaped, no description can start a command of its own.
pub(crate) fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

pub(crate) fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
