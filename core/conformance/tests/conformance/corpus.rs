use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use portico_conformance::{Enricher, RuleSet, Ruling, Severity, Waiver, check_all, unbranded};
use portico_protocol::{Namespace, Tool, json};
use portico_testkit::{corpus, with_corpus};
use serde_json::Value;

use crate::{Team, enrichment::ACME};

fn teams(folder: &str, rules: RuleSet) -> Vec<Team> {
    let mut paths: Vec<_> =
        fs::read_dir(corpus().join(folder)).unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| !path.ends_with("labels.json"));
    paths.sort();
    let teams = paths.iter().map(|path| {
        let list = json::parse(&fs::read(path).unwrap(), json::MAX_DEPTH).unwrap();
        let tools = list["tools"].as_array().unwrap().iter().cloned().map(Tool);
        let mut team = Team::new(path.file_stem().unwrap().to_str().unwrap(), tools).under(rules);
        team.offer.widgets = None;
        team
    });
    teams.collect()
}

with_corpus!(
    #[test]
    fn off_passes_every_real_tool_and_only_loses_broken_ones() {
        for team in teams("catalogs", RuleSet::OFF) {
            assert_eq!(team.findings(), [], "{}", team.id);
        }
        for (team, broken) in teams("broken", RuleSet::OFF).iter().zip([13, 1]) {
            assert_eq!(team.verdict().report().withheld_count, broken);
        }
    }

    /// Every one of these has been read. A change here needs reading too.
    #[test]
    fn the_tools_that_openai_withholds() {
        let teams = teams("catalogs", RuleSet::OPENAI);
        let mut withheld = BTreeMap::<_, usize>::new();
        for outcome in check_all(&Vec::from_iter(teams.iter().map(Team::subject)), &[])
            .iter()
            .flat_map(|it| &it.tools)
        {
            let errors = outcome.findings.iter().filter(|it| it.severity == Severity::Error);
            let mut rules: Vec<_> = errors.map(|it| it.rule.clone()).collect();
            rules.dedup();
            rules.into_iter().for_each(|rule| *withheld.entry(rule).or_default() += 1);
        }
        let expected = [
            ("annotation_behavior_mismatch", 2),
            ("annotations_required_hints_missing", 278),
            ("description_manipulative", 2),
            ("generic_executor", 2),
            ("input_conversation_history", 2),
            ("input_precise_location", 12),
            ("input_restricted_data", 7),
            ("needs_tasks", 1),
        ];
        assert!(
            withheld.iter().map(|(rule, count)| (&**rule, *count)).eq(expected),
            "{withheld:?}"
        );
    }

    #[test]
    fn enrichment_breaks_no_rule_and_can_be_undone() {
        for team in
            teams("catalogs", RuleSet::STRICT).iter().filter(|team| team.offer.tools.len() < 100)
        {
            let (branded, plain) =
                (Enricher::new(team.subject(), Some(ACME)), Enricher::new(team.subject(), None));
            let public =
                team.offer.tools.iter().map(|tool| branded.tool(tool, &["a_find".into()], None));
            let mut served = Team::new(&team.id, public).under(RuleSet::STRICT);
            served.offer.widgets = None;
            let (before, after) = (team.verdict(), served.verdict());
            for (index, tool) in team.offer.tools.iter().enumerate() {
                assert!(
                    before.tools[index].is_withheld() || !after.tools[index].is_withheld(),
                    "{}",
                    tool.name()
                );
                let (undone, plain) =
                    (unbranded(&served.offer.tools[index]), plain.tool(tool, &[], None));
                assert_eq!(undone.0["inputSchema"], tool.0["inputSchema"]);
                assert!(
                    undone.description() == plain.description()
                        || undone.description() == tool.description()
                );
            }
        }
    }
);

/// Consumer servers and their labels. Missing hints are left aside, since most tools lack one.
fn consumer_servers() -> (Vec<Team>, Value) {
    let labels = fs::read(corpus().join("consumer/labels.json")).unwrap();
    let mut teams = teams("consumer", RuleSet::OPENAI);
    for Team { offer, rulebook, .. } in &mut teams {
        let waive =
            |tool: &Tool| Waiver::new(tool.name(), "annotations_required_hints_missing", "-");
        rulebook.waivers = offer.tools.iter().map(waive).collect::<Result<_, _>>().unwrap();
    }
    (teams, serde_json::from_slice(&labels).unwrap())
}

with_corpus!(
    #[test]
    fn consumer_tools_pass_and_fail_as_labelled() {
        let (teams, labels) = consumer_servers();
        for team in teams {
            let labels = &labels["tools"][team.id.as_str()];
            for (tool, ruling) in team.offer.tools.iter().zip(team.verdict().tools) {
                if labels["must_pass"].as_array().unwrap().contains(&tool.name().into()) {
                    assert!(!ruling.is_withheld(), "{:?}", ruling.findings);
                } else if let Some(rule) = labels["must_fail"][tool.name()].as_str() {
                    let mut errors =
                        ruling.findings.iter().filter(|it| it.severity == Severity::Error);
                    assert!(errors.any(|it| it.rule == rule), "{} passes {rule}", tool.name());
                }
            }
        }
    }

    #[test]
    fn consumer_look_alikes_are_found_and_mostly_right() {
        let (teams, labels) = consumer_servers();
        let public_name = |label: &Value| {
            let (vertical, name) = label.as_str().unwrap().split_once(':').unwrap();
            (vertical.to_owned(), Namespace::new(vertical).public_name(name))
        };
        let mut labelled = BTreeSet::new();
        for group in labels["confusable"].as_array().unwrap() {
            let tools: Vec<_> = group.as_array().unwrap().iter().map(public_name).collect();
            for a in &tools {
                let foreign = tools.iter().filter(|b| b.0 != a.0);
                labelled.extend(foreign.map(|b| BTreeSet::from([a.1.clone(), b.1.clone()])));
            }
        }
        let mut found = BTreeSet::new();
        let verdicts = check_all(&Vec::from_iter(teams.iter().map(Team::subject)), &[]);
        for Ruling { public_name, confused_with, .. } in verdicts.iter().flat_map(|it| &it.tools) {
            found.extend(
                confused_with.iter().map(|it| BTreeSet::from([public_name.clone(), it.clone()])),
            );
        }
        assert!(labelled.is_subset(&found), "{:?}", labelled.difference(&found));
        assert!(labelled.len() * 10 >= found.len() * 7, "{:?}", found.difference(&labelled));
    }
);
