use portico_testkit::{Project, Stub, repo_root, tool};
use serde_json::{Value, json};

fn case(tool: &str, rest: &str) -> String {
    format!("[[cases]]\nprompt = \"Try it.\"\ntool = \"{tool}\"\n{rest}\n")
}

fn shop() -> (Stub, Project) {
    let mut order = tool("place_order");
    order["annotations"]["readOnlyHint"] = false.into();
    let mut strict = tool("get_price");
    strict["inputSchema"] = json!({"type": "object", "properties": {"id": {}}, "required": ["id"]});
    let shop = Stub::legacy().with_tools([tool("get_item"), strict, order]);
    let project = Project::new(&shop.config("shop"));
    (shop, project)
}

#[test]
fn the_demos_cases_pass_here_and_on_a_running_portico() {
    let server = Project::demo().dev();
    let remote = server.url("");
    for (file, target) in [("demo.en.toml", &[][..]), ("demo.de.toml", &["--remote", &remote])] {
        let file = repo_root().join("evals").join(file);
        let args = [&["verify", file.to_str().unwrap(), "--format", "json"], target].concat();
        assert_eq!(Project::demo().run(&args).exits(0).json()["passed"], 10);
    }
}

#[test]
fn each_way_to_fail_has_its_reason() {
    let (shop, project) = shop();
    let cases = [
        case("shop_get_item", "arguments = { day = 2027-06-03 }\nexpect = [\"/day\"]"),
        case("shop_get_item", ""),
        case("shop_get_item", "arguments = {}\nexpect = [\"/name\"]"),
        case("shop_get_price", "arguments = {}"),
        case("get_item", "arguments = {}"),
    ];
    project.write("cases.toml", cases.concat());
    let report = project.run(&["verify", "cases.toml", "--format", "json"]).exits(1).json();
    let runs = report["cases"].as_array().unwrap();
    assert_eq!(Value::from_iter(runs.iter().map(|it| it["number"].clone())), json!([1, 3, 4, 5]));
    assert_eq!(runs[0]["status"], "passed");
    assert_eq!(shop.seen("tools/call")[0].params()["arguments"], json!({"day": "2027-06-03"}));
    for (run, reason) in runs[1..].iter().zip(["nothing is at /name", "id", "\"shop_get_item\"?"]) {
        assert!(run["reason"].as_str().unwrap().contains(reason), "{run}");
    }
}

#[test]
fn a_tool_that_writes_runs_only_when_its_case_says_so() {
    let (shop, project) = shop();
    project.write("cases.toml", case("shop_place_order", "arguments = {}"));
    assert!(project.run(&["verify", "cases.toml"]).exits(1).stdout.contains("writes = true"));
    assert!(shop.seen("tools/call").is_empty());
    project.write("cases.toml", case("shop_place_order", "arguments = {}\nwrites = true"));
    project.run(&["verify", "cases.toml"]).exits(0);
    assert_eq!(shop.seen("tools/call").len(), 1);
}

#[test]
fn a_case_that_could_check_nothing_is_refused() {
    let (_shop, project) = shop();
    for (tool, rest, cause) in [
        ("shop_get_item", "", "has `arguments`"),
        ("shop_get_item", "expect = [\"/a\"]", "needs `arguments`"),
        ("shop_get_item", "arguments = {}\nexpect = [\"items.0\"]", "no JSON pointer"),
        ("none", "arguments = {}", "no tool to call"),
    ] {
        project.write("cases.toml", case(tool, rest));
        let said = project.run(&["verify", "cases.toml"]).exits(2).stderr;
        assert!(said.contains(cause), "{said}");
    }
}
