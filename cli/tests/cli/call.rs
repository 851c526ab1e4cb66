//! `list` and `call`.

use std::process::Stdio;

use portico_testkit::{Project, Reply, Stub, tool};
use serde_json::json;

fn shop() -> (Stub, Project) {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let project = Project::new(&shop.config("shop"));
    (shop, project)
}

#[test]
fn a_call_keeps_every_digit_and_leaves_nothing_on_disk() {
    let (_shop, project) = shop();
    let arguments = r#"{"id":123456789012345678901}"#;
    let result = project.run(&["call", "shop_get_item", arguments, "--format", "json"]).exits(0);
    assert_eq!(result.json()["structuredContent"].to_string(), arguments);
    assert!(!project.path().join(".portico").exists());
}

#[test]
fn arguments_may_come_from_a_file() {
    let (shop, project) = shop();
    project.write("arguments.json", "\u{FEFF}{\r\n\"id\": 7}\r\n");
    project.run(&["call", "shop_get_item", "@arguments.json"]).exits(0);
    assert_eq!(shop.seen("tools/call")[0].params()["arguments"], json!({"id": 7}));
}

#[test]
fn a_failed_call_exits_with_1_and_one_that_cannot_be_made_with_2() {
    let (shop, project) = shop();
    shop.always("tools/call", Reply::status(500));
    project.run(&["call", "shop_get_item"]).exits(1);
    let unknown = project.run(&["--format", "json", "call", "shop_absent"]).exits(1);
    assert_eq!(unknown.json()["error"]["code"], -32602);
    project.run(&["call", "shop_get_item", "{id: 7}"]).exits(2);
    project.run(&["call", "shop_get_item", "[]"]).exits(2);
}

#[test]
fn control_characters_stay_off_the_terminal_and_in_the_json() {
    let (shop, project) = shop();
    let text = "a\u{1b}[2Jb\u{9b}c\u{202e}d";
    shop.always("tools/call", Reply::text(text));
    let shown = project.run(&["call", "shop_get_item"]).exits(0).stdout;
    assert_eq!(shown, "a\\u001b[2Jb\\u009bc\\u202ed\n");
    let as_json = project.run(&["call", "shop_get_item", "--format", "json"]).exits(0);
    assert!(as_json.stdout.is_ascii());
    assert_eq!(as_json.json()["content"][0]["text"], text);
}

#[test]
fn a_closed_stdout_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let (_shop, project) = shop();
    let output = project.command(&["list"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_list_can_be_scoped() {
    let project = Project::demo();
    let listed = project.run(&["list", "--vertical", "flight"]).exits(0).stdout;
    assert!(listed.lines().count() == 3 && listed.lines().all(|line| line.starts_with("flug_")));
    assert!(project.run(&["list", "--vertical", "boat"]).exits(2).stderr.contains("hotel"));
}

#[test]
fn a_list_says_which_vertical_is_down() {
    let (shop, project) = shop();
    shop.stop();
    assert!(project.run(&["list"]).exits(0).stderr.starts_with("shop: "));
}

#[test]
fn a_named_store_or_a_running_portico_gives_what_was_published() {
    let (shop, project) = shop();
    let portico = project.dev();
    shop.set_tools([tool("get_other")]);
    assert!(project.run(&["list"]).exits(0).stdout.contains("shop_get_other"));
    for target in [["--data", ".portico"], ["--remote", &portico.url("/mcp")]] {
        let listed = project.run(&["list", target[0], target[1]]).exits(0).stdout;
        assert!(listed.contains("shop_get_item") && !listed.contains("shop_get_other"), "{listed}");
    }
}

#[test]
fn listing_from_an_empty_store_publishes_nothing() {
    let (shop, project) = shop();
    let project = project.with_env("PORTICO_DATA", "data");
    project.run(&["list"]).exits(0);
    shop.set_tools([tool("get_other")]);
    assert!(!project.run(&["list"]).exits(0).stdout.contains("shop_get_item"));
}
