//! The mock's last step: a one-page report that says only what the given sources say.

use portico::ToolError;

use super::{
    MOCK_TIME, mentions,
    types::{
        Citation, Claim, Comparison, ComparisonSpec, Confidence, Passage, ReportOrder, Source,
        SourceKind, Written,
    },
};
use crate::offers::word;

const VERSION: &str = "TC v0.1";
const MAX_CELL_CHARS: usize = 160;

impl Source {
    fn is_about(&self, subject: &str) -> bool {
        [&self.title, &self.excerpt, &self.url, &word(self.kind)]
            .iter()
            .any(|text| mentions(text, subject))
    }

    fn confidence(&self) -> Confidence {
        let is_first_hand = !matches!(self.kind, SourceKind::News | SourceKind::Review);
        match self.relevance {
            0.8.. if is_first_hand => Confidence::High,
            0.5.. => Confidence::Medium,
            _ => Confidence::Low,
        }
    }

    /// A link only to the web: a `javascript:` address stays text.
    fn link(&self) -> String {
        match url::Url::parse(&self.url) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => {
                format!("[{}](<{url}>)", escape(&self.title))
            }
            _ => escape(&format!("{} ({})", self.title, self.url)),
        }
    }
}

/// For each criterion and then each tool, the most relevant source that speaks of both.
struct Evidence<'a> {
    spec: &'a ComparisonSpec,
    cells: Vec<Vec<Option<&'a Source>>>,
}

impl<'a> Evidence<'a> {
    fn new(spec: &'a ComparisonSpec, sources: &'a [Source]) -> Self {
        let about = |subject: &String| -> Vec<bool> {
            sources.iter().map(|source| source.is_about(subject)).collect()
        };
        let tools: Vec<_> = spec.tools.iter().map(about).collect();
        let row = |criterion: Vec<bool>| {
            let best = |tool: &Vec<bool>| {
                let both = (0..sources.len()).filter(|&at| tool[at] && criterion[at]);
                both.map(|at| &sources[at]).max_by(|a, b| a.relevance.total_cmp(&b.relevance))
            };
            tools.iter().map(best).collect()
        };
        Self { spec, cells: spec.decision_criteria.iter().map(about).map(row).collect() }
    }

    fn rows(&self) -> impl Iterator<Item = (&'a String, &Vec<Option<&'a Source>>)> {
        self.spec.decision_criteria.iter().zip(&self.cells)
    }

    fn table(&self) -> String {
        let line =
            |first: String, cells: Vec<String>| format!("| {first} | {} |", cells.join(" | "));
        let tools = &self.spec.tools;
        let mut lines = vec![
            line("Criterion".into(), tools.iter().map(|tool| escape(tool)).collect()),
            line("---".into(), vec!["---".into(); tools.len()]),
        ];
        lines.extend(self.rows().map(|(criterion, row)| {
            let cell = |source: &Option<&Source>| match source {
                Some(source) => escape(&shorten(&source.excerpt)),
                None => "No source".into(),
            };
            line(escape(criterion), row.iter().map(cell).collect())
        }));
        lines.join("\n")
    }

    /// The criteria on which some tool has no source.
    fn gaps(&self) -> Vec<&str> {
        let gaps = self.rows().filter(|(_, row)| row.iter().any(Option::is_none));
        gaps.map(|(criterion, _)| criterion.as_str()).collect()
    }

    fn advice(&self, column: usize, tool: &str) -> String {
        let sourced = self.rows().filter_map(|(criterion, row)| Some((criterion, row[column]?)));
        match sourced.max_by(|(_, a), (_, b)| a.relevance.total_cmp(&b.relevance)) {
            Some((criterion, _)) => {
                format!(
                    "Consider {tool} if {criterion} matters most: its evidence is strongest there."
                )
            }
            None => format!("Collect sources on {tool} before you decide for or against it."),
        }
    }
}

pub(super) fn answer(order: ReportOrder) -> Result<Written, ToolError> {
    let (spec, sources) = (order.comparison_spec.completed()?, order.sources);
    let evidence = Evidence::new(&spec, &sources);
    let (criteria, gaps) = (spec.decision_criteria.len(), evidence.gaps());

    let title = spec.tools.join(" vs ");
    let summary = [
        format!("Compared: {}.", spec.tools.join(", ")),
        format!("Sources used: {}.", sources.len()),
        format!("Criteria with a source for every tool: {} of {criteria}.", criteria - gaps.len()),
        "Demo data: mock mode wrote this report from the given sources alone.".into(),
    ];
    let table = evidence.table();
    let risks: Vec<_> = (gaps.iter().map(|gap| format!("{gap} lacks a source for some tool.")))
        .chain(["Prices and features change: check the sources again before you buy.".into()])
        .collect();
    let guide: Vec<_> =
        spec.tools.iter().enumerate().map(|(column, tool)| evidence.advice(column, tool)).collect();

    let plain = |lines: &[String]| bullets(lines.iter().map(|line| escape(line)));
    let claim = |source: &Source| {
        format!(
            "{} ({}, {} confidence)",
            escape(&source.excerpt),
            source.link(),
            word(source.confidence())
        )
    };
    let citation =
        |source: &Source| format!("{}, read {}", source.link(), escape(&source.accessed_at));
    let markdown = [
        format!("# {}\n\n{VERSION}, {MOCK_TIME}", escape(&title)),
        format!("## Summary\n\n{}", plain(&summary)),
        format!("## Comparison\n\n{table}"),
        format!("## Claims\n\n{}", bullets(sources.iter().map(claim))),
        format!("## Risks\n\n{}", plain(&risks)),
        format!("## Decision guide\n\n{}", plain(&guide)),
        format!("## Sources\n\n{}\n", bullets(sources.iter().map(citation))),
    ];
    let claims = sources.iter().map(|source| Claim {
        claim: shorten(&source.excerpt),
        evidence: Passage { url: source.url.clone(), excerpt: source.excerpt.clone() },
        confidence: source.confidence(),
    });
    let cited = (sources.iter()).map(|source| Citation {
        url: source.url.clone(),
        accessed_at: source.accessed_at.clone(),
    });
    let report = Comparison {
        title,
        version: VERSION,
        created_at: MOCK_TIME,
        summary_5lines: summary.into(),
        comparison_table: table,
        claims: claims.collect(),
        risks,
        decision_guide: guide,
        sources_list: cited.collect(),
    };
    Ok(Written { report, rendered_markdown: markdown.join("\n\n") })
}

fn bullets(items: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = items.map(|item| format!("- {item}")).collect();
    if lines.is_empty() { "None.".into() } else { lines.join("\n") }
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(MAX_CELL_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}

/// One line that Markdown shows as it was typed, in a table cell too.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        if "\\|`*_[]<>~".contains(c) || (escaped.is_empty() && "#+-".contains(c)) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
