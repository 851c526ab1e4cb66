use std::collections::BTreeSet;

use portico_conformance::{Listed, check_all};
use portico_protocol::Tool;
use serde_json::{Value, json};

use crate::{Team, tool};

/// Reads `catalogs.txt`: its verticals, and each tool's public name with its request's label.
fn catalogs() -> (Vec<Team>, Vec<(String, &'static str)>) {
    let (mut teams, mut labels) = (Vec::<Team>::new(), Vec::new());
    for line in
        include_str!("catalogs.txt").lines().filter(|it| !it.is_empty() && !it.starts_with('#'))
    {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let [label, name, description, arguments] = cells[..] else {
            teams.push(Team::new(line, []));
            continue;
        };
        let required: Vec<_> = arguments.split_whitespace().collect();
        let properties = Value::from_iter(required.iter().map(|key| (*key, json!({}))));
        let schema = json!({"type": "object", "properties": properties, "required": required});
        let hints = json!({"readOnlyHint": false, "destructiveHint": true, "openWorldHint": true});
        let team = teams.last_mut().unwrap();
        team.offer.tools.push(tool(json!({"name": name, "description": description, "inputSchema": schema, "annotations": hints})));
        labels.push((team.namespace.public_name(name).to_string(), label));
    }
    (teams, labels)
}

#[test]
fn tools_are_alike_when_they_answer_the_same_request() {
    let (teams, labels) = catalogs();
    let verdicts = check_all(&Vec::from_iter(teams.iter().map(Team::subject)), &[]);
    let vertical = |name: &str| name.split('_').next().unwrap().to_owned();
    let mut wrong = Vec::new();
    for (ruling, (name, label)) in verdicts.iter().flat_map(|it| &it.tools).zip(&labels) {
        let alike = labels.iter().filter(|it| it.1 == *label && vertical(&it.0) != vertical(name));
        let expected: BTreeSet<_> = alike.filter(|_| *label != "-").map(|it| &*it.0).collect();
        let found: BTreeSet<_> = ruling.confused_with.iter().map(|it| it.as_str()).collect();
        if found != expected {
            wrong.push(format!("{name}: {found:?}, not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_withheld_tool_learns_of_its_look_alike_and_is_named_to_nobody() {
    let withheld = Team::new("inn", [tool(json!({"annotations": null}))]);
    let verdicts = check_all(&[Team::with_tool(json!({})).subject(), withheld.subject()], &[]);
    assert_eq!(verdicts[0].tools[0].findings, []);
    assert_eq!(verdicts[1].tools[0].confused_with, ["hotel_search_hotels".into()]);
}

#[test]
fn a_vertical_that_is_down_is_still_confusable() {
    let up = Team::with_tool(json!({}));
    let definition: Tool = tool(json!({"name": "inn_search_hotels"}));
    let listed =
        Listed { vertical: &"inn".into(), source: "search_hotels", definition: &definition };
    let verdicts = check_all(&[up.subject()], &[listed]);
    assert_eq!(verdicts[0].tools[0].confused_with, ["inn_search_hotels".into()]);
}

#[test]
fn a_twin_is_found_among_many_tools_that_share_its_words() {
    let word = |n: usize| {
        format!("{}{}x", (b'a' + (n / 26) as u8) as char, (b'a' + (n % 26) as u8) as char)
    };
    let many = |id| {
        Team::new(id, (0..300).map(|n| tool(json!({"name": format!("get_hotel_{}", word(n))}))))
    };
    let (a, b) = (many("a"), many("b"));
    let verdicts = check_all(&[a.subject(), b.subject()], &[]);
    for (tool, outcome) in a.offer.tools.iter().zip(&verdicts[0].tools) {
        assert_eq!(*outcome.confused_with[0], format!("b_{}", tool.name()));
    }
}
