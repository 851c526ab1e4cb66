use std::{fs, path::Path};

use portico_conformance::{Rule, RuleSet, reference};
use serde_json::{Value, json};

use crate::{Team, tool};

fn team_of(rule: &Rule, example: &str) -> Team {
    let example = example.replace("… 1024 more characters …", &"And so on. ".repeat(94));
    let fields: Value = serde_json::from_str(&example).unwrap();
    if let Some(tools) = fields["tools"].as_array() {
        Team::new("hotel", tools.iter().cloned().map(tool))
    } else if let Some(instructions) = fields["instructions"].as_str() {
        let mut team = Team::with_tool(json!({}));
        team.offer.server.instructions = Some(instructions.into());
        team
    } else if rule.id.starts_with("widget_") && rule.id != "widget_missing" {
        Team::with_widget(fields)
    } else {
        Team::with_tool(fields)
    }
}

#[test]
fn each_bad_example_is_flagged_and_its_fixed_form_is_clean() {
    let mut wrong = Vec::new();
    for rule in Rule::all().iter().filter(|rule| rule.has_json_example()) {
        let bad = team_of(rule, rule.example.bad).under(RuleSet::STRICT);
        if bad.severity(rule.id) != RuleSet::STRICT.severity(rule) {
            wrong.push(format!("{}: the bad example gives {:?}", rule.id, bad.findings()));
        }
        assert!(bad.findings().iter().all(|finding| finding.fix.ends_with('.')), "{}", rule.id);
        let left = team_of(rule, rule.example.good).under(RuleSet::STRICT).findings();
        if !left.is_empty() {
            wrong.push(format!("{}: the good example gives {left:?}", rule.id));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A fix that spells out a value is applied from its own text.
#[test]
fn a_value_that_a_fix_suggests_clears_its_finding() {
    let schema =
        |property: Value| json!({"inputSchema": {"type": "object", "properties": {"a": property}}});
    let misnamed =
        json!({"type": "object", "properties": {"hotelId": {}}, "required": ["hotel_id"]});
    let cases = [
        json!({"name": "räume.suchen"}),
        json!({"inputSchema": null}),
        json!({"inputSchema": "none"}),
        json!({"inputSchema": misnamed}),
        json!({"outputSchema": []}),
        schema(json!({"type": "float"})),
        json!({"execution": {"taskSupport": "required"}}),
    ];
    for fields in cases {
        let mut team = Team::with_tool(fields);
        let finding = team.findings().remove(0);
        let code =
            finding.fix.split('`').skip(1).step_by(2).filter(|code| !code.ends_with("Schema"));
        let code = { code }.next().unwrap().trim_start_matches("\"type\": ");
        let value = serde_json::from_str(code).unwrap_or(Value::from(code));
        let definition = &mut team.offer.tools[0].0;
        match definition.pointer_mut(&finding.path) {
            Some(slot) => *slot = value,
            None => definition[&finding.path[1..]] = value,
        }
        assert_eq!(team.findings(), [], "{}", finding.fix);
    }
}

#[test]
fn every_rule_file_is_registered() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/rules")).unwrap();
    assert_eq!(files.count() - 1, Rule::all().len());
    for rule in Rule::all() {
        assert_eq!(Rule::find(&rule.id.to_uppercase().replace('_', "-")).unwrap().id, rule.id);
    }
    let unknown = Rule::find("precise_location").unwrap_err().to_string();
    assert!(unknown.ends_with("input_precise_location"), "{unknown}");
}

#[test]
fn the_reference_page_is_current() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&page, reference()).unwrap();
    }
    let is_current = fs::read_to_string(page).unwrap() == reference();
    assert!(is_current, "run: UPDATE_DOCS=1 cargo test --workspace manual");
}

/// Teams pin these. A new rule, or a heavier one, goes into a new version.
#[test]
fn version_1_of_each_set_is_frozen() {
    let sets =
        ["openai@1", "strict@1", "mcp@1", "off@1"].map(|name| name.parse::<RuleSet>().unwrap());
    let rows = Rule::all().iter().filter_map(|rule| {
        let weights = sets.map(|set| set.severity(rule));
        let cells = weights.map(|weight| weight.map_or("-".into(), |weight| weight.to_string()));
        weights.iter().any(Option::is_some).then(|| format!("{} {}\n", rule.id, cells.join(" ")))
    });
    assert_eq!(String::from_iter(rows), include_str!("version-1.txt"));
}

#[test]
fn a_set_parses_with_or_without_its_version() {
    for name in ["openai", "strict@1", "mcp", "off"] {
        assert_eq!(name.parse::<RuleSet>().unwrap().to_string(), name);
    }
    for name in ["", "chatgpt", "openai@0", "openai@3", "openai@"] {
        assert!(name.parse::<RuleSet>().is_err(), "{name}");
    }
}
