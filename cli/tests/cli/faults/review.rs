use serde_json::json;

use super::*;

fn taking(name: &str, properties: Value) -> Value {
    tool_with(name, "inputSchema", json!({"type": "object", "properties": properties}))
}

#[tokio::test]
async fn a_bad_schema_costs_only_its_tool() {
    let hotel = Stub::legacy().with_tools([
        tool("get_room"),
        taking("get_price", json!({"limit": {"type": "float"}})),
        tool_with("get_view", "inputSchema", Value::Null),
        json!("not a tool"),
    ]);
    let portico = in_front_of(&hotel);
    assert_eq!(portico.client().tool_names().await, ["hotel_get_room"]);
    let invalid = finding(&portico, "inputSchema_invalid_json_schema").await;
    assert_eq!(invalid["path"], "/inputSchema/properties/limit/type");
    let missing = finding(&portico, "inputSchema_missing").await;
    assert_eq!(
        (&missing["toolName"], &missing["path"]),
        (&json!("get_view"), &json!("/inputSchema"))
    );
}

#[tokio::test]
async fn valid_schemas_that_chatgpt_refuses_are_found() {
    let guest = json!({"type": "object", "properties": {"tags": {"type": "array"}}});
    let stay = json!({"type": "array", "items": [{"type": "string"}, {"type": "string"}]});
    let mut with_tuple = taking("get_stay", json!({"stay": stay}));
    with_tuple["inputSchema"]["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    let with_bare_array =
        taking("get_guests", json!({"guests": {"type": "array", "items": guest}}));
    let hotel = Stub::legacy().with_tools([with_bare_array, with_tuple]);
    let portico = in_front_of(&hotel);

    let path = "/inputSchema/properties/guests/items/properties/tags";
    assert_eq!(finding(&portico, "array_without_items").await["path"], path);
    assert_mentions(
        &finding(&portico, "array_tuple_items").await["fix"],
        &["minItems", "maxItems"],
    );
}

#[tokio::test]
async fn hints_left_to_their_defaults_are_named() {
    let hotel =
        Stub::legacy().with_tools([room_tool("annotations", json!({"readOnlyHint": true}))]);
    let portico = in_front_of(&hotel);
    assert!(portico.client().tools().await.is_empty());
    let found = finding(&portico, "annotations_required_hints_missing").await;
    assert_mentions(&found["message"], &["destructiveHint", "openWorldHint"]);
}

#[tokio::test]
async fn innocent_words_drop_no_tool() {
    let mut tool = taking("get_room", json!({"max_latency": {"type": "integer"}}));
    tool["description"] = "Best-effort lookup; sort by `price | rating`, stars > 3.".into();
    let hotel = Stub::legacy().with_tools([tool.clone()]);
    let portico = in_front_of(&hotel);
    assert_eq!(portico.client().tool("hotel_get_room").await["description"], tool["description"]);
    let feedback = portico.get("/feedback").await;
    let counts = &feedback.json["summary"];
    assert_eq!(
        (&counts["errors"], &counts["warnings"]),
        (&json!(0), &json!(0)),
        "{}",
        feedback.text
    );
}

#[tokio::test]
async fn a_renamed_tool_fails_the_diff_and_then_gives_a_clear_error() {
    let hotel = stub_with(&["find_room"]);
    let project = in_front_of(&hotel).project.clone();
    hotel.set_tools([tool("search_rooms")]);
    let diff = project.run(&["diff", "hotel@published", &hotel.url()]).exits(1);
    assert!(diff.stdout.contains("find_room"), "{}", diff.stdout);

    let portico = project.dev();
    let result = portico.client().call("hotel_find_room", json!({})).await;
    assert_mentions(&result, &["isError", "hotel_find_room", "no longer"]);
    assert_eq!(finding(&portico, "tool_gone").await["publicName"], "hotel_find_room");
}

#[tokio::test]
async fn a_catalog_over_its_budget_is_reported_by_vertical() {
    let wordy = |n| {
        taking(&format!("get_room{n}"), json!({"id": {"description": "The room. ".repeat(400)}}))
    };
    let (hotel, flight) = (Stub::legacy().with_tools((0..40).map(wordy)), stub_with(&["get_seat"]));
    let verticals = hotel.config("hotel") + &flight.config("flight");

    let found = findings(&Project::new(&verticals).dev(), "catalog_too_large").await;
    assert_eq!(found[0]["severity"], "warning");
    assert_mentions(&found.into(), &["hotel", "flight", "tokens"]);
    let generous = Project::new(&format!("[limits]\ntoken_budget = 100000\n{verticals}")).dev();
    assert!(findings(&generous, "catalog_too_large").await.is_empty());
}
