//! `token` and `preview`.

use portico_testkit::{Client, Project, Running, Stub, tool};
use serde_json::json;

const BEHIND_A_TUNNEL: [&str; 5] = ["dev", "--port", "0", "--public-url", "https://t.example"];

fn two_teams() -> (Stub, Running) {
    let server = Stub::legacy().with_tools([tool("get_item")]);
    let project = Project::new(&(server.config("shop") + "\n" + &server.config("depot")));
    (server, project.start(&BEHIND_A_TUNNEL))
}

fn print(project: &Project, args: &[&str]) -> String {
    project.run(args).exits(0).stdout.trim().to_owned()
}

async fn status_of_bypass(portico: &Running, token: &str) -> u16 {
    let client = Client::new(&portico.url("/mcp?bypass-conformance=true"));
    let client = client.with_header("authorization", &format!("Bearer {token}"));
    client.request("tools/list", json!({})).await.status
}

#[tokio::test]
async fn a_token_works_under_the_secret_that_signed_it_and_until_it_expires() {
    let (_server, portico) = two_teams();
    let project = &portico.project;
    assert_eq!(status_of_bypass(&portico, &print(project, &["token"])).await, 200);

    let rotated = project.clone().with_env("PORTICO_SECRET", "another");
    assert_eq!(status_of_bypass(&portico, &print(&rotated, &["token"])).await, 401);

    let brief = print(project, &["token", "--ttl", "0s"]);
    tokio::time::sleep(std::time::Duration::from_millis(1100)).await;
    assert_eq!(status_of_bypass(&portico, &brief).await, 401);
}

#[test]
fn a_token_for_an_unknown_vertical_is_refused() {
    let error = Project::demo().run(&["token", "--vertical", "hotle"]).exits(2).stderr;
    assert!(error.contains("hotel, "), "{error}");
}

#[tokio::test]
async fn a_preview_serves_one_vertical() {
    let (_server, portico) = two_teams();
    let url = print(&portico.project, &["preview", "shop", "--public-url", &portico.url("")]);
    assert_eq!(Client::new(&url).tool_names().await, ["shop_get_item"]);
}

#[tokio::test]
async fn a_team_gets_a_preview_of_its_own_vertical_for_no_longer_than_its_token_lasts() {
    let (_server, portico) = two_teams();
    let token = ["token", "--vertical", "shop", "--ttl", "1h", "--format", "json"];
    let token = portico.project.run(&token).exits(0).json();
    let remote = portico.url("");
    let preview = |vertical| ["preview", vertical, "--remote", &remote, "--format", "json"];

    let team = Project::demo().with_env("PORTICO_TOKEN", token["token"].as_str().unwrap());
    let own = team.run(&preview("shop")).exits(0).json();
    assert_eq!(own["expires"], token["expires"]);
    assert_eq!(Client::new(own["url"].as_str().unwrap()).tool_names().await, ["shop_get_item"]);

    assert!(team.run(&preview("depot")).exits(2).stderr.contains("403"));
    assert!(Project::demo().run(&preview("shop")).exits(2).stderr.contains("PORTICO_TOKEN"));
}

#[tokio::test]
async fn a_team_bypasses_under_its_scope_alias() {
    let server = Stub::legacy().with_tools([tool("get_item")]);
    let project = Project::new(&(server.config("shop") + "scope_aliases = [\"store\"]\n"));
    let portico = project.start(&BEHIND_A_TUNNEL);
    let bearer = format!("Bearer {}", print(&project, &["token", "--vertical", "shop"]));
    let client = Client::new(&portico.url("/mcp/scope/store?bypass-conformance=true"));
    let answer =
        client.with_header("authorization", &bearer).request("tools/list", json!({})).await;
    assert_eq!(answer.status, 200);
}
