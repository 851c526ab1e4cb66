use portico_testkit::{Client, Project, eventually, http, tool};
use serde_json::json;

use super::{Company, changed, lines, reworded, shop, tools};

#[tokio::test]
async fn a_team_ships_and_takes_back_its_own_changes_under_its_own_name() {
    let company = Company::start("publish = \"manual\"");
    let (team, client) = (company.shop_team(), company.portico.client());
    company.shop.set_tools(reworded("anew"));
    company.depot.set_tools([]);
    company.depot.clear_seen();
    let outcome = team.run(&["refresh", "--format", "json"]).exits(0);
    assert!(!outcome.stdout.contains("depot") && company.depot.seen("tools/list").is_empty());

    team.run(&["publish", "shop", "--dry-run"]).exits(0);
    team.run(&["publish", "shop", "--reason", "Clearer", "--actor", "ada"]).exits(0);
    assert!(client.tool("shop_get_item").await["description"].as_str().unwrap().contains("anew"));
    for command in [
        "rollback shop",
        "publish shop",
        "suspend shop_get_item",
        "resume shop_get_item",
        "retire shop",
        "resume shop",
    ] {
        team.run(&Vec::from_iter(command.split(' '))).exits(0);
    }
    assert!(client.tool_names().await.contains(&"depot_count_pallets".into()));

    let trail = lines(team.run(&["audit", "--format", "json"]));
    let own: Vec<_> =
        trail.iter().filter(|it| it["who"] == "shop-ci" && it["verified"] == true).collect();
    let actions =
        ["refresh", "publish", "rollback", "publish", "suspend", "resume", "retire", "resume"];
    assert_eq!(Vec::from_iter(own.iter().map(|entry| &entry["action"])), actions);
    assert_eq!(own[1]["why"], "Clearer");
    assert!(trail.iter().all(|entry| entry["vertical"] == "shop"));
}

#[test]
fn a_team_can_neither_force_nor_touch_another_vertical() {
    let company = Company::start("");
    let team = company.shop_team();
    company.shop.set_tools(changed("/annotations/readOnlyHint", false.into()));
    team.run(&["refresh"]).exits(0);
    team.is_refused(&["publish", "shop", "--force"], "only an operator can");
    team.is_refused(&["publish", "shop"], "needs --force");
    for command in [
        "publish depot",
        "rollback depot",
        "retire depot",
        "suspend depot_count_pallets",
        "resume x --vertical depot",
    ] {
        team.is_refused(&Vec::from_iter(command.split(' ')), "not made for");
    }
    assert!(!team.run(&["suspend", "depot_count_pallet"]).exits(2).stderr.contains("pallets"));
    for command in ["token --name more", "tokens", "revoke shop-ci"] {
        team.is_refused(&Vec::from_iter(command.split(' ')), "not --remote");
    }
}

#[test]
fn a_team_cannot_undo_what_an_operator_did() {
    for (operator, attempts) in [
        ("suspend shop", &["resume shop", "suspend shop"][..]),
        ("suspend shop_get_item", &["resume shop_get_item", "suspend shop_get_item -m Mine"]),
        ("retire shop_get_item", &["resume shop_get_item", "retire shop_get_item"]),
        ("retire shop", &["resume shop"]),
        ("rollback shop", &["publish shop", "rollback shop"]),
        ("publish shop", &["rollback shop"]),
    ] {
        let company = Company::start("publish = \"manual\"");
        let team = company.shop_team();
        for words in ["one", "two", "three"] {
            team.run(&["publish", "shop"]).exits(0);
            company.shop.set_tools(reworded(words));
            team.run(&["refresh"]).exits(0);
        }
        company.operator(&Vec::from_iter(operator.split(' '))).exits(0);
        for attempt in attempts {
            team.is_refused(&Vec::from_iter(attempt.split(' ')), "only an operator can undo");
        }
    }
}

#[tokio::test]
async fn a_team_cannot_pass_a_freeze_but_can_still_suspend() {
    let company = Company::start("");
    let (team, client) = (company.shop_team(), company.portico.client());
    company.shop.set_tools(reworded("before"));
    team.run(&["refresh"]).exits(0);
    company.operator(&["freeze"]).exits(0);
    let frozen = client.tools().await;

    company.shop.set_tools(reworded("during"));
    assert!(team.run(&["plan", "shop", &company.shop.url()]).exits(0).stdout.contains("frozen"));
    team.run(&["refresh"]).exits(0);
    for command in ["publish shop", "publish shop --force", "rollback shop", "retire shop_get_item"]
    {
        team.is_refused(&Vec::from_iter(command.split(' ')), "only an operator can");
    }
    team.run(&["retire", "shop_get_item", "--force"]).exits(2);
    team.run(&["unfreeze"]).exits(2);
    team.run(&["suspend", "shop"]).exits(0);
    assert_eq!(client.tools().await, frozen);
}

#[test]
fn no_rename_takes_a_tool_out_of_an_operators_suspension() {
    let company = Company::start("");
    let team = company.shop_team();
    company.operator(&["suspend", "shop_get_item"]).exits(0);
    company.shop.set_tools(changed("/name", "read_item".into()));
    team.run(&["refresh"]).exits(0);
    team.is_refused(&["publish", "shop"], "while a protected tool is missing");
    team.is_refused(&["retire", "shop_get_item"], "may be back under another name");

    // Nor does merging it into one that the team has suspended itself.
    team.run(&["suspend", "shop_show_cart"]).exits(0);
    let mut merged = tool("get_item");
    merged["_meta"] = json!({"portico/adapter": {"renamed_from": "show_cart"}});
    company.shop.set_tools([merged]);
    team.run(&["refresh"]).exits(0);
    team.is_refused(&["resume", "shop_get_item"], "only an operator can undo");
}

#[tokio::test]
async fn revoking_ends_one_token_with_its_previews_and_no_other() {
    let company = Company::start("");
    let (leaked, other) = (company.shop_team(), company.team("other", &["--vertical", "shop"]));
    let url = leaked.run(&["preview", "shop"]).exits(0).stdout.trim().to_owned();
    let preview = Client::new(&url);
    let mut stream = http().get(&url).header("accept", "text/event-stream").send().await.unwrap();
    let opening = String::from_utf8(stream.chunk().await.unwrap().unwrap().to_vec()).unwrap();
    let on_stream =
        Client::new(&company.portico.url(opening.split_once("data: ").unwrap().1.trim()));
    assert_eq!(on_stream.request("ping", json!({})).await.status, 202);
    assert_eq!(preview.tools().await.len(), tools().len());
    assert!(company.operator(&["token", "--name", "other"]).exits(2).stderr.contains("already"));

    company.operator(&["revoke", "shop-ci"]).exits(0);
    leaked.is_refused(&["suspend", "shop"], "revoked");
    eventually("the preview ends", async || {
        (preview.request("tools/list", json!({})).await.status == 401).then_some(())
    })
    .await;
    assert_eq!(on_stream.request("ping", json!({})).await.status, 401);
    // The name is free again, and the old token stays dead.
    company.shop_team().run(&["status"]).exits(0);
    leaked.is_refused(&["status"], "revoked");
    other.run(&["status"]).exits(0);
    other.is_refused(&["suspend", "shop"], "may only read");

    let listed = company.operator(&["tokens", "--format", "json"]).exits(0);
    let tokens = listed.json()["tokens"].as_array().unwrap().clone();
    assert_eq!(Vec::from_iter(tokens.iter().map(|it| &it["name"])), ["other", "shop-ci"]);
    assert!(!listed.stdout.contains("ptc1_"));
    assert!(company.operator(&["revoke", "nobody"]).exits(2).stderr.contains("other, shop-ci"));
}

#[tokio::test]
async fn a_token_from_before_the_first_refresh_works_and_an_open_door_writes_nothing() {
    let shop = shop();
    let project = Project::new(&shop.config("shop"));
    let token = project.run(&["token", "--name", "ci", "--write"]).exits(0).stdout;
    assert!(
        project.run(&["suspend", "shop"]).exits(2).stderr.contains("nothing has been published")
    );
    let portico = project.dev();
    assert_eq!(portico.client().tools().await.len(), tools().len());

    let suspend = ["suspend", "shop", "--remote", &portico.url("")];
    assert!(project.run(&suspend).exits(2).stderr.contains("PORTICO_TOKEN"));
    project.with_env("PORTICO_TOKEN", &token).run(&suspend).exits(0);
}
