use portico_privacy::{Masker, Mode};
use serde_json::{Value, json};

use super::*;

fn before() -> Value {
    json!({"type": "object", "required": ["city"], "properties": {
        "city": {"type": "string", "minLength": 2},
        "nights": {"type": "integer"},
        "board": {"enum": ["half", "full"]},
        "pets": {"type": "boolean"},
        "note": {"type": ["string", "null"]},
        "tags": {"type": "array", "items": {"type": "string"}},
    }})
}

fn arguments() -> Value {
    json!({"city": "Rome", "nights": 9, "board": "half", "pets": true, "note": null, "tags": ["spa", "bar"]})
}

fn changed(pointer: &str, value: Value) -> Value {
    let mut schema = before();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    schema.pointer_mut(parent).unwrap()[key] = value;
    schema
}

fn verdict(
    mode: Mode,
    arguments: &Value,
    after: &Value,
    adapter: Option<&Adapter>,
) -> &'static str {
    let recorded = Masker { mode, longest_text: 200 }.arguments(arguments, Some(&before()), &[]);
    let schema = Schema::new(after.clone());
    match (Judge { passed: Some(&before()), schema: &schema, adapter }).verdict(&recorded) {
        Verdict::Accepted => "accepted",
        Verdict::Refused(_) => "refused",
        Verdict::Unknown(_) => "unknown",
    }
}

#[test]
fn shapes_decide_all_but_new_constraints_on_hidden_values() {
    for (pointer, value, from_shapes, from_values) in [
        ("/properties/rooms", json!({"type": "integer"}), "accepted", "accepted"),
        ("/properties/city/format", json!("date"), "accepted", "accepted"),
        ("/properties/note/type", json!("string"), "accepted", "accepted"),
        ("/properties/board/enum", json!(["half", "full", "none"]), "accepted", "accepted"),
        ("/properties/board/enum", json!(["half"]), "unknown", "accepted"),
        ("/properties/board/enum", json!(["full"]), "unknown", "refused"),
        ("/properties/board/enum", json!(["none"]), "refused", "refused"),
        ("/properties/board/maxLength", json!(4), "accepted", "accepted"),
        ("/properties/pets/const", json!(false), "unknown", "refused"),
        ("/properties/pets/type", json!("string"), "refused", "refused"),
        ("/properties/nights/type", json!("string"), "refused", "refused"),
        ("/properties/tags/maxItems", json!(1), "refused", "refused"),
        ("/properties/tags/type", json!("string"), "refused", "refused"),
        ("/required", json!(["city", "rooms"]), "refused", "refused"),
        ("/properties/nights/maximum", json!(7), "unknown", "refused"),
        ("/properties/nights/minimum", json!(7), "unknown", "accepted"),
        ("/properties/city/pattern", json!("^[A-Z]"), "unknown", "accepted"),
        ("/properties/tags/uniqueItems", json!(true), "unknown", "accepted"),
        ("/not", json!({"properties": {"city": {"const": "Rome"}}}), "unknown", "refused"),
    ] {
        let after = changed(pointer, value);
        let verdicts =
            [Mode::Shapes, Mode::Masked].map(|mode| verdict(mode, &arguments(), &after, None));
        assert_eq!(verdicts, [from_shapes, from_values], "{after}");
    }
}

#[test]
fn a_key_that_was_not_recorded_may_be_the_one_that_is_required_now() {
    let arguments = json!({"city": "Rome", "rooms": 2});
    let mut after = changed("/properties/city/title", json!("City"));
    assert_eq!(verdict(Mode::Shapes, &arguments, &after, None), "accepted");
    after["properties"]["rooms"] = json!({"type": "integer"});
    after["required"] = json!(["rooms"]);
    assert_eq!(verdict(Mode::Shapes, &arguments, &after, None), "unknown");
    assert_eq!(verdict(Mode::Masked, &arguments, &after, None), "accepted");
}

#[test]
fn a_hidden_value_keeps_what_is_known_of_it_through_an_adapter() {
    let properties = json!({"place": {"type": "string", "minLength": 2}});
    let after = json!({"properties": properties, "additionalProperties": false});
    let adapter = serde_json::from_value(json!({"rename_arguments": {"city": "place"}})).unwrap();
    let arguments = json!({"city": "Rome"});
    assert_eq!(verdict(Mode::Shapes, &arguments, &after, None), "refused");
    assert_eq!(verdict(Mode::Shapes, &arguments, &after, Some(&adapter)), "accepted");
}

#[test]
fn a_hidden_choice_is_followed_through_an_adapters_map() {
    let after = changed("/properties/board", json!({"type": "integer"}));
    for (map, from_shapes) in
        [(json!({"half": 1, "full": 2}), "accepted"), (json!({"half": 1}), "unknown")]
    {
        let adapter = serde_json::from_value(json!({"map_values": {"board": map}})).unwrap();
        assert_eq!(verdict(Mode::Shapes, &arguments(), &after, Some(&adapter)), from_shapes);
        assert_eq!(verdict(Mode::Choices, &arguments(), &after, Some(&adapter)), "accepted");
    }
}
