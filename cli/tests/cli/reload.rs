//! What `dev` follows while it runs, and what it keeps meanwhile.

use portico_testkit::{Project, Running, Stub, eventually, tool};
use serde_json::json;

fn shop() -> Stub {
    Stub::legacy().with_tools([tool("get_item")])
}

async fn says(portico: &Running, words: &str, times: usize) {
    eventually(words, async || (portico.stderr().matches(words).count() >= times).then_some(()))
        .await;
}

#[tokio::test]
async fn included_files_and_dotenv_are_followed() {
    let shop = shop();
    let portico = Project::new("include = [\"teams/*.toml\"]").dev();
    let config = shop.config("shop") + "\nheaders = { x-key = \"${KEY}\" }";
    portico.project.write("teams/shop.toml", config);
    says(&portico, "KEY is not set", 1).await;
    for (times, key) in [(1, "first"), (2, "rotated")] {
        portico.project.write(".env", format!("KEY={key}"));
        says(&portico, "the edited config is in use", times).await;
        portico.client().call("shop_get_item", json!({})).await;
        assert_eq!(shop.seen("tools/call").pop().unwrap().header("x-key"), Some(key));
    }
    portico.project.write(".env", b"KEY=\xFF");
    says(&portico, "save it as UTF-8", 1).await;
}

#[tokio::test]
async fn an_edit_restarts_only_a_child_whose_connection_it_changes() {
    let inner = shop();
    let project = Project::demo();
    project.write("inner.toml", inner.config("shop"));
    let serve = format!(
        "echo >> starts; exec {} serve --config inner.toml --data inner",
        env!("CARGO_BIN_EXE_portico")
    );
    let config = format!("[verticals.desk]\ncommand = {}\n", json!(["sh", "-c", serve]));
    project.write("portico.toml", &config);
    let portico = project.dev();
    let starts = || std::fs::read(project.path().join("starts")).unwrap().len();
    let before = starts();
    for (times, edit, restarts) in [(1, "about = \"Desks\"", 0), (2, "env = { A = \"b\" }", 1)] {
        project.write("portico.toml", format!("{config}{edit}"));
        says(&portico, "the edited config is in use", times).await;
        assert_eq!(starts(), before + restarts, "{edit}");
    }
}

#[tokio::test]
async fn a_restart_serves_the_stored_catalog_while_a_child_hangs() {
    let shop = shop();
    let project = Project::new(&shop.config("shop"));
    project.run(&["refresh"]).exits(0);
    let hangs = "\n[verticals.desk]\ncommand = [\"sleep\", \"3600\"]\ntimeout = \"1h\"";
    project.write("portico.toml", shop.config("shop") + hangs);
    let portico = project.dev();
    let result = portico.client().call("shop_get_item", json!({"a": 1})).await;
    assert_eq!(result["structuredContent"]["a"], 1);

    project.write("portico.toml", shop.config("shop"));
    says(&portico, "the edited config is in use", 1).await;
}
