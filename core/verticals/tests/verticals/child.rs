use std::process::Command;

use portico_testkit::eventually;
use portico_verticals::{ChildSettings, ChildVertical, ReplyLimits};

use crate::*;

fn script(env: &[(&str, &str)]) -> ChildSettings {
    let mut settings = ChildSettings::new("sh", vec!["server.sh".to_owned()]);
    settings.cwd = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/verticals").into());
    settings.env.extend(env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
    settings
}

async fn run(vertical: &ChildVertical, name: &str) -> Result<Value, VerticalError> {
    send(vertical, call_of(name, json!({}))).await
}

async fn has_ended(pid: &Value) {
    eventually("the process ends", async || {
        let state = match std::fs::read_to_string(format!("/proc/{pid}/status")) {
            Ok(status) => return status.contains("zombie").then_some(()),
            Err(_) => Command::new("sh").args(["-c", &format!("kill -0 {pid}")]).output(),
        };
        (!state.unwrap().status.success()).then_some(())
    })
    .await;
}

#[tokio::test]
async fn its_era_is_found_however_it_takes_the_discovery() {
    for (manner, modern) in
        [("accept", true), ("refuse", false), ("exit", false), ("ignore", false)]
    {
        let vertical = ChildVertical::new(script(&[("DISCOVER", manner)]));
        let request = &echo(&vertical).await.unwrap()["request"];
        assert_eq!(request["params"]["_meta"].is_object(), modern, "{manner}");
    }
}

#[tokio::test]
async fn replies_find_their_requests_in_any_order() {
    let vertical = ChildVertical::new(script(&[]));
    vertical.describe(later()).await.unwrap();
    let (held, releasing) = tokio::join!(run(&vertical, "hold"), run(&vertical, "release"));
    assert_eq!((held, releasing), (Ok(json!({"first": false})), Ok(json!({"first": true}))));
}

#[tokio::test]
async fn it_is_started_once_and_again_after_a_crash() {
    let vertical = ChildVertical::new(script(&[]));
    let (first, second) = tokio::join!(echo(&vertical), echo(&vertical));
    let pid = first.unwrap()["pid"].clone();
    assert_eq!(second.unwrap()["pid"], pid);
    let helper = run(&vertical, "spawn").await.unwrap();

    let ending = VerticalError::Interrupted("its process ended (exit status: 3)".into());
    assert_eq!(run(&vertical, "crash").await, Err(ending));
    assert_ne!(echo(&vertical).await.unwrap()["pid"], pid);
    has_ended(&helper["pid"]).await;
}

#[tokio::test]
async fn dropping_it_ends_its_children_too() {
    let vertical = ChildVertical::new(script(&[]));
    let (server, helper) = (echo(&vertical).await.unwrap(), run(&vertical, "spawn").await.unwrap());
    drop(vertical);
    has_ended(&server["pid"]).await;
    has_ended(&helper["pid"]).await;
}

#[tokio::test]
async fn a_late_request_is_cancelled() {
    let vertical = ChildVertical::new(script(&[]));
    vertical.describe(later()).await.unwrap();
    let request = VerticalRequest { deadline: in_ms(50), ..call_of("hold", json!({})) };
    assert_eq!(send(&vertical, request).await, Err(VerticalError::Timeout));
    assert_eq!(run(&vertical, "cancelled").await.unwrap()["params"]["requestId"], 3);
}

#[tokio::test]
async fn it_is_restarted_if_it_blocks_but_not_if_one_request_is_slow() {
    let after = async |tool| {
        let vertical = ChildVertical::new(script(&[]));
        let before = echo(&vertical).await.unwrap()["pid"].clone();
        let late = VerticalRequest { deadline: in_ms(50), ..call_of(tool, json!({})) };
        assert_eq!(send(&vertical, late).await, Err(VerticalError::Timeout));
        // Nothing but the ping may show that it is alive, for longer than it is given to answer that.
        tokio::time::sleep(Duration::from_secs(6)).await;
        let now = eventually("it answers", async || echo(&vertical).await.ok()).await;
        (before, now["pid"].clone())
    };
    let (blocked, slow) = tokio::join!(after("block"), after("hold"));
    assert_ne!(blocked.0, blocked.1);
    assert_eq!(slow.0, slow.1);
    has_ended(&blocked.0).await;
}

#[tokio::test]
async fn it_gets_its_own_variables_and_not_ours() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    let vertical = ChildVertical::new(script(&[("GIVEN", "yes")]));
    assert_eq!(run(&vertical, "env").await, Ok(json!({"given": "yes", "ours": ""})));
}

#[tokio::test]
async fn size_and_depth_are_capped() {
    let limits = ReplyLimits { max_bytes: 2000, max_depth: 5 };
    let vertical = ChildVertical::new(ChildSettings { limits, ..script(&[]) });
    assert_eq!(run(&vertical, "big").await, Err(VerticalError::TooLarge { limit: 2000 }));
    assert!(send(&vertical, call_of("echo", json!({"a": [1]}))).await.is_ok());
    assert!(send(&vertical, call_of("echo", json!({"a": [[1]]}))).await.is_err());
}

#[tokio::test]
async fn a_command_that_does_not_serve_is_unreachable() {
    for (program, why) in [
        ("portico-no-such-program", "its program was not found; check the command"),
        ("false", "its process ended (exit status: 1)"),
    ] {
        let vertical = ChildVertical::new(ChildSettings::new(program, Vec::new()));
        assert_eq!(echo(&vertical).await, Err(VerticalError::Unreachable(why.into())));
    }
}

#[tokio::test]
async fn what_a_tool_prints_is_not_taken_for_its_reply() {
    assert_eq!(run(&ChildVertical::new(script(&[])), "chatty").await, Ok(json!({"ok": true})));
}
