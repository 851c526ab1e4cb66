use std::sync::{Arc, Mutex};

use axum::{Router, routing::post};
use portico_testkit::{Project, tool};
use serde_json::json;

use super::{Company, lines, reach, reworded, shop, tools};

#[test]
fn the_trail_names_the_fields_and_diff_takes_its_release_ids() {
    let company = Company::start("");
    let (team, neighbour) =
        (company.shop_team(), company.team("depot-ci", &["--vertical", "depot"]));
    company.shop.set_tools(reworded("anew"));
    reach(&company.shop, "https://ads.example");
    let ahead = team.run(&["diff", "shop@published", &company.shop.url()]).exits(0).stdout;
    company.operator(&["refresh"]).exits(0);

    let entry = lines(company.operator(&["audit", "--vertical", "shop", "--format", "json"]))
        .pop()
        .unwrap();
    assert_eq!((&entry["who"], &entry["verified"]), (&json!("ada"), &json!(false)));
    assert_eq!(
        entry["changed"],
        json!([
            {"kind": "tool", "name": "shop_get_item", "change": "changed", "fields": ["/description"]},
            {"kind": "resource", "name": "ui://shop/card.html", "change": "changed", "fields": ["/body", "/domains"]},
        ])
    );
    let [old, new] = ["previousRelease", "release"].map(|key| entry[key].as_str().unwrap());
    let behind = company.operator(&["diff", old, new]).exits(0).stdout;
    assert_eq!(team.run(&["diff", &format!("shop@{}", &old[..6]), new]).exits(0).stdout, behind);
    assert_eq!(ahead, behind);
    for words in ["`description` changed", "its HTML changed", "newly reach https://ads.example"] {
        assert!(behind.contains(words), "{behind}");
    }
    neighbour.is_refused(&["diff", old, new], "there is no release");
}

#[test]
fn tokens_and_changes_of_address_are_in_the_trail_and_secrets_are_not() {
    let (first, second) = (shop(), shop());
    let project = Project::demo();
    let (moved, rekeyed) = (second.url() + "?key=hunter2", second.url() + "?key=hunter3");
    for url in [first.url(), moved, rekeyed] {
        project.write("portico.toml", format!("[verticals.shop]\nurl = {url:?}"));
        project.run(&["refresh"]).exits(0);
    }
    let token = project.run(&["token", "--name", "ci", "--write"]).exits(0).stdout;
    project.run(&["revoke", "ci", "--reason", "It leaked"]).exits(0);

    let trail = lines(project.run(&["audit", "--since", "1h", "--format", "json"]));
    let actions = ["refresh", "address", "address", "token", "revoke"];
    assert_eq!(Vec::from_iter(trail.iter().map(|entry| &entry["action"])), actions);
    let text = project.run(&["audit"]).exits(0).stdout;
    let [from, to] = [first, second].map(|stub| stub.url().replace("/mcp", ""));
    assert!(text.contains(&format!("from {from} to {to}")) && text.contains("It leaked"), "{text}");
    assert!(!text.contains("hunter") && !text.contains(token.trim()));
    assert!(lines(project.run(&["audit", "--since", "2999-01-01", "--format", "json"])).is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn the_webhook_hears_once_of_a_new_tool_and_a_new_domain_when_they_are_published() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let keys =
        format!("publish = \"manual\"\nnotify = \"http://{}/\"", listener.local_addr().unwrap());
    let heard = Arc::new(Mutex::new(String::new()));
    let hook = heard.clone();
    let hook = post(async move |body: String| hook.lock().unwrap().push_str(&body));
    tokio::spawn(axum::serve(listener, Router::new().route("/", hook)).into_future());

    let company = Company::start(&keys);
    let told = |words: &str| heard.lock().unwrap().matches(words).count();
    company.shop.set_tools([tools(), vec![tool("list_items")]].concat());
    reach(&company.shop, "https://ads.example");
    company.operator(&["refresh"]).exits(0);
    assert_eq!((told("new tool"), told("ads.example")), (0, 0));

    company.operator(&["publish", "shop"]).exits(0);
    for _ in 0..2 {
        company.operator(&["refresh"]).exits(0);
        assert_eq!(
            (told("new tool"), told("new tool shop_list_items"), told("ads.example")),
            (1, 1, 1)
        );
    }
}
