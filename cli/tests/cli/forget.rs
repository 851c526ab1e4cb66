//! One person's records, and their erasure.

use std::fs;

use portico_testkit::{Project, Stub, eventually, tool};
use serde_json::{Value, json};

#[tokio::test]
async fn a_user_is_shown_and_then_erased_down_to_the_bytes_of_the_store() {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let project = Project::new(&(shop.config("shop") + "\ntelemetry.arguments = \"masked\""));
    let portico = project.dev();
    for (user, note, times) in [("v1/jane", "Mustermann", 60), ("v1/john", "Doe", 1)] {
        let meta = json!({"openai/subject": user});
        let call = json!({"name": "shop_get_item", "arguments": {"note": note}, "_meta": meta});
        for _ in 0..times {
            portico.client().request("tools/call", call.clone()).await.result();
        }
    }
    let logs = |user: &str| {
        let lines = project.run(&["logs", "--user", user, "--format", "json"]).exits(0).stdout;
        Vec::from_iter(lines.lines().map(|line| line.parse::<Value>().unwrap()))
    };
    eventually("all are stored", async || logs("v1/john").pop()).await;
    let hash = logs("v1/jane")[59]["user"].as_str().unwrap().to_owned();
    assert_eq!(logs(&hash).len(), 60);
    let is_on_disk = |text: &str| {
        let files = fs::read_dir(project.path().join(".portico")).unwrap();
        let mut contents = files.map(|file| fs::read(file.unwrap().path()).unwrap());
        contents.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    };

    let forget = |more: &[&str]| {
        let args = [&["forget", "--user", "v1/jane", "--format", "json"], more].concat();
        project.run(&args).exits(0).json()["erased"].clone()
    };
    assert_eq!(forget(&["--dry-run"]), 60);
    assert!(is_on_disk("Mustermann"));
    assert_eq!(forget(&["--reason", "v1/jane asked, ticket 7"]), 60);
    assert_eq!(forget(&[]), 0);
    assert!(!is_on_disk("Mustermann") && !is_on_disk(&hash));
    assert_eq!((logs("v1/jane").len(), logs("v1/john").len()), (0, 1));

    let trail = project.run(&["audit", "--format", "json"]).exits(0).stdout;
    assert!(trail.contains("\"forget\"") && trail.contains("<user> asked, ticket 7"), "{trail}");
    assert!(!trail.contains("jane") && !trail.contains(&hash), "{trail}");

    for command in ["logs", "forget"] {
        let refused = project.run(&[command, "--user", "v1/john", "--remote", &portico.url("")]);
        assert!(refused.exits(2).stderr.contains("operator"));
    }
    assert_eq!(portico.get("/logs?user=v1/john").await.status, 400);
}
