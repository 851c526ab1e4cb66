//! The mock's first step: finds the tools and criteria in a question, by its wording alone.

use portico::ToolError;
use serde_json::Value;

use super::{
    mentions,
    types::{ComparisonSpec, Extracted, Needs, Question},
};
use crate::destination::capitalise;

const MAX_TOOLS: usize = 10;
const MAX_NAME_WORDS: usize = 4;
/// Words that stand between two names.
const JOINERS: &str = "and or vs versus against with to than und oder gegen mit & + /";
/// Words that start a remark, which runs to the end of its sentence or to the next "compare".
const REMARKS: &str = "for on in by regarding as when because if at für bei nach als im";
const OPENERS: &str = "compare comparing comparison between vergleiche vergleich zwischen";
/// Words that are never part of a name.
const FILLERS: &str = "a an the i we my our me us you it is are be do does can could should would \
    please which what what's how why use choose pick need want help decide better best cheaper \
    good of difference differences pros cons tool tools app apps software ich wir ist sind soll \
    sollte bitte was welches welche besser von der die das ein eine nutzen unterschied";
const USUAL_CRITERIA: [&str; 4] = ["Pricing", "Features", "Integrations", "Security"];
/// A criterion, and the words that ask for it.
const OTHER_CRITERIA: [(&str, &str); 4] = [
    ("Ease of use", "easy ease usability onboarding einfach"),
    ("Performance", "fast speed performance schnell"),
    ("Support", "support sla"),
    ("Data protection", "privacy gdpr dsgvo datenschutz"),
];

pub(super) fn answer(Question { query, context }: Question) -> Result<Extracted, ToolError> {
    let query = query.trim();
    if query.is_empty() {
        return Err(ToolError::new("query is blank. Say which tools to compare."));
    }
    let mut spec = ComparisonSpec {
        tools: tool_names(query),
        decision_criteria: USUAL_CRITERIA.map(String::from).into(),
        followup_questions: Vec::new(),
        assumptions: vec!["Demo data: mock mode reads the question by its wording alone.".into()],
    };
    if spec.tools.len() < 2 {
        spec.followup_questions.push("Which two or more tools should be compared?".into());
    }
    let asked = OTHER_CRITERIA
        .iter()
        .filter(|(_, words)| words.split(' ').any(|word| mentions(query, word)))
        .map(|(criterion, _)| *criterion);
    let Needs { use_case, constraints, .. } = context.unwrap_or_default();
    let constraints = constraints.unwrap_or_default();
    for criterion in asked.chain(constraints.must_have.iter().flatten().map(String::as_str)) {
        push_new(&mut spec.decision_criteria, criterion.trim());
    }
    for (given, label, question) in [
        (constraints.budget, "Budget", "What is the budget?"),
        (constraints.team_size, "Team size", "How many people will use it?"),
        (constraints.region.map(Value::from), "Region", "Does the data have to stay in a region?"),
    ] {
        match given {
            None => spec.followup_questions.push(question.into()),
            Some(Value::String(given)) => spec.assumptions.push(format!("{label}: {given}")),
            Some(given) => spec.assumptions.push(format!("{label}: {given}")),
        }
    }
    spec.assumptions.push(format!("Use case: {use_case}"));
    Ok(Extracted { comparison_spec: spec })
}

/// The runs of words that are left once the question's own grammar is taken out.
fn tool_names(query: &str) -> Vec<String> {
    let mut runs = vec![Vec::new()];
    let mut in_remark = false;
    for token in query.replace(',', ", ").split_whitespace() {
        let word = token.trim_end_matches(|c| ".,;:?!\"')”“".contains(c));
        let word = word.trim_start_matches(|c| "\"'(“„".contains(c));
        let is_in = |list: &str| list.split(' ').any(|known| known == word.to_lowercase());
        in_remark = (in_remark || is_in(REMARKS)) && !is_in(OPENERS);
        let is_name =
            !in_remark && !word.is_empty() && ![JOINERS, OPENERS, FILLERS].into_iter().any(is_in);
        if is_name && let Some(run) = runs.last_mut() {
            run.push(word.to_owned());
        }
        if !is_name || token.ends_with(['.', ',', ';', ':', '?', '!']) {
            runs.push(Vec::new());
        }
        in_remark &= !token.ends_with(['.', ';', ':', '?', '!']);
    }
    runs.retain(|run| (1..=MAX_NAME_WORDS).contains(&run.len()));

    // Where the writer uses capitals, they tell names from other words.
    let has_capital = |word: &String| word.contains(char::is_uppercase);
    let uses_capitals = runs.iter().filter(|run| run.iter().any(has_capital)).count() >= 2;
    let mut names = Vec::new();
    for run in runs {
        let words: Vec<_> = if uses_capitals {
            let is_part =
                |word: &String| has_capital(word) || !word.chars().all(char::is_alphabetic);
            run.into_iter().filter(is_part).collect()
        } else {
            run.iter()
                .map(|word| if has_capital(word) { word.clone() } else { capitalise(word) })
                .collect()
        };
        push_new(&mut names, &words.join(" "));
    }
    names.truncate(MAX_TOOLS);
    names
}

fn push_new(list: &mut Vec<String>, item: &str) {
    let is_known = list.iter().any(|known| known.to_lowercase() == item.to_lowercase());
    if item.contains(char::is_alphanumeric) && !is_known {
        list.push(item.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_in_the_usual_wordings() {
        for (query, expected) in [
            ("Compare Notion and Confluence", "Notion|Confluence"),
            ("Slack vs Microsoft Teams", "Slack|Microsoft Teams"),
            ("slack vs. microsoft teams for a team of 12", "Slack|Microsoft Teams"),
            ("Should we use Jira, Linear or Monday.com?", "Jira|Linear|Monday.com"),
            ("What is the difference between GitHub and GitLab?", "GitHub|GitLab"),
            ("For our startup, compare Figma with Sketch on price and speed.", "Figma|Sketch"),
            ("Compare Notion and Confluence pricing", "Notion|Confluence"),
            ("Vergleiche Asana und Trello für unser Team", "Asana|Trello"),
            ("Office 365 versus Google Workspace", "Office 365|Google Workspace"),
            ("Which tool is the best?", ""),
        ] {
            assert_eq!(tool_names(query).join("|"), expected, "{query}");
        }
    }
}
