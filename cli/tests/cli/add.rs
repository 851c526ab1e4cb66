use std::fs;

use portico_testkit::{Project, Stub, free_port, tool};
use serde_json::json;

fn config(project: &Project) -> String {
    fs::read_to_string(project.path().join("portico.toml")).unwrap()
}

#[test]
fn stubs_guess_nothing_and_once_filled_in_expose_the_tool() {
    let mut bare = tool("get_b");
    bare["annotations"] = json!({"readOnlyHint": true});
    let stub = Stub::legacy().with_tools([tool("get_a"), bare]);
    let project = Project::new("# mine\r\nrules = \"openai\"");
    let added = project.run(&["add", "shop", &stub.url(), "--format", "json"]).exits(0).json();
    assert_eq!(added["withheldTools"], json!(["shop_get_b"]));

    let written = config(&project);
    assert!(
        written.starts_with("# mine\r\nrules = \"openai\"\r\n\r\n[verticals.shop]\r\n"),
        "{written}"
    );
    assert!(!written.contains("readOnlyHint"), "{written}");
    project.run(&["check"]).exits(1);
    project.write(
        "portico.toml",
        written.replace("# annotations.", "annotations.").replace("Hint = ", "Hint = false"),
    );
    project.run(&["check"]).exits(0);
}

#[test]
fn no_name_or_text_of_a_server_can_write_config() {
    let mut odd = tool("get\"]\n[access]\ndashboards = \"open\"\n#");
    odd["annotations"] = json!({});
    let stub = Stub::legacy().with_tools([odd.clone(), odd, json!(7)]);
    let project = Project::demo();
    project.run(&["add", "shop", &stub.url()]).exits(0);
    let written: toml_edit::DocumentMut = config(&project).parse().unwrap();
    assert_eq!(Vec::from_iter(written.iter().map(|(key, _)| key)), ["verticals"]);
    project.run(&["check"]).exits(1);
}

#[test]
fn a_secret_is_sent_but_not_written() {
    let stub = Stub::legacy().with_tools([tool("get_a")]);
    let project = Project::new("[verticals.other]\nurl = \"${NOT_MINE}\"\n");
    let output =
        project.run(&["add", "shop", &stub.url(), "-H", "Authorization: Bearer hush"]).exits(0);
    assert_eq!(stub.seen("tools/list")[0].headers["authorization"], "Bearer hush");
    assert!(
        config(&project).contains("Bearer ${SHOP_TOKEN}") && !config(&project).contains("hush")
    );
    assert!(output.stdout.contains("SHOP_TOKEN"));
}

#[test]
fn a_refusal_leaves_the_config_alone() {
    let mine = "[verticals.hotel]\nbuiltin = \"hotel\"\n";
    let (project, stub) = (Project::new(mine), Stub::legacy());
    let closed = format!("http://127.0.0.1:{}/mcp", free_port());
    for (name, url) in [
        ("hotel", stub.url()),
        ("a b", stub.url()),
        ("shop", closed),
        ("shop", "shop.example".into()),
    ] {
        project.run(&["add", name, &url]).exits(2);
        assert_eq!(config(&project), mine);
    }
}

#[test]
fn the_configs_rules_apply_without_the_other_teams_variables() {
    let mut bare = tool("get_a");
    bare["annotations"] = json!({});
    let stub = Stub::legacy().with_tools([bare]);
    let project = Project::new("rules = \"mcp\"\n[verticals.other]\nurl = \"${NOT_MINE}\"\n");
    let added = project.run(&["add", "shop", &stub.url(), "--format", "json"]).exits(0).json();
    assert_eq!(added["withheldTools"], json!([]));
}

#[test]
fn a_secret_in_the_url_is_sent_but_not_written() {
    let (stub, project) = (Stub::legacy().with_tools([tool("get_a")]), Project::new(""));
    let url = stub.url().replace("//", "//app:hush@") + "?api_key=quiet";
    let output = project.run(&["add", "shop", &url]).exits(0);
    assert_eq!(stub.seen("tools/list")[0].headers["authorization"], "Basic YXBwOmh1c2g=");
    let written = config(&project);
    assert!(!written.contains("hush") && !written.contains("quiet"), "{written}");
    assert!(output.stdout.contains("SHOP_PASSWORD and SHOP_API_KEY"), "{output:?}");
}

#[test]
fn adds_at_the_same_time_lose_nothing_and_a_name_has_one_winner() {
    let (stub, project) = (Stub::legacy().with_tools([tool("get_a")]), Project::new(""));
    let (url, project) = (&stub.url(), &project);
    let codes = std::thread::scope(|scope| {
        let add = |name| scope.spawn(move || project.run(&["add", name, url]).code);
        ["shop", "shop", "shop", "a", "b"].map(add).map(|add| add.join().unwrap())
    });
    assert_eq!(codes.iter().sum::<i32>(), 4, "{codes:?}");
    assert_eq!(config(project).matches("[verticals.").count(), 3);
}

#[test]
fn a_vertical_gets_a_file_of_its_own_where_the_others_have_one() {
    let stub = Stub::legacy().with_tools([tool("get_a")]);
    let project = Project::new("include = [\"teams/*.toml\"]\n");
    project.write("teams/home.toml", stub.config("shop"));
    assert!(project.run(&["add", "shop", &stub.url()]).exits(2).stderr.contains("home.toml"));
    project.run(&["add", "depot", &stub.url()]).exits(0);
    assert!(
        project.path().join("teams/depot.toml").exists() && !config(&project).contains("depot")
    );
    assert!(project.run(&["list"]).exits(0).stdout.contains("depot_get_a"));
}
