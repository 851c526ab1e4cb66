//! Real servers at two versions.

use std::{collections::BTreeSet, fs, path::Path};

use portico_protocol::Tool;
use portico_releases::{Change, ChangeKind, diff_lists};
use portico_testkit::{corpus, with_corpus};
use serde_json::{Value, json};

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn tools(path: &Path) -> Vec<Tool> {
    let list = read(path);
    serde_json::from_value(list.get("tools").unwrap_or(&list).clone()).unwrap()
}

with_corpus!(
    #[test]
    fn each_pair_gives_its_expected_tools() {
        let corpus = corpus();
        for pair in fs::read_dir(corpus.join("pairs")).unwrap().map(|entry| entry.unwrap().path()) {
            let diff = diff_lists(&tools(&pair.join("old.json")), &tools(&pair.join("new.json")));
            let found = |test: fn(&Change) -> bool| -> BTreeSet<String> {
                diff.changes.iter().filter(|change| test(change)).map(|c| c.tool.clone()).collect()
            };
            let labels = read(&pair.join("expected.json"));
            let expected = |key: &str| -> BTreeSet<String> {
                serde_json::from_value(labels[key].clone()).unwrap()
            };

            let mut breaking = expected("breaking_tools");
            // Its old calls still validate, but the argument that they send is no longer declared.
            breaking
                .extend(labels["policy_dependent"].get("get_commit").map(|_| "get_commit".into()));
            assert_eq!(found(Change::breaks), breaking, "{}", pair.display());
            assert_eq!(found(|change| change.kind == ChangeKind::Added), expected("added_tools"));
            assert_eq!(
                found(|change| change.kind == ChangeKind::Removed),
                expected("removed_tools")
            );
            let changed = found(|change| change.kind != ChangeKind::Added);
            assert_eq!(changed, &breaking | &expected("compatible_changed_tools"));
        }
    }
);

/// Adds to every `type` a constraint that rules nothing out, so that no subschema is written alike.
fn respell(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(respell),
        Value::Object(fields) => {
            let nested =
                fields.iter_mut().filter(|(key, _)| !matches!(key.as_str(), "const" | "enum"));
            nested.for_each(|(_, inner)| respell(inner));
            if fields.get("type").is_some_and(Value::is_string) {
                fields.entry("minProperties").or_insert(json!(0));
            }
        }
        _ => {}
    }
}

with_corpus!(
    #[test]
    fn each_catalog_is_compatible_with_itself_however_it_is_spelt() {
        let corpus = corpus();
        let mut breaks = Vec::new();
        for file in fs::read_dir(corpus.join("catalogs")).unwrap() {
            let catalog = tools(&file.unwrap().path());
            assert_eq!(diff_lists(&catalog, &catalog).changes, []);

            let mut respelt = catalog.clone();
            respelt.iter_mut().for_each(|tool| respell(&mut tool.0));
            breaks
                .extend(diff_lists(&catalog, &respelt).changes.into_iter().filter(Change::breaks));
        }
        assert_eq!(breaks, []);
    }
);
