use std::fs;

use portico_testkit::{Project, Stub, repo_root, tool};
use serde_json::{Value, json};

#[test]
fn the_demo_stays_as_reviewed_until_it_is_unfrozen() {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let demo = fs::read_to_string(repo_root().join("core/demo/demo.toml")).unwrap();
    let config = format!("{demo}\n{}", shop.config("shop"));
    let project = Project::new(&config);
    let cases = fs::read_to_string(repo_root().join("evals/demo.en.toml")).unwrap();
    let case = |tool: &str| {
        format!("{cases}\n[[cases]]\nprompt = \"?\"\ntool = \"{tool}\"\narguments = {{}}")
    };
    project.write("reviewed.toml", case("shop_get_item"));
    project.write("next.toml", case("shop_get_price"));
    let listed =
        || project.run(&["list", "--data", ".portico", "--format", "json"]).exits(0).json();
    project.run(&["refresh"]).exits(0);
    let reviewed = listed();

    project.run(&["freeze", "--actor", "ada", "--reason", "in review"]).exits(0);
    let mut reworded = tool("get_item");
    reworded["description"] = "Fetches one item, given its identifier.".into();
    shop.set_tools([reworded, tool("get_price")]);
    project.write("portico.toml", config.replace("CHECK24", "Acme"));
    project.run(&["refresh"]).exits(0);
    let tools = |list: &Value| list.get("tools").unwrap_or(list).clone();
    assert_eq!(tools(&listed()), tools(&reviewed));
    let status = project.run(&["status"]).exits(0).stdout;
    for fact in ["Frozen by ada since 20", "in review", "shop_get_item, shop_get_price"] {
        assert!(status.contains(fact), "{status}");
    }
    assert!(project.run(&["publish", "shop"]).exits(2).stderr.contains("--force"));
    project.run(&["verify", "reviewed.toml"]).exits(0);
    assert!(
        project.run(&["unfreeze", "--dry-run"]).exits(0).stdout.contains("shop_get_price (new)")
    );
    project.run(&["verify", "next.toml"]).exits(1);

    project.run(&["unfreeze"]).exits(0);
    project.run(&["verify", "next.toml"]).exits(0);
    assert_eq!(project.run(&["status", "--format", "json"]).json()["freeze"], json!(null));
}
