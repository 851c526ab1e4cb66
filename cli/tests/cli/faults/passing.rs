use portico_testkit::Reply;
use serde_json::json;

use super::*;

#[tokio::test]
async fn results_pass_with_their_meta_and_every_kind_of_content() {
    let hotel = stub_with(&["get_room"]);
    let portico = in_front_of(&hotel);
    let content = json!([
        {"type": "image", "data": "AAEC", "mimeType": "image/png", "annotations": {"priority": 0.10}},
        {"type": "audio", "data": "AAEC", "mimeType": "audio/wav", "_meta": {"a/b": null}},
        {"type": "resource_link", "uri": "https://example.com/a", "name": "a", "size": 0},
        {"type": "hologram", "frames": []},
        {"type": "text", "text": ""},
    ]);
    for result in [
        json!({"content": [], "_meta": {"example/rooms": [1, 2]}}),
        json!({"x-team": 1, "content": content, "structuredContent": {"z": null, "a": {}}}),
        json!({"content": [], "structuredContent": {}, "isError": false}),
    ] {
        hotel.once("tools/call", Reply::Result(result.clone()));
        let passed = portico.client().call("hotel_get_room", json!({})).await;
        assert_eq!(passed.to_string(), result.to_string());
    }
}

#[tokio::test]
async fn request_meta_is_forwarded_beside_the_arguments() {
    for hotel in [Stub::legacy(), Stub::modern()] {
        let hotel = hotel.with_tools([tool("get_room")]);
        let portico = in_front_of(&hotel);
        let params = json!({"name": "hotel_get_room", "_meta": {"openai/locale": "de-DE"}});
        portico.client().request("tools/call", params).await.result();
        let call = &hotel.seen("tools/call")[0];
        assert_eq!(call.params()["_meta"]["openai/locale"], "de-DE");
        assert_eq!(call.params()["arguments"], json!({}));
    }
}

#[tokio::test]
async fn a_definition_loses_nothing() {
    let mut definition = room_tool(
        "inputSchema",
        json!({
            "type": "object",
            "properties": {"stay": {"$ref": "#/$defs/stay"}, "type": {"type": ["string", "null"]}},
            "patternProperties": {"^x-": {"type": "string"}},
            "$defs": {"stay": {"type": "integer", "maximum": 9007199254740995_u64}},
            "required": [],
        }),
    );
    definition["outputSchema"] = json!({"type": "object", "properties": {"free": {}}});
    definition["icons"] = json!([{"src": "https://example.com/room.png", "sizes": ["48x48"]}]);
    definition["x-team"] = json!({"owner": "rooms"});
    definition["annotations"]["x-cost"] = "low".into();
    let hotel = Stub::legacy().with_tools([definition.clone()]);

    let listed = in_front_of(&hotel).client().tool("hotel_get_room").await;
    definition["name"] = "hotel_get_room".into();
    assert_eq!(listed.to_string(), definition.to_string());
}

#[tokio::test]
async fn numbers_keep_their_digits_both_ways() {
    let hotel = stub_with(&["get_room"]);
    let portico = in_front_of(&hotel);
    let text = r#"{"booking":9007199254740995,"ref":123456789012345678901,"price":1.10,"n":2.0}"#;
    let result = portico.client().call("hotel_get_room", text.parse().unwrap()).await;
    assert_eq!(hotel.seen("tools/call")[0].params()["arguments"].to_string(), text);
    assert_eq!(result["structuredContent"].to_string(), text);
    assert_eq!(result["content"][0]["text"], text);
}

#[tokio::test]
async fn a_null_for_an_optional_argument_is_dropped_unless_the_schema_allows_it() {
    let properties = json!({
        "note": {"type": "string"},
        "floor": {"type": ["integer", "null"]},
        "view": {"type": "string", "default": "sea"},
        "code": {"type": "string"},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["code"]});
    let hotel = Stub::legacy().with_tools([room_tool("inputSchema", schema)]);
    let portico = in_front_of(&hotel);
    let client = portico.client();

    // Nor is a default filled in, or text that looks like JSON turned into something else.
    client.call("hotel_get_room", json!({"note": null, "floor": null, "code": "[007]"})).await;
    let arguments = json!({"floor": null, "code": "[007]"});
    assert_eq!(hotel.seen("tools/call")[0].params()["arguments"], arguments);
    assert_mentions(
        &client.call("hotel_get_room", json!({"code": null})).await,
        &["isError", "code"],
    );
}

#[tokio::test]
async fn schemas_that_real_generators_write_refuse_only_what_is_wrong() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
            "area": {"$ref": "#/definitions/area"},
            "also": {"$ref": "#/properties/area"},
            "code": {"type": "string", "pattern": "^(?!-)[\\w-]+\\/\\d+$"},
            "day": {"type": "string", "format": "date-time"},
            "nights": {"type": "integer", "format": "int32"},
            "price": {"type": "number", "multipleOf": 0.01},
        },
        "definitions": {"area": {"type": "object", "properties": {"in": {"$ref": "#/definitions/area"}}}},
    });
    let hotel = Stub::legacy().with_tools([room_tool("inputSchema", schema)]);
    let portico = in_front_of(&hotel);
    let good = json!({
        "area": {"in": {"in": {}}}, "code": "a-b/1", "day": "2026-06-01T10:00:00", "nights": 2.0, "price": 19.99,
    });
    assert_eq!(
        portico.client().call("hotel_get_room", good.clone()).await["structuredContent"],
        good
    );
    let refused = portico.client().call("hotel_get_room", json!({"also": {"in": 1}})).await;
    assert_mentions(&refused, &["isError", "also"]);
}

#[tokio::test]
async fn a_read_goes_to_the_template_that_fits_it_best() {
    let (hotel, shop) = (stub_with(&[]), stub_with(&[]));
    let template = |uri: &str| json!({"name": "page", "uriTemplate": uri});
    hotel.set_resource_templates(
        ["https://acme.example/{id}/reviews", "{scheme}://x/{id}"].map(template),
    );
    shop.set_resource_templates([template("https://acme.example/orders/{id}")]);
    let portico = Project::new(&(hotel.config("hotel") + &shop.config("shop"))).dev();
    for uri in ["https://acme.example/orders/7", "https://else.example/1"] {
        portico.client().request("resources/read", json!({"uri": uri})).await;
    }
    assert_eq!([&hotel, &shop].map(|stub| stub.seen("resources/read").len()), [0, 1]);
}

#[tokio::test]
async fn internal_keys_leave_json_resources_too_and_null_content_is_empty() {
    let hotel = stub_with(&["get_room"]);
    let text = r#"{"price":1,"_internal_cost":2}"#;
    let resource = json!({"uri": "room://1", "mimeType": "application/json", "text": text});
    hotel.set_resource(resource.clone());
    let portico = in_front_of(&hotel);
    let content = json!([{"type": "resource", "resource": resource}]);
    hotel.once("tools/call", Reply::Result(json!({"content": content})));
    let called = portico.client().call("hotel_get_room", json!({})).await;
    assert_eq!(called["content"][0]["resource"]["text"], r#"{"price":1}"#);
    let read = portico.client().request("resources/read", json!({"uri": "room://hotel/1"})).await;
    assert_eq!(read.result()["contents"][0]["text"], r#"{"price":1}"#);

    hotel.once("tools/call", Reply::Result(json!({"content": null})));
    assert_eq!(portico.client().call("hotel_get_room", json!({})).await, json!({"content": []}));
}
