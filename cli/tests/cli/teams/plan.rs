use portico_testkit::{Project, Stub, tool, widget_tool};
use serde_json::{Value, json};

use super::{Company, changed, lines, reach, shop, tools};

#[test]
fn a_plan_says_what_becomes_of_each_tool_and_widget() {
    let (company, next) = (Company::start(""), shop());
    let team = company.team("shop-ci", &["--vertical", "shop"]);
    let trail = lines(company.operator(&["audit", "--format", "json"]));
    team.run(&["plan", "shop", &next.url()]).exits(0);

    let mut offered = changed("/annotations/openWorldHint", true.into());
    offered.extend([
        tool("list_items"),
        json!({"name": "get_stock", "description": "Gets the stock of one item."}),
    ]);
    next.set_tools(offered);
    reach(&next, "https://ads.example");
    let remote = team.run(&["plan", "shop", &next.url(), "--format", "json"]).exits(1).json();
    assert_eq!(company.operator(&["plan", "shop", &next.url(), "--format", "json"]).json(), remote);

    let item = |name: &str| {
        remote["items"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
    };
    for (name, fate, harm, words) in [
        ("shop_get_item", "held", json!("calls_fail"), "calls are refused"),
        ("shop_get_stock", "withheld", json!("newly_withheld"), "inputSchema_missing"),
        ("shop_list_items", "published", Value::Null, "calls are served"),
        ("ui://shop/card.html", "published", Value::Null, "newly reach https://ads.example"),
    ] {
        assert_eq!((&item(name)["fate"], &item(name)["harm"]), (&json!(fate), &harm), "{name}");
        assert!(item(name).to_string().contains(words), "{}", item(name));
        assert_eq!(item(name)["fixes"] == json!([]), harm.is_null(), "{name}");
    }
    assert_eq!(lines(company.operator(&["audit", "--format", "json"])), trail);
}

#[test]
fn overlays_count_and_no_credential_of_the_config_goes_to_the_target() {
    let mut bare = tool("get_item");
    bare.as_object_mut().unwrap().remove("annotations");
    let keys = "headers.X-Key = \"production\"\n\
                tools.get_item.annotations = { readOnlyHint = true, destructiveHint = false, openWorldHint = false }";
    let company = Company::with(Stub::legacy().with_tools([bare.clone()]), keys);
    let next = Stub::legacy().with_tools([bare]);
    company.shop.clear_seen();
    company.shop_team().run(&["plan", "shop", &next.url()]).exits(0);
    company.operator(&["plan", "shop", &next.url()]).exits(0);
    assert!(next.seen("tools/list").iter().all(|seen| seen.header("x-key").is_none()));
    assert!(company.shop.seen("tools/list").is_empty());
}

#[test]
fn a_saved_list_leaves_the_widgets_and_prompts_as_they_are() {
    let shop = shop();
    shop.set_prompts([json!({"name": "greet", "description": "Greets a customer by name."})]);
    let company = Company::with(shop, "");
    let team = company.shop_team();
    let from_portico =
        team.run(&["list", "--vertical", "shop", "--format", "json"]).exits(0).stdout;
    for saved in [json!(tools()).to_string(), from_portico] {
        team.project.write("tools.json", saved);
        let plan = team.run(&["plan", "shop", "tools.json", "--format", "json"]).exits(0).json();
        assert_eq!(plan["release"], plan["previousRelease"]);
        assert!(
            plan["items"].as_array().unwrap().iter().all(|it| it["fate"] == "unchanged"),
            "{plan}"
        );
    }
    let with_widget = [tools(), vec![widget_tool("show_order", "ui://order.html")]].concat();
    team.project.write("tools.json", json!(with_widget).to_string());
    team.run(&["plan", "shop", "tools.json"]).exits(0);
}

#[test]
fn a_servers_text_is_only_text_in_the_summary_and_the_log() {
    let company = Company::start("");
    let (team, mut offered) = (company.shop_team(), tools());
    offered.push(tool("x|<img src=//a.example>[a](b)\n::error::forged"));
    team.project.write("tools.json", json!(offered).to_string());
    let log =
        team.run(&["plan", "shop", "tools.json", "--format", "github", "--summary", "summary.md"]);
    assert!(log.exits(1).stdout.lines().all(|line| !line.trim().starts_with("::error::forged")));
    let summary = std::fs::read_to_string(team.project.path().join("summary.md")).unwrap();
    assert!(summary.contains("withheld") && !summary.contains("<img") && !summary.contains("[a]"));
    let mut rows = summary.lines().filter(|line| line.starts_with('|'));
    assert!(rows.all(|row| row.matches('|').count() == 6), "{summary}");
}

#[test]
fn with_no_store_all_is_new_and_none_is_made() {
    let shop = shop();
    let project = Project::new(&shop.config("shop"));
    assert!(project.run(&["plan", "shop", &shop.url()]).exits(0).stdout.contains("3 published"));
    assert!(!project.path().join(".portico").exists());
}
