//! Servers of which only a part works, or that say things their own way.

use portico_testkit::{Reply, widget_tool};
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_list_that_fails_stays_as_it_was_while_the_tools_go_on() {
    let hotel = stub_with(&["get_room"]).with_widget("ui://map.html", "<p>map");
    hotel.set_prompts([json!({"name": "plan_trip", "description": "Plans a trip."})]);
    hotel.set_resource(json!({"uri": "doc://terms", "text": "No pets."}));
    hotel.set_resource_templates([json!({"name": "room", "uriTemplate": "room://{id}"})]);
    let project = Project::new(&hotel.config("hotel"));
    project.run(&["refresh"]).exits(0);
    let methods = ["prompts/list", "resources/list", "resources/templates/list"];
    methods.iter().for_each(|method| hotel.always(method, Reply::status(500)));
    hotel.set_tools([tool("get_room"), tool("get_rate")]);
    project.run(&["refresh"]);

    let portico = project.dev();
    assert_eq!(portico.client().tool_names().await, ["hotel_get_room", "hotel_get_rate"]);
    let kept =
        [&["hotel_plan_trip"][..], &["doc://hotel/terms", "map.html"], &["room://hotel/{id}"]];
    for (method, names) in methods.into_iter().zip(kept) {
        assert_mentions(&portico.client().request(method, json!({})).await.result(), names);
    }
    assert_mentions(&json!(findings(&portico, "part_unreadable").await), &methods);
    assert_eq!(findings(&portico, "change_held").await, [Value::Null; 0]);
}

#[tokio::test]
async fn a_widget_that_is_too_large_costs_only_its_tool() {
    let hotel =
        Stub::legacy().with_tools([tool("get_room"), widget_tool("get_map", "ui://map.html")]);
    let hotel = hotel.with_widget("ui://map.html", &"x".repeat(4_300_000));
    let portico = in_front_of(&hotel);
    assert_eq!(portico.client().tool_names().await, ["hotel_get_room"]);
    assert_mentions(&finding(&portico, "part_unreadable").await, &["ui://map.html", "larger than"]);
}

#[tokio::test]
async fn protocol_fields_that_are_null_are_left_out_and_no_other() {
    let hotel = stub_with(&["get_room"]);
    let resource = json!({"uri": "https://hotel.example/a", "text": "a"});
    let mut nulled = resource.clone();
    (nulled["mimeType"], nulled["blob"]) = (Value::Null, Value::Null);
    let content = json!([
        {"type": "text", "text": "free", "annotations": null, "_meta": null, "x-own": null},
        {"type": "resource", "resource": nulled, "annotations": {"priority": null, "audience": ["user"]}},
    ]);
    let data = json!({"title": null});
    let result =
        json!({"content": content, "structuredContent": data, "isError": null, "_meta": null});
    hotel.once("tools/call", Reply::Result(result));
    let content = json!([
        {"type": "text", "text": "free", "x-own": null},
        {"type": "resource", "resource": resource, "annotations": {"audience": ["user"]}},
    ]);
    let result = in_front_of(&hotel).client().call("hotel_get_room", json!({})).await;
    assert_eq!(result, json!({"content": content, "structuredContent": data}));
}

#[tokio::test]
async fn a_bare_uri_is_read_if_only_one_vertical_has_it() {
    let (hotel, flight) = (stub_with(&["get_room"]), stub_with(&["get_seat"]));
    hotel.set_resource_templates([json!({"name": "export", "uriTemplate": "export://{id}"})]);
    for stub in [&hotel, &flight] {
        stub.set_resource(json!({"uri": "doc://terms", "text": "Terms"}));
    }
    let item = json!({"uri": "export://e-17", "text": "a,b"});
    hotel.always("resources/read", Reply::Result(json!({"contents": [item]})));
    let portico = Project::new(&(hotel.config("hotel") + &flight.config("flight"))).dev();
    let read = async |uri| portico.client().request("resources/read", json!({"uri": uri})).await;
    assert_eq!(read("export://e-17").await.result()["contents"], json!([item]));
    assert_eq!(read("doc://terms").await.error()["code"], -32002);
}

#[tokio::test]
async fn the_guard_leaves_a_widget_its_page_and_its_tokens() {
    let key = ["sk_live_", "a1B2c3D4e5F6g7H8i9J0"].concat();
    let page =
        json!({"type": "resource", "resource": {"uri": "ui://a", "text": format!("<p>{key}")}});
    let meta = |server_key: &str| json!({"map": {"accessToken": "a1B2c3D4e5F6"}, "widget": page, "key": server_key});
    let hotel = stub_with(&["get_room"]);
    hotel.once("tools/call", Reply::Result(json!({"content": [page], "_meta": meta(&key)})));
    let result = in_front_of(&hotel).client().call("hotel_get_room", json!({})).await;
    assert_eq!(result["_meta"], meta("[redacted credential]"));
    assert_eq!(result["content"][0]["resource"]["text"], page["resource"]["text"]);
}
