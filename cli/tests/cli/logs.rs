//! `logs`, `logs import`, `store` and `dev --demo-traffic`.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use portico_testkit::{Answer, Project, Reply, Running, Stub, eventually, http, tool};
use serde_json::{Value, json};

fn shop() -> (Stub, Project) {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let project =
        Project::new(&format!("[telemetry]\narguments = \"masked\"\n{}", shop.config("shop")));
    (shop, project)
}

async fn call(portico: &Running, request_id: &str) {
    let client = portico.client().with_header("x-request-id", request_id);
    let client = client.with_header("openai-conversation-id", "chat-1");
    client.request("tools/call", json!({"name": "shop_get_item"})).await;
}

fn ids(project: &Project, flags: &[&str]) -> Vec<String> {
    let printed = project.run(&[&["logs", "--format", "json"], flags].concat()).exits(0).stdout;
    printed.lines().map(id_in).collect()
}

fn id_in(line: &str) -> String {
    serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap().into()
}

#[tokio::test]
async fn calls_outlive_the_server_and_are_found_by_each_filter() {
    let (shop, project) = shop();
    assert!(ids(&project, &[]).is_empty() && !project.path().join(".portico").exists());
    let portico = project.dev();
    call(&portico, "first").await;
    shop.once("tools/call", Reply::error(-32000, "no \u{1b}[2J\u{9b}stock\nfor jane@example.com"));
    call(&portico, "second").await;
    portico.stop().exits(0);

    assert_eq!(ids(&project, &[]), ["first", "second"]);
    assert_eq!(ids(&project, &["--limit", "1"]), ["second"]);
    assert_eq!(ids(&project, &["--id", "first"]), ["first"]);
    assert_eq!(ids(&project, &["--status", "error", "--since", "1h"]), ["second"]);
    assert_eq!(ids(&project, &["--conversation", "chat-1"]), ["first", "second"]);
    assert!(ids(&project, &["--vertical", "hotel"]).is_empty());
    assert!(project.run(&["logs", "--since", "soon"]).exits(2).stderr.contains("15m"));

    let text = project.run(&["logs"]).exits(0).stdout;
    assert!(text.contains("stock for [redacted email]") && text.lines().count() == 2, "{text}");
    assert!(!text.contains(['\u{1b}', '\u{9b}']), "{text:?}");
}

#[tokio::test]
async fn follow_shows_each_call_once_from_the_folder_and_from_afar() {
    let (_shop, project) = shop();
    let portico = project.dev();
    call(&portico, "before").await;
    eventually("it is stored", async || ids(&project, &[]).pop()).await;

    for (target, id) in [(["--data", ".portico"], "near"), (["--remote", &portico.url("")], "far")]
    {
        let flags =
            [&["logs", "--follow", "--limit", "1", "--format", "json"], &target[..]].concat();
        let mut follower = project.command(&flags).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
        let mut next = || id_in(&lines.next().unwrap().unwrap());
        let mut shown = vec![next()];
        for id in ["next", id] {
            call(&portico, id).await;
            shown.push(next());
        }
        follower.kill().unwrap();
        follower.wait().unwrap();
        assert_eq!(shown[1..], ["next", id]);
    }
}

#[tokio::test]
async fn a_servers_log_is_imported_once_however_it_was_saved() {
    let (_shop, project) = shop();
    let portico = project.dev();
    call(&portico, "first").await;
    call(&portico, "second").await;
    let log = portico.stop().stderr;
    let utf16 = format!("\u{feff}{log}{log}").replace('\n', "\r\n");
    project.write("saved.log", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.write("cut.log", format!("{log}{}", r#"{"level":"INFO","event":"call","for"#));
    project.write("other.log", "nothing to see\n");

    let import =
        |file| project.run(&["logs", "--data", "other", "import", file, "--format", "json"]);
    project.run(&["logs", "--vertical", "shop", "import", "saved.log"]).exits(2);
    let counts = json!({"imported": 2, "alreadyStored": 2, "expired": 0, "unreadable": 0});
    assert_eq!(import("saved.log").exits(0).json(), counts);
    let counts = json!({"imported": 0, "alreadyStored": 2, "expired": 0, "unreadable": 1});
    assert_eq!(import("cut.log").exits(1).json(), counts);
    assert!(import("other.log").exits(2).stderr.contains("no call was found"));
    assert_eq!(ids(&project, &["--data", "other"]), ["first", "second"]);
}

#[tokio::test]
async fn servers_share_a_folder_and_outlive_each_other() {
    let (_shop, project) = shop();
    let (first, second) = (project.dev(), project.dev());
    call(&first, "first").await;
    call(&second, "second").await;
    eventually("both are stored", async || (ids(&project, &[]).len() == 2).then_some(())).await;
    drop(first);
    call(&second, "third").await;
    second.stop().exits(0);
    assert_eq!(ids(&project, &["--conversation", "chat-1"]), ["first", "second", "third"]);
}

#[tokio::test]
async fn the_store_serves_other_commands_and_no_web_page() {
    let (_shop, project) = shop();
    let store = project.start(&["store", "--port", "0"]);
    let url = store.url("");
    let portico = project.start(&["dev", "--port", "0", "--store", &url]);
    call(&portico, "first").await;
    portico.stop().exits(0);
    assert_eq!(ids(&project, &["--store", &url]), ["first"]);

    let list =
        || http().post(&url).header("x-amz-target", "DynamoDB_20120810.ListTables").body("{}");
    assert_eq!(Answer::to(list()).await.status, 200);
    assert_eq!(Answer::to(list().header("origin", "https://example.com")).await.status, 403);

    let port = url.rsplit(':').next().unwrap();
    assert!(project.run(&["store", "--port", port]).exits(2).stderr.contains("another --port"));
    store.stop().exits(0);
    assert!(project.run(&["logs", "--store", &url]).exits(2).stderr.contains("not available"));
    assert_eq!(ids(&project, &[]), ["first"]);
}

#[tokio::test]
async fn demo_traffic_fills_every_insight_and_spares_real_servers() {
    let portico = Project::demo().start(&["dev", "--port", "0", "--demo-traffic"]);
    eventually("each insight has an entry", async || {
        let insights = portico.get("/logs/insights").await.json;
        let lists = [&insights["refusedArguments"], &insights["retries"], &insights["switches"]];
        let is_booked = insights["funnel"]["steps"][2]["conversations"].as_u64()? > 0;
        (is_booked && lists.iter().all(|list| list[0].is_object())).then_some(())
    })
    .await;

    let (shop, project) = shop();
    let refusal = project.run(&["dev", "--port", "0", "--demo-traffic"]).exits(2).stderr;
    assert!(refusal.contains("only demo verticals") && shop.seen("tools/call").is_empty());
}
