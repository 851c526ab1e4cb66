use std::fs;

use portico_config::{Config, ConfigSource, Environment};
use tempfile::TempDir;

const ROOT: (&str, &str) = ("portico.toml", "include = [\"teams/*.toml\"]\nbrand = \"Acme\"\n");
const SHOP: (&str, &str) = ("teams/shop.toml", "[verticals.shop]\nurl = \"https://${HOST}/mcp\"\n");

fn source(files: &[(&str, &str)]) -> Result<ConfigSource, String> {
    // A folder's name is no pattern, whatever it holds.
    let folder = TempDir::with_prefix("app [1]").unwrap();
    fs::create_dir(folder.path().join("teams")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let (name, text) = files[0];
    ConfigSource::at(&folder.path().join(name), text.into()).map_err(|error| error.to_string())
}

fn parse(source: &ConfigSource) -> Result<Config, String> {
    source.parse(&Environment::from_iter([("HOST", "a.example")])).map_err(|it| it.to_string())
}

#[test]
fn parts_read_as_one_file_and_so_does_the_flattened_text() {
    let bank = "limits.depth = 9\n[verticals.bank]\nurl = \"https://b.example\"\n\
                samples.a = { tool = \"a\", output = { day = 2026-06-01, note = \"$${A}\" } }\n\
                [verticals.shop.tools.a]\ntitle = \"A\"";
    let source =
        source(&[ROOT, SHOP, ("teams/bank.toml", bank), ("teams/._shop.toml", "\0")]).unwrap();
    let flattened = source.flattened().unwrap();
    assert!(flattened.contains("${HOST}") && !flattened.contains("include"), "{flattened}");

    let (config, again) = (parse(&source).unwrap(), parse(&ConfigSource::built_in(flattened)));
    assert_eq!(Vec::from_iter(config.verticals.keys().map(|id| id.as_str())), ["bank", "shop"]);
    assert_eq!((config.brand.as_deref(), config.limits.depth), (Some("Acme"), 9));
    assert_eq!(config.verticals["shop"].tools["a"].title.as_deref(), Some("A"));
    assert!(config.verticals.iter().eq(&again.unwrap().verticals));
}

#[test]
fn a_key_that_is_set_twice_shows_both_places() {
    let other = ("teams/tv.toml", "\n\n[verticals.shop]\nurl = \"https://u:hunter2@b.example\"");
    let error = parse(&source(&[ROOT, SHOP, other]).unwrap()).unwrap_err();
    for expected in ["`verticals.shop.url` is set twice", "shop.toml:2:1", "tv.toml:4:1"] {
        assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_mistake_is_shown_in_its_own_file() {
    for (text, place) in [
        ("[verticals.tv]\nurl = ", "tv.toml:2:"),
        ("[verticals.tv]\n\nulr = 1", "tv.toml:3:1"),
        ("[verticals.tv]\nurl = \"${UNSET}\"", "tv.toml:2:7"),
        ("\n[verticals.tv]\nabout = \"TVs\"", "tv.toml:2:12"),
        ("include = []", "tv.toml:1:1"),
    ] {
        let error = parse(&source(&[ROOT, SHOP, ("teams/tv.toml", text)]).unwrap()).unwrap_err();
        assert!(error.contains(place), "{error}");
    }
}

#[test]
fn only_a_wildcard_may_match_nothing() {
    assert!(parse(&source(&[ROOT]).unwrap()).unwrap().verticals.is_empty());
    for (include, advice) in [
        (r#"["shop.toml"]"#, "there is no file"),
        (r#""teams/*.toml""#, "expected a list"),
        (r#"["${STAGE}/*.toml"]"#, "no variables"),
    ] {
        let error = source(&[("portico.toml", &format!("include = {include}"))]).err().unwrap();
        assert!(error.contains(advice) && error.contains("portico.toml:1:"), "{error}");
    }
    assert!(parse(&ConfigSource::built_in(ROOT.1)).unwrap_err().contains("portico bundle"));
}

#[test]
fn a_file_is_read_once_however_often_it_matches() {
    let root = ("portico.toml", r#"include = ["teams/shop.toml", "**/*.toml"]"#);
    assert_eq!(source(&[root, SHOP]).unwrap().parts.len(), 1);
}
