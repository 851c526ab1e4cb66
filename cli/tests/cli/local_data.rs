//! The data folder: who can read it, whose catalog it holds, and what survives a rough end.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use futures_util::future::join_all;
use portico_testkit::{Project, Running, Stub, eventually, tool};
use serde_json::json;

fn shop() -> Stub {
    Stub::legacy().with_tools([tool("get_item")])
}

#[test]
fn it_is_private_and_ignored_by_git_whoever_makes_it() {
    for first in ["token", "refresh"] {
        let project = Project::new("");
        project.run(&[first]).exits(0);
        let mode = project.path().join(".portico").metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{first}");
        let git =
            |args: &[&str]| Command::new("git").args(args).current_dir(project.path()).output();
        git(&["init"]).unwrap();
        assert_eq!(git(&["status", "--porcelain"]).unwrap().stdout, b"?? portico.toml\n");
    }
}

#[test]
fn a_folder_that_the_user_made_is_left_alone_and_the_store_in_it_is_private() {
    let project = Project::new("");
    project.run(&["refresh", "--data", "."]).exits(0);
    let mode = project.path().join("store.sqlite").metadata().unwrap().permissions().mode();
    assert!(mode & 0o077 == 0 && !project.path().join(".gitignore").exists());
}

#[tokio::test]
async fn the_demo_and_a_config_never_share_a_catalog() {
    let (shop, project) = (shop(), Project::demo());
    project.dev().stop().exits(0);
    project.write("own.toml", shop.config("hotel"));
    assert!(!project.run(&["list", "--config", "own.toml"]).exits(0).stdout.contains("flug"));
    let own = || project.start(&["dev", "--port", "0", "--config", "own.toml"]);
    assert_eq!(own().client().tool_names().await, ["hotel_get_item"]);

    for demo in [&["dev", "--port", "0"][..], &["refresh"]] {
        assert!(project.run(demo).exits(2).stderr.contains("--config"));
    }
    shop.set_tools([]);
    assert_eq!(own().client().tool_names().await, ["hotel_get_item"]);
}

#[tokio::test]
async fn a_store_that_is_deleted_or_empty_is_said_to_be() {
    let shop = shop();
    let project = Project::new(&format!("catalog_ttl = \"0s\"\n{}", shop.config("shop")));
    let portico = project.dev();
    fs::remove_dir_all(project.path().join(".portico")).unwrap();
    eventually("it is said", async || portico.stderr().contains("was deleted").then_some(())).await;
    project.run(&["refresh"]).exits(0);
    project.run(&["suspend", "shop", "--message", "Closed."]).exits(0);
    let call = async || portico.client().post(r#"{"tool": "shop_get_item"}"#).await.text;
    eventually("the new store rules", async || call().await.contains("Closed.").then_some(()))
        .await;
    portico.stop().exits(0);

    project.write(".portico/store.sqlite", "");
    assert!(project.run(&["refresh"]).exits(2).stderr.contains("store.sqlite is empty"));
}

async fn stored_and_counted(portico: &Running) -> (u64, u64) {
    let lines = portico.project.run(&["logs", "-n", "100000"]).exits(0).stdout;
    let health = portico.get("/logs/health").await.json;
    (lines.lines().count() as u64, health["totals"]["calls"].as_u64().unwrap())
}

#[tokio::test]
async fn a_closed_terminal_loses_no_record_and_a_kill_no_count() {
    let shop = shop();
    let project = Project::new(&shop.config("shop"));
    for signal in ["HUP", "KILL"] {
        let portico = project.dev();
        let client = portico.client();
        for _ in 0..10 {
            join_all((0..10).map(|_| client.call("shop_get_item", json!({})))).await;
        }
        portico.signal(signal);
        let ended = portico.stop();
        let (stored, counted) = stored_and_counted(&project.dev()).await;
        assert_eq!(stored, counted, "{signal}");
        assert!(signal == "KILL" || (ended.code, stored) == (0, 100), "{stored} {ended:?}");
    }
}

#[tokio::test]
async fn a_servers_text_starts_no_line_of_the_log() {
    let shop = shop();
    shop.set_resource(json!({"uri": "doc://a\n::error::forged\u{202e}", "text": "x"}));
    shop.set_tools([tool("get\n::error::forged\u{202e}")]);
    let project = Project::new(&shop.config("shop"));
    let (served, status) = (project.dev().stop(), project.run(&["status"]));
    assert!(served.stderr.contains(r"\u000a::error::forged\u202e"), "{served:?}");
    let refreshed = project.run(&["refresh", "--data", "other"]);
    for printed in [served, status, refreshed].map(|output| output.stdout + &output.stderr) {
        assert!(!printed.contains('\u{202e}'), "{printed}");
        assert!(!printed.lines().any(|line| line.trim_start().starts_with("::")), "{printed}");
    }
}
