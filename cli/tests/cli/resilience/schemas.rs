use super::*;

fn taking(name: &str, argument: Value, definitions: Value) -> Value {
    let mut tool = tool(name);
    tool["inputSchema"] =
        json!({"type": "object", "properties": {"a": argument}, "$defs": definitions});
    tool
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

/// A tool with forty unions, each of which refers twice to the next.
fn doubling(name: &str, label_key: &str, label: &str, reference: &str) -> Value {
    let to = |n: usize| json!({"$ref": format!("{reference}{n}")});
    let union = |n: usize| {
        let branches = if n < 40 { vec![to(n + 1); 2] } else { vec![json!({"type": "string"})] };
        (format!("n{n}"), json!({label_key: format!("{label}{n}"), "anyOf": branches}))
    };
    taking(name, to(0), (0..=40).map(union).collect())
}

#[tokio::test]
async fn schemas_that_loop_explode_or_point_outside_cost_only_their_tools() {
    let anchored = json!({"x": {"$anchor": "x", "allOf": [{"$ref": "#x"}]}});
    let elsewhere = Stub::legacy();
    let shop = Stub::legacy().with_tools([
        tool("get_item"),
        taking("get_cycle", to("x"), json!({"x": to("y"), "y": {"allOf": [to("x")]}})),
        taking("get_anchor_cycle", json!({"$ref": "#x"}), anchored),
        doubling("get_by_pointer", "title", "", "#/$defs/n"),
        doubling("get_by_escape", "title", "", "#/$defs/%6e"),
        doubling("get_by_anchor", "$anchor", "n", "#n"),
        doubling("get_by_id", "$id", "urn:shop:", "urn:shop:"),
        taking("get_pattern", json!({"pattern": "((a{1000}){1000}){1000}"}), json!({})),
        taking("get_remote", json!({"$ref": elsewhere.url()}), json!({})),
    ]);
    let scene = Scene::new("", shop, &[]);
    assert_eq!(scene.portico.client().tool_names().await, ["hotel_get_room", "shop_get_item"]);
    assert_eq!(scene.portico.get("/feedback").await.json["withheldCount"], 8);
    assert!(elsewhere.seen("*").is_empty());
}

#[tokio::test]
async fn arguments_that_would_take_for_ever_to_check_are_refused() {
    let branch =
        |kind| json!({"type": "object", "properties": {"in": to("node")}, "required": [kind]});
    let shop = Stub::legacy().with_tools([
        taking("get_pattern", json!({"type": "string", "pattern": "^(a+)+$"}), json!({})),
        taking(
            "get_backtracking",
            json!({"type": "string", "pattern": "^(?=a)(a|a?)+\\1$"}),
            json!({}),
        ),
        taking("get_tree", to("node"), json!({"node": {"oneOf": [branch("x"), branch("y")]}})),
    ]);
    let scene = Scene::new("", shop, &[]);
    let text = json!("a".repeat(5000) + "!");
    let tree = (0..50).fold(json!(1), |inner, _| json!({"in": inner, "x": 1, "y": 1}));
    let refuse = async || {
        for (name, value) in [("pattern", &text), ("backtracking", &text), ("tree", &tree)] {
            let client = scene.portico.client();
            assert_tool_error(
                &client.call(&format!("shop_get_{name}"), json!({"a": value})).await,
                "",
            );
        }
    };
    scene.stays_flat(3, refuse).await;
    assert!(scene.shop.seen("tools/call").is_empty());
}
