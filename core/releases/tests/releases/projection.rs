//! Results, less what hosts were not promised.

use portico_protocol::{Schema, Tool, json::into_object};
use portico_releases::{Fit, Link, Live, PublishedTool, Shapes};
use serde_json::{Value, json};

fn closed(properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn open(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

/// The whole result, and how it fits. `server` is the schema that a refresh has seen since.
fn bind(published: Value, server: Option<Value>, result: Value) -> (Value, Fit) {
    let definition = Tool(json!({"name": "a", "inputSchema": {}, "outputSchema": published}));
    let live = server.map(|server| Live {
        source: "a".into(),
        input_schema: Schema::new(json!({})),
        output_schema: Some(Schema::new(server)),
        adapter: None,
        earlier_adapters: Vec::new(),
    });
    let link = Link { live, ..Link::default() };
    let shapes = Shapes::new(&PublishedTool::new("a".into(), definition), Some(&link));
    let mut result = into_object(result).into();
    let fit = shapes.result(&shapes.listed, &mut result);
    (result.into_object().into(), fit)
}

#[track_caller]
fn projected(published: Value, server: Option<Value>, structured: Value) -> Value {
    let (mut result, fit) = bind(published, server, json!({"structuredContent": structured}));
    assert_eq!(
        fit,
        Fit { is_broken: false, is_projected: result["structuredContent"] != structured }
    );
    result["structuredContent"].take()
}

#[test]
fn a_closed_object_loses_new_fields_wherever_it_is() {
    let to = |name: &str| json!({"$ref": format!("#/$defs/{name}")});
    let mut schema = closed(json!({
        "rows": {"type": "array", "items": to("Row")},
        "byName": {"additionalProperties": to("Row")},
        "byCode": {"patternProperties": {"^[A-Z]+$": to("Row")}, "additionalProperties": false},
        "pair": {"prefixItems": [{"type": "string"}, to("Row")]},
        "maybe": {"anyOf": [{"type": "null"}, to("Row")]},
        "both": {"allOf": [open(json!({"a": {}})), open(json!({"b": {}}))], "unevaluatedProperties": false},
    }));
    schema["$defs"] = json!({"Row": closed(json!({"id": {}, "next": to("Row")}))});
    let result = |row: Value, both: Value| json!({"rows": [row], "byName": {"x": row}, "byCode": {"DE": row}, "pair": ["x", row], "maybe": row, "both": both});
    assert_eq!(
        projected(
            schema,
            None,
            result(json!({"id": 1, "new": 2, "next": {"new": 3}}), json!({"a": 1, "b": 2, "c": 3}))
        ),
        result(json!({"id": 1, "next": {}}), json!({"a": 1, "b": 2}))
    );
}

#[test]
fn a_union_is_read_by_the_branch_that_the_value_is_meant_for() {
    let branch = |tag: &str, field: &str| closed(json!({"kind": {"const": tag}, field: {}}));
    let schema = open(json!({"pay": {"oneOf": [branch("card", "last4"), branch("bank", "iban")]}}));
    let sent = json!({"pay": {"kind": "bank", "iban": "x", "last4": "1234"}});
    assert_eq!(projected(schema, None, sent), json!({"pay": {"kind": "bank", "iban": "x"}}));
}

#[test]
fn an_open_object_loses_only_what_the_server_has_declared_since() {
    let guests = |guest: Value| open(json!({"guests": {"items": open(guest)}}));
    let (published, held) = (guests(json!({"id": {}})), guests(json!({"id": {}, "passport": {}})));
    let sent = json!({"guests": [{"id": 1, "passport": "x", "undeclared": 2}]});
    assert_eq!(projected(published.clone(), None, sent.clone()), sent);
    assert_eq!(
        projected(published, Some(held), sent),
        json!({"guests": [{"id": 1, "undeclared": 2}]})
    );
}

#[test]
fn a_free_form_object_keeps_the_fields_that_its_team_begins_to_declare() {
    let published = json!({"type": "object", "additionalProperties": true});
    let declared = closed(json!({"price": {}, "passport_number": {"type": "string"}}));
    let sent = json!({"price": 39, "passport_number": "C01X00T47"});
    assert_eq!(projected(published, Some(declared), sent), json!({"price": 39}));
}

#[test]
fn an_opened_object_lets_no_field_through_before_a_refresh_has_seen_it() {
    let (published, server) = (open(json!({"id": {}})), closed(json!({"id": {}})));
    assert_eq!(projected(published, Some(server), json!({"id": 1, "new": 2})), json!({"id": 1}));
}

#[test]
fn texts_that_repeat_the_result_go_along_and_others_stay() {
    let schema = closed(json!({"result": {"items": closed(json!({"id": {}}))}}));
    let result = |first: Value, second: Value| {
        let whole = json!({"result": [first, second]});
        let texts = [
            whole.to_string(),
            format!("Found:\n```json\n{whole:#}\n```"),
            whole["result"].to_string(),
            format!("{first:#}"),
            format!("{second:#}"),
            r#"{"other": {"new": 1}} ]["#.into(),
        ];
        json!({"content": texts.map(|text| json!({"type": "text", "text": text})), "structuredContent": whole})
    };
    let sent = result(json!({"id": 1, "new": 1}), json!({"id": 2, "new": 2}));
    assert_eq!(bind(schema, None, sent).0, result(json!({"id": 1}), json!({"id": 2})));
}

#[test]
fn what_no_field_less_can_mend_is_broken() {
    let schema = closed(json!({"state": {"enum": ["open"]}}));
    assert!(
        bind(schema.clone(), None, json!({"structuredContent": {"state": "lost"}})).1.is_broken
    );
    assert!(bind(schema, None, json!({"content": []})).1.is_broken);
}

#[test]
fn a_text_goes_along_however_it_repeats_the_result() {
    let schema = closed(json!({"guests": {"items": closed(json!({"id": {}}))}}));
    let structured = json!({"guests": [{"id": 1.0, "new": 2}], "more": {"a": 1}});
    for (sent, shown) in [
        (r#"[{"id":1.0,"new":2}]"#, r#"[{"id":1.0}]"#),
        (r#"[shop] {"id":1.0,"new":2} [1]"#, r#"[shop] {"id":1.0} [1]"#),
        (r#"{"guests":[{"id":1,"new":2}],"more":{"a":1}}"#, r#"{"guests":[{"id":1.0}]}"#),
        (r#"{"a":1}"#, r#"{"a":1}"#),
    ] {
        let result = json!({"content": [{"text": sent}], "structuredContent": structured});
        assert_eq!(bind(schema.clone(), None, result).0["content"][0]["text"], shown);
    }
}

#[test]
fn a_union_of_lists_is_read_by_its_items() {
    let list = |key: &str| json!({"type": "array", "items": closed(json!({key: {}}))});
    let schema = closed(json!({"rows": {"anyOf": [list("a"), list("b")]}}));
    let sent = json!({"rows": [{"b": 1}], "new": 2});
    assert_eq!(projected(schema, None, sent), json!({"rows": [{"b": 1}]}));
}
