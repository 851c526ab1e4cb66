use portico_protocol::{Tool, json};

use crate::{Listed, Subject, Verdict, subject::absent};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "catalog_too_large",
    summary: "The whole catalog takes more tokens than its budget.",
    manual: "
Every tool is sent to the model with every turn, and ChatGPT has refused a connector past 16,000
tokens ([report](https://github.com/homeassistant-ai/ha-mcp/issues/614); OpenAI names no limit).
The config key `limits.token_budget` sets another budget.

Names, descriptions and input schemas count, at four bytes a token. Each vertical is told its
share.",
    example: Example {
        bad: "40 tools, each with 4 KB of description and schema",
        good: "12 tools, each with 1 KB",
    },
    levels: Levels::DOUBTFUL,
    check: Check::Catalog,
};

const BYTES_PER_TOKEN: usize = 4;

pub(crate) fn check(subjects: &[Subject<'_>], published: &[Listed<'_>], verdicts: &mut [Verdict]) {
    let share = |(subject, verdict): (&Subject<'_>, &Verdict)| {
        let tools = subject.offer.tools.iter().zip(&verdict.tools);
        tools.filter(|(_, outcome)| !outcome.is_withheld()).map(|(tool, _)| tokens(tool)).sum()
    };
    let shares: Vec<usize> = subjects.iter().zip(&*verdicts).map(share).collect();
    let others = absent(subjects, published).into_iter().map(|tool| tokens(tool.definition));
    let total: usize = shares.iter().copied().chain(others).sum();
    for ((subject, verdict), share) in subjects.iter().zip(verdicts).zip(shares) {
        let budget = subject.rulebook.token_budget;
        if total > budget && share > 0 {
            let part = if share < total {
                format!("; {share} are this vertical's")
            } else {
                String::new()
            };
            let mut hit = Hit::at(
                "",
                format!(
                    "the catalog takes about {total} tokens, over the budget of {budget}{part}"
                ),
            );
            hit.fix("Shorten descriptions and schemas, list fewer tools, or raise `limits.token_budget`.");
            subject.record_general(&RULE, hit, verdict);
        }
    }
}

fn tokens(tool: &Tool) -> usize {
    if !tool.is_for_model() {
        return 0;
    }
    let sent = ["name", "description", "inputSchema"].map(|key| &tool.0[key]);
    json::to_bytes(&sent).len() / BYTES_PER_TOKEN
}
