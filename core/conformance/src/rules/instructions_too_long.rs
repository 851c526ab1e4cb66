use crate::{Subject, Verdict, hits::Owner};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "instructions_too_long",
    summary: "A server's `instructions` have more than 1,000 characters, and are cut.",
    manual: "
Every vertical's instructions reach the model with every turn, so each has the same budget. They
are passed on as one line, up to the last sentence that fits. The cut does not depend on the rule
set.",
    example: Example {
        bad: "three pages that repeat each tool's description",
        good: "Prices are in cents and include tax. Search first, then fetch details by id.",
    },
    levels: Levels::always(Severity::Warning).since(2),
    check: Check::Catalog,
};

const BUDGET_CHARS: usize = 1000;

/// What fits, as one line, so that it cannot pass for another vertical's; and whether that is all.
pub(crate) fn within_budget(instructions: &str) -> (String, bool) {
    let mut line = instructions.split_whitespace().collect::<Vec<_>>().join(" ");
    let Some((limit, _)) = line.char_indices().nth(BUDGET_CHARS) else { return (line, true) };
    let sentence_end = line[..limit].rfind(". ").map(|at| at + 1);
    line.truncate(sentence_end.or_else(|| line[..limit].rfind(' ')).unwrap_or(limit));
    (line, false)
}

pub(crate) fn check(subject: &Subject<'_>, verdict: &mut Verdict) {
    if let Some((kept, false)) = subject.offer.server.instructions.as_deref().map(within_budget) {
        let kept = kept.chars().count();
        let mut hit =
            Hit::at("/instructions", format!("only their first {kept} characters are passed on"));
        hit.fix(format!(
            "Shorten them to {BUDGET_CHARS} characters, and leave out what the tools say."
        ));
        let owner = Owner { vertical: subject.vertical, source: None, public_name: None };
        verdict.general.push(hit.into_finding(RULE.id, Severity::Warning, owner));
    }
}
