use portico_testkit::{Project, Stub, tool};
use serde_json::{Value, json};

fn search(properties: Value, required: &[&str]) -> Value {
    let mut search = tool("search_items");
    search["inputSchema"] =
        json!({"type": "object", "properties": properties, "required": required});
    search
}

/// Three searches and one look-up, recorded with their choices.
async fn with_traffic() -> (Stub, Project) {
    let properties =
        json!({"q": {"type": "string", "minLength": 2}, "sort": {"enum": ["price", "name"]}});
    let shop = Stub::legacy().with_tools([search(properties, &["q"]), tool("get_item")]);
    let project = Project::new(&(shop.config("shop") + "\ntelemetry.arguments = \"choices\""));
    let portico = project.dev();
    for arguments in [json!({"q": "lamp"}), json!({"q": "rug", "sort": "name"}), json!({})] {
        portico.client().call("shop_search_items", arguments).await;
    }
    portico.client().call("shop_get_item", json!({})).await;
    portico.stop().exits(0);
    shop.clear_seen();
    (shop, project)
}

fn counts(project: &Project, target: &str) -> [u64; 4] {
    let replay = project.run(&["replay", target, "--format", "json"]).exits(0).json();
    ["accepted", "refused", "unknown", "newlyRefused"].map(|name| replay[name].as_u64().unwrap())
}

#[tokio::test]
async fn a_file_a_url_and_a_candidate_give_the_same_shares_and_nothing_is_called() {
    let (shop, project) = with_traffic().await;
    assert_eq!(counts(&project, "shop@published"), [3, 1, 0, 0]);

    let properties = json!({"q": {"type": "string", "minLength": 4}, "sort": {"enum": ["price"]}});
    let tools = [search(properties, &["q"]), tool("get_item")];
    project.write("new.json", json!({"tools": tools}).to_string());
    shop.set_tools(tools);
    project.run(&["refresh"]);
    for target in ["new.json", &shop.url(), "shop@candidate"] {
        assert_eq!(counts(&project, target), [1, 2, 1, 1], "{target}");
    }
    assert!(shop.seen("tools/call").is_empty());

    let text = project.run(&["replay", "new.json", "--strict"]).exits(1).stdout;
    for reason in [r#"`sort` must be one of "price""#, "the value of `q` was not recorded"] {
        assert!(text.contains(reason), "{text}");
    }
}

#[tokio::test]
async fn an_adapter_saves_old_calls_and_a_missing_tool_does_not() {
    let (shop, project) = with_traffic().await;
    let renamed = search(json!({"query": {"type": "string", "minLength": 2}}), &["query"]);
    project.write("new.json", json!([renamed]).to_string());
    assert_eq!(counts(&project, "new.json"), [0, 4, 0, 3]);

    let adapter =
        "[verticals.shop.tools.search_items]\nadapter = { rename_arguments = { q = \"query\" } }";
    project.write("portico.toml", format!("{}\n{adapter}", shop.config("shop")));
    assert_eq!(counts(&project, "new.json"), [2, 2, 0, 1]);

    project.write("foreign.json", json!([tool("get_weather")]).to_string());
    assert!(project.run(&["replay", "foreign.json"]).exits(2).stderr.contains("--vertical"));
}

#[tokio::test]
async fn a_mistyped_vertical_is_an_error_and_a_trial_is_not_traffic() {
    let (_shop, project) = with_traffic().await;
    project.write("new.json", json!([tool("get_item")]).to_string());
    let typo = project.run(&["replay", "new.json", "--vertical", "shpo", "--strict"]).exits(2);
    assert!(typo.stderr.contains("there are: shop"), "{}", typo.stderr);

    let portico = project.dev();
    let bypass = portico_testkit::Client::new(&portico.url("/mcp?bypass-conformance=true"));
    bypass.call("shop_get_item", json!({})).await;
    portico.stop().exits(0);
    assert_eq!(counts(&project, "shop@published"), [3, 1, 0, 0]);
}

#[tokio::test]
async fn a_running_portico_tells_what_hidden_values_are_known_to_have_met() {
    let (_shop, project) = with_traffic().await;
    let portico = project.dev();
    let args = ["replay", "shop@published", "--remote", &portico.url(""), "--format", "json"];
    let replay = project.run(&args).exits(0).json();
    assert_eq!((&replay["accepted"], &replay["unknown"]), (&json!(3), &json!(0)));
}
