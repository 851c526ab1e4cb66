use std::process::Stdio;

use portico_testkit::{Client, Project, Stub, tool};
use serde_json::json;

use super::{SEARCH, Site, search, with};

#[tokio::test]
async fn suspend_keeps_tools_listed_and_refuses_them_on_every_route() {
    let site = Site::start(
        [search(&["q"])],
        "[verticals.shop.aliases.old_search]\ntool = \"search_items\"",
    );
    let arguments = || json!({"q": "sofa"});
    for subject in ["shop", SEARCH] {
        site.run(&format!("suspend {subject} --message Stocktaking.")).await;
        assert_eq!(site.host.tool_names().await, [SEARCH]);
        assert!(site.refused("old_search", arguments()).await.contains("Stocktaking."));
        for route in ["/mcp", "/mcp/v/1", "/mcp/scope/shop", "/mcp?bypass-conformance=true"] {
            let result = Client::new(&site.dev.url(route)).call(SEARCH, arguments()).await;
            assert!(result.to_string().contains("Stocktaking."), "{route}: {result}");
        }
        site.run(&format!("resume {subject}")).await;
        site.forwarded(SEARCH, arguments()).await;
    }
}

#[tokio::test]
async fn rollback_restores_definitions_and_pins_them() {
    let site = Site::start([search(&["q"])], "");
    let first = site.host.tools().await;
    site.deploy([search(&["q", "colour"]), tool("get_item")]).await;
    assert!(site.run("rollback shop").await.stdout.contains("not the team's server"));
    let site = site.restart();
    assert_eq!(site.host.tools().await, first);

    site.run("publish shop").await;
    site.deploy([search(&["q", "colour"]), tool("get_item"), tool("get_order")]).await;
    assert_eq!(site.host.tool_names().await.len(), 3);
}

#[test]
fn status_is_the_same_from_a_running_portico() {
    let site = Site::start([search(&["q"])], "");
    site.shop.set_tools([search(&["query"])]);
    site.project.run(&["refresh"]).exits(0);
    let remote = ["--remote", &site.dev.url("")];
    let status =
        |target: &[&str]| site.project.run(&[&["status"], target].concat()).exits(0).stdout;
    let (local, remote_text) = (status(&[]), status(&remote));
    assert_eq!(Vec::from_iter(local.lines().skip(1)), Vec::from_iter(remote_text.lines().skip(1)));
    site.project.run(&[&["retire", "shop"], &remote[..]].concat()).exits(2);
}

#[test]
fn every_write_names_its_target_and_is_in_the_audit_trail() {
    let shop = Stub::legacy().with_tools([search(&["q"])]);
    let project = Project::new(&shop.config("shop")).with_env("PORTICO_ACTOR", "ada");
    let run = |args: &[&str]| project.run(&[args, &["--data", "state"]].concat());
    assert!(run(&["retire", "shop"]).exits(2).stderr.contains("no store in state"));
    assert!(run(&["status"]).exits(0).stdout.contains("Nothing is published"));
    assert!(!project.path().join("state").exists());

    assert!(run(&["refresh"]).exits(0).stdout.starts_with("Wrote to the embedded store in state"));
    let dry = run(&["retire", "shop", "--dry-run", "--format", "json"]).exits(0).json();
    assert_eq!(
        (&dry["target"], &dry["dryRun"]),
        (&json!("the embedded store in state"), &json!(true))
    );
    run(&["suspend", SEARCH, "--reason", "wrong prices"]).exits(0);

    let status = run(&["status", "--format", "json"]).exits(0).json();
    assert_eq!(status["verticals"][0]["retired"], false);
    let last = &status["audit"][0];
    assert_eq!([&last["action"], &last["who"], &last["why"]], ["suspend", "ada", "wrong prices"]);
}

#[test]
fn status_says_what_is_held_and_why_and_how_to_resolve_it() {
    let shop = Stub::legacy().with_tools([search(&["q"]), tool("get_item")]);
    let project = Project::new(&shop.config("shop")).with_env("PORTICO_ACTOR", "ada");
    project.run(&["refresh"]).exits(0);
    shop.set_version("2.0.0");
    shop.set_tools([search(&["query"]), with(tool("get_order"), "annotations", json!({}))]);
    project.run(&["refresh"]).exits(0);
    let text = project.run(&["status", "shop"]).exits(0).stdout;
    let is_time = |word: &str| {
        word.starts_with("20") && word.len() == 10 || word.contains(':') && word.contains('Z')
    };
    let is_id = |word: &str| word.len() >= 12 && word.chars().all(|c| c.is_ascii_hexdigit());
    let varying = text.split_whitespace().filter(|word| is_time(word) || is_id(word));
    let steady = varying.fold(text.clone(), |text, word| {
        let word = word.trim_end_matches(':');
        text.replace(word, &"#".repeat(word.len()))
    });
    insta::assert_snapshot!(steady);
}

#[test]
fn processes_that_race_on_one_folder_lose_nothing() {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let ids = ["a", "b", "c", "d", "e", "f"];
    let project = Project::new(&ids.map(|id| shop.config(id) + "publish = \"manual\"\n").concat());
    let race = |commands: [Vec<&str>; 6]| {
        let racers =
            commands.map(|args| project.command(&args).stdout(Stdio::null()).spawn().unwrap());
        assert!(racers.map(|mut racer| racer.wait().unwrap().success()).iter().all(|won| *won));
        project.run(&["status", "--format", "json"]).exits(0).json()
    };
    assert_eq!(race(ids.map(|_| vec!["refresh"]))["catalogVersion"], 1);
    shop.set_tools([tool("get_item"), tool("get_order")]);
    project.run(&["refresh"]).exits(0);

    let status = race(ids.map(|id| vec!["publish", id]));
    assert_eq!(status["catalogVersion"], 7);
    assert!(status["verticals"].as_array().unwrap().iter().all(|it| it["summary"]["exposed"] == 2));
}
