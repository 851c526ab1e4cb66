//! The docs and the example, held against the code.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use portico_config::{ConfigSource, Environment, json_schema};
use serde_json::Value;

use crate::{parse, reference};

const MARKER: &str =
    "<!-- Generated from here on. To rewrite: UPDATE_DOCS=1 cargo test --workspace manual -->\n";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

fn keep_current(path: &str, current: &str) {
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(in_repository(path), current).unwrap();
    } else {
        assert!(read(path) == current, "{path} is stale. {MARKER}");
    }
}

fn fits_the_schema(config: &str) -> Result<(), String> {
    let config: Value = serde_json::to_value(config.parse::<toml::Table>().unwrap()).unwrap();
    jsonschema::validate(&json_schema(), &config).map_err(|error| error.to_string())
}

#[test]
fn the_reference_and_the_schema_are_current() {
    let schema = json_schema();
    let written = read("docs/configuration.md");
    let (introduction, _) = written.split_once(MARKER).unwrap();
    let tables = reference::render(&schema).unwrap_or_else(|gap| panic!("{gap}"));
    keep_current("docs/configuration.md", &[introduction, MARKER, &tables].concat());
    keep_current("docs/portico.schema.json", &format!("{schema:#}\n"));
}

#[test]
fn a_key_without_a_description_or_its_default_is_caught() {
    for (key, keyword) in [("public_url", "description"), ("catalog_ttl", "default")] {
        let mut schema = json_schema();
        schema["properties"][key].as_object_mut().unwrap().remove(keyword).unwrap();
        let gap = reference::render(&schema).unwrap_err();
        assert!(gap.contains(key) && gap.contains(keyword), "{gap}");
    }
}

#[test]
fn the_schema_takes_what_loads_and_refuses_mistakes() {
    fits_the_schema(&read("portico.toml")).unwrap();
    fits_the_schema("guard.action = '${ACTION:-block}'\nlimits.result_size = '2MiB'").unwrap();
    for mistake in ["brnad = 'a'", "catalog_ttl = 5", "guard.action = 'drop'", "access.oauth = {}"]
    {
        assert!(fits_the_schema(mistake).is_err(), "{mistake}");
    }
}

/// A TOML block that names no vertical's address is part of a config, or another kind of file.
#[test]
fn every_whole_example_loads_and_fits_the_schema() {
    let pages = fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|it| it == "md"));
    let text: String = pages.map(|page| fs::read_to_string(page).unwrap()).collect();
    let blocks = text.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = blocks.filter(|block| block.contains("\nurl = ")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let names = ConfigSource::built_in(example).unset_variables(&Environment::default());
        let names = names.unwrap();
        let variables: Vec<_> = names.iter().map(|name| (&**name, "https://a.example")).collect();
        parse(example, &variables).unwrap_or_else(|error| panic!("{error}"));
        fits_the_schema(example).unwrap_or_else(|error| panic!("{example}\n{error}"));
    }
}
