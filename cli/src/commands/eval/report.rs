//! The score, and which tools were taken for which.

use indexmap::IndexMap;
use portico_models::ToolCall;
use serde::Serialize;
use serde_json::Value;

use crate::{
    cases::{Case, NO_TOOL},
    output::{one_line, table},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CaseResult {
    prompt: String,
    expected: Vec<String>,
    taken: String,
    correct: bool,
    arguments: Option<Value>,
    /// Why the proxy would refuse the arguments. It does not count against the choice of tool.
    argument_problems: Vec<String>,
}

impl CaseResult {
    pub(super) fn new(case: Case, call: Option<ToolCall>, argument_problems: Vec<String>) -> Self {
        let (taken, arguments) = call.map(|call| (call.name, call.arguments)).unzip();
        let taken = taken.unwrap_or_else(|| NO_TOOL.into());
        let Case { prompt, expected, .. } = case;
        Self {
            correct: expected.contains(&taken),
            prompt,
            expected,
            taken,
            arguments,
            argument_problems,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Report {
    model: String,
    total: usize,
    correct: usize,
    accuracy: f64,
    threshold: f64,
    pub(super) passed: bool,
    /// The most frequent first.
    confusions: Vec<Confusion>,
    cases: Vec<CaseResult>,
}

#[derive(Serialize)]
struct Confusion {
    expected: String,
    taken: String,
    count: usize,
}

impl Report {
    pub(super) fn new(model: &str, threshold: f64, cases: Vec<CaseResult>) -> Self {
        let mut counts = IndexMap::<_, usize>::new();
        for case in cases.iter().filter(|case| !case.correct) {
            *counts.entry((case.expected.join(" or "), case.taken.clone())).or_default() += 1;
        }
        counts.sort_by(|_, a, _, b| b.cmp(a));
        let (total, correct) = (cases.len(), cases.len() - counts.values().sum::<usize>());
        let accuracy = correct as f64 / total as f64;
        let confusions = counts.into_iter().map(|((expected, taken), count)| Confusion {
            expected,
            taken,
            count,
        });
        Self {
            model: model.into(),
            total,
            correct,
            accuracy,
            threshold,
            passed: accuracy >= threshold,
            confusions: confusions.collect(),
            cases,
        }
    }

    pub(super) fn to_text(&self) -> String {
        let mut paragraphs = Vec::new();
        for case in
            self.cases.iter().filter(|case| !case.correct || !case.argument_problems.is_empty())
        {
            let fault = match case.correct {
                true => format!("took {}, but {}", case.taken, case.argument_problems.join("; ")),
                false => format!("took {}, not {}", case.taken, case.expected.join(" or ")),
            };
            paragraphs.push(format!("\"{}\"\n  {}", one_line(&case.prompt), one_line(&fault)));
        }
        if !self.confusions.is_empty() {
            let rows = self
                .confusions
                .iter()
                .map(|row| [row.expected.clone(), row.taken.clone(), row.count.to_string()]);
            paragraphs.push(table(
                [["Expected", "Taken", "Times"].map(String::from)].into_iter().chain(rows),
            ));
        }
        let Self { model, correct, total, .. } = self;
        let (accuracy, threshold) = (self.accuracy * 100.0, self.threshold * 100.0);
        let verdict = if self.passed { "meets" } else { "is under" };
        paragraphs.push(format!(
            "{model}: {correct} of {total} right. An accuracy of {accuracy:.1}% {verdict} the threshold of {threshold:.1}%."
        ));
        paragraphs.join("\n\n")
    }
}
