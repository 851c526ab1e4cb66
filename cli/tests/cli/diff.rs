use portico_testkit::{Project, Stub, tool};
use serde_json::{Value, json};

fn search(name: &str, argument: &str) -> Value {
    let mut tool = tool(name);
    tool["inputSchema"] = json!({"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]});
    tool
}

fn diff(old: Value, new: Value, format: &str) -> portico_testkit::Output {
    let project = Project::demo();
    project.write("old.json", old.to_string());
    project.write(
        "new.json",
        json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": new}}).to_string(),
    );
    project.run(&["diff", "old.json", "new.json", "--format", format])
}

#[test]
fn it_says_what_chatgpt_does_with_each_change() {
    let (mut reworded, mut writing) = (tool("get_a"), tool("get_b"));
    reworded["description"] = json!("Gets an a, in other words.");
    writing["annotations"]["readOnlyHint"] = json!(false);
    let old = json!([tool("get_a"), tool("get_b"), tool("get_c"), search("search", "q")]);
    let new = json!([reworded, writing, tool("get_\u{1b}d"), search("search", "query")]);
    insta::assert_snapshot!(diff(old.clone(), new.clone(), "text").exits(1).stdout, @r#"
    REMOVED: ChatGPT drops the tool at once, at its next scan and without a review.
      get_c

    BREAKING: ChatGPT holds the change for review and keeps calling the old schema, so calls may fail until then.
      search
        breaking    argument `q` is gone
        breaking    argument `query` is now required

    LESS SAFE: ChatGPT holds the change for review, and until then asks its users by the old hints.
      get_b
        less safe   `readOnlyHint` went from true to false: the tool may now change things

    COMPATIBLE: ChatGPT holds the change for review; the old definition keeps working until then.
      get_a
        compatible  `description` changed

    ADDED: ChatGPT hides the tool until it has passed review.
      get_\u001bd

    Tools: 1 removed, 1 breaking, 1 less safe, 1 compatible, 1 added.
    "#);
    assert_eq!(
        diff(old, new, "json").exits(1).json()["changes"][3],
        json!({"tool": "search", "kind": "breaking", "path": "/inputSchema/properties/q", "message": "argument `q` is gone"})
    );
}

#[test]
fn only_a_break_exits_with_1() {
    let (one, two) = (json!([tool("get_a")]), json!([tool("get_b"), tool("get_a")]));
    assert_eq!(diff(one.clone(), one.clone(), "json").exits(0).json()["changes"], json!([]));
    diff(one.clone(), two.clone(), "text").exits(0);
    diff(two, one, "text").exits(1);
    assert!(Project::demo().run(&["diff", "-"]).exits(2).stderr.contains("give two lists"));
}

#[test]
fn a_server_is_compared_with_its_release_and_its_adapter_is_checked() {
    let shop = Stub::legacy().with_tools([search("search_items", "q")]);
    let project = Project::new(&format!("brand = \"Acme\"\n{}", shop.config("shop")));
    project.dev().stop();
    let compare = || project.run(&["diff", "shop@published", &shop.url()]);
    assert_eq!(compare().exits(0).stdout, "No changes.\n");

    let mut renamed = search("find_items", "query");
    renamed["_meta"] = json!({"portico/adapter": {"renamed_from": "search_items"}});
    shop.set_tools([renamed.clone()]);
    assert!(
        compare().exits(1).stdout.contains("does not close the gap:\n      argument `q` is gone")
    );

    renamed["_meta"]["portico/adapter"]["rename_arguments"] = json!({"q": "query"});
    shop.set_tools([renamed]);
    assert!(
        compare().exits(1).stdout.contains("shop_search_items\n    Its adapter closes the gap")
    );
}

#[test]
fn an_internal_result_field_was_never_promised() {
    let giving = |fields: &[&str]| {
        let properties: Value = fields.iter().map(|field| (*field, json!({}))).collect();
        let mut tool = tool("get_item");
        tool["outputSchema"] =
            json!({"type": "object", "properties": properties, "required": fields});
        json!([tool])
    };
    let compared = diff(giving(&["price", "_internal_cost"]), giving(&["price"]), "json");
    assert_eq!(compared.exits(0).json()["changes"], json!([]));
}
