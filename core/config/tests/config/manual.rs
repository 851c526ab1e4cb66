//! The docs and the example, held against the code.

use std::{fs, path::Path};

use portico_config::{ConfigSource, DEMO_CONFIG, Environment};

use crate::parse;

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

#[test]
fn the_built_in_demo_is_the_repositorys_example() {
    assert!(read("portico.toml") == DEMO_CONFIG, "run: cp portico.toml core/config/demo.toml");
}

#[test]
fn every_example_loads() {
    for page in ["configuration", "onboarding", "deploying"] {
        let text = read(&format!("docs/{page}.md"));
        let examples: Vec<_> = text.split("```toml\n").skip(1).collect();
        assert!(!examples.is_empty(), "{page} has no example");
        for example in examples {
            let example = example.split("```").next().unwrap();
            let names = ConfigSource::built_in(example).unset_variables(&Environment::default());
            let names = names.unwrap();
            let variables: Vec<_> =
                names.iter().map(|name| (&**name, "https://a.example")).collect();
            parse(example, &variables).unwrap_or_else(|error| panic!("{page}: {error}"));
        }
    }
}

#[test]
fn every_key_is_described() {
    let manual = read("docs/configuration.md");
    let tables = "access access.oauth telemetry telemetry.health telemetry.otlp limits guard \
                  circuit_breaker models.a verticals.a verticals.a.sigv4 verticals.a.tls \
                  verticals.a.tools.a verticals.a.aliases.a verticals.a.samples.a";
    for table in tables.split(' ').map(|table| format!("[{table}]\n")).chain([String::new()]) {
        // The error for a key that is near none of a table's keys lists them all.
        let error = parse(&format!("{table}0 = 0"), &[]).unwrap_err();
        for key in error.split_once("expected one of: ").unwrap().1.split(", ") {
            assert!(manual.contains(&format!("`{key}`")), "{table}{key} is not in the manual");
        }
    }
}
