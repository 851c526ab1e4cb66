//! `bundle`, with files that only look like functions. checks/company runs real ones.

use std::{collections::BTreeMap, fs, io::Read};

use portico_testkit::{Output, Project};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SHOP: &str = "[verticals.shop]\nurl = \"https://shop.example:${PORT_OF_SHOP}/mcp\"\n\
                    headers = { Authorization = \"Bearer ${SHOP_TOKEN}\" }\n";

fn function(name: &str, version: &str) -> Vec<u8> {
    let header = [&b"\x7FELF"[..], &[0; 14], &[0x3E, 0]].concat();
    [header, format!("portico-function/{name}/{version};").into()].concat()
}

fn company() -> Project {
    let project = Project::demo();
    project.run(&["init"]).exits(0);
    project.write("teams/shop.toml", SHOP);
    for name in ["mcp", "refresh", "dashboard", "logs", "sandbox"] {
        project.write(&format!("built/{name}"), function(name, VERSION));
    }
    project
}

fn bundle(project: &Project) -> Output {
    project.run(&["bundle", "--functions", "built"])
}

fn written(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(project.path().join("dist")).unwrap().map(Result::unwrap);
    files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect()
}

fn changed(before: &BTreeMap<String, Vec<u8>>, project: &Project) -> Vec<String> {
    let differs = |(name, bytes): &(String, Vec<u8>)| before[name] != *bytes;
    written(project).into_iter().filter(differs).map(|(name, _)| name).collect()
}

#[test]
fn a_new_team_changes_only_the_layer_and_new_code_reruns_the_check() {
    let project = company();
    assert!(bundle(&project).exits(0).stdout.contains("needs: PORT_OF_SHOP, SHOP_TOKEN."));
    let first = written(&project);
    assert!(first.contains_key("samconfig.toml"));

    project.write("teams/bank.toml", "[verticals.bank]\nurl = \"https://bank.example/mcp\"");
    bundle(&project).exits(0);
    assert_eq!(changed(&first, &project), ["config.zip"]);

    project.write("built/logs", [function("logs", VERSION), b"more".into()].concat());
    bundle(&project).exits(0);
    assert_eq!(changed(&first, &project), ["config.zip", "logs.zip", "template.yaml"]);
}

#[test]
fn the_layer_has_every_part_and_no_secret() {
    let project = company();
    project.write(".env", "SHOP_TOKEN=hunter2\nPORT_OF_SHOP=8443");
    bundle(&project).exits(0);
    let layer = fs::File::open(project.path().join("dist/config.zip")).unwrap();
    let (mut layer, mut config) = (zip::ZipArchive::new(layer).unwrap(), String::new());
    layer.by_name("portico.toml").unwrap().read_to_string(&mut config).unwrap();
    assert!(config.contains("Bearer ${SHOP_TOKEN}") && !config.contains("hunter2"), "{config}");
    assert_eq!(layer.len(), 1);
}

#[test]
fn what_would_not_start_is_refused_and_nothing_is_written() {
    let team = |text: &str| ("teams/other.toml", text.as_bytes().to_vec());
    for ((path, contents), cause) in [
        (team("[verticals.a]\nulr = \"https://a.example\""), "other.toml:2"),
        (team("[verticals.a]\ncommand = [\"npx\"]"), "runs only locally"),
        (team("[verticals.a]\nurl = \"https://a.example\"\ntls.ca = \"ca.pem\""), "not deployed"),
        (team("[verticals.a]\nbuiltin = \"energy\""), "no built-in vertical `energy`"),
        (team("[verticals.a]\nbuiltin = \"hotel\""), "no demo verticals"),
        (team("[access.oauth]\nissuer = \"https://id.example\""), "public_url"),
        (("built/logs", function("logs", "0.0.1")), "it is of Portico 0.0.1"),
        (("built/logs", function("mcp", VERSION)), "not the `logs` function"),
        (("built/logs", b"#!/bin/sh".into()), "not for Linux"),
    ] {
        let project = company().with_env("PORT_OF_SHOP", "443");
        project.write(path, contents);
        let refused = bundle(&project).exits(2);
        assert!(refused.stderr.contains(cause), "{cause}: {refused:?}");
        assert!(!project.path().join("dist").exists());
    }
    assert!(bundle(&Project::demo()).exits(2).stderr.contains("portico.toml"));
}

#[test]
fn nobodys_own_files_are_replaced() {
    let project = company();
    project.write("infra/template.yaml", "mine");
    for out in [".", "infra"] {
        let refused = project.run(&["bundle", "--functions", "built", "--out", out]).exits(2);
        assert!(refused.stderr.contains("no bundle wrote"), "{refused:?}");
    }
}
