//! Arguments as models send them, and what they are taken to mean.

use portico_protocol::{RepairKind, Schema};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

fn object_with(property: Value) -> Schema {
    let filter = json!({"type": "object", "properties": {"size": {"type": "integer"}}});
    Schema::new(json!({"properties": {"a": property}, "$defs": {"Filter": filter}}))
}

/// What becomes of the argument `a`; `None` if the call is refused.
fn repaired(property: &Value, sent: &Value) -> Option<Value> {
    let mut arguments = json!({"a": sent});
    object_with(property.clone()).repair(&mut arguments, 8).ok().map(|_| arguments)
}

fn or_null(schema: Value) -> Value {
    json!({"anyOf": [schema, {"type": "null"}]})
}

#[test]
fn json_text_is_read_where_only_its_value_fits() {
    for (property, sent, meant) in [
        (json!({"type": "integer"}), json!("4812"), "4812"),
        (json!({"type": "integer"}), json!("123456789012345678901"), "123456789012345678901"),
        (json!({"type": "number"}), json!("-0.125"), "-0.125"),
        (json!({"type": ["boolean", "null"]}), json!("false"), "false"),
        (json!({"enum": [1, 2]}), json!("2"), "2"),
        (or_null(json!({"type": "integer", "enum": [1, 2]})), json!("2"), "2"),
        (or_null(json!({"$ref": "#/$defs/Filter"})), json!(r#"{"size": "4"}"#), r#"{"size":4}"#),
        (json!({"type": "array", "items": {"type": "integer"}}), json!(r#"[1, "2"]"#), "[1,2]"),
    ] {
        let found = repaired(&property, &sent).map(|arguments| arguments["a"].to_string());
        assert_eq!(found.as_deref(), Some(meant), "{sent} for {property}");
    }
}

#[test]
fn null_and_the_empty_string_are_left_out_only_where_they_are_refused() {
    for property in [
        json!({"enum": ["x"]}),
        json!({"type": "integer"}),
        json!({"type": "string", "minLength": 1}),
    ] {
        for sent in [json!(""), Value::Null] {
            assert_eq!(repaired(&property, &sent), Some(json!({})), "{sent} for {property}");
        }
    }
    assert_eq!(repaired(&or_null(json!({"enum": ["x"]})), &json!("")), Some(json!({})));
    for sent in [json!(""), Value::Null, json!("4812"), json!("{}")] {
        assert_eq!(repaired(&or_null(json!({"type": "string"})), &sent), Some(json!({"a": sent})));
    }
}

#[test]
fn what_takes_a_guess_is_refused() {
    let pair = |x: &str, y: &str| json!({"properties": {"x": {"type": x}, "y": {"type": y}}});
    let numbers = ["the last one", "007", "1,5", "1.500", "12e3", "4 812", "\"4\"", "true"];
    let numbers = numbers.map(|text| (json!({"type": "number"}), json!(text)));
    for (property, sent) in numbers.into_iter().chain([
        (json!({"type": "integer"}), json!("4.5")),
        (json!({"type": "integer", "minimum": 1}), json!("0")),
        (json!({"type": "boolean"}), json!("1")),
        (json!({"type": "string"}), json!(1067)),
        (json!({"type": "array"}), json!("red, green")),
        (json!({"type": "array"}), json!("[[[[[[[[]]]]]]]]")),
        (json!({"items": {"type": "integer"}}), json!([1, null, ""])),
        (
            json!({"anyOf": [pair("integer", "string"), pair("string", "integer")]}),
            json!({"x": "1", "y": "2"}),
        ),
    ]) {
        assert_eq!(repaired(&property, &sent), None, "{sent} for {property}");
    }
}

#[test]
fn in_a_tagged_union_only_the_tagged_branch_counts() {
    let branch = |tag: &str, id: &str| json!({"properties": {"kind": {"const": tag}, "id": {"type": id}, "n": {"type": "integer"}}});
    let union = json!({"oneOf": [branch("room", "string"), branch("seat", "integer")]});
    let found = repaired(&union, &json!({"kind": "room", "id": "7", "n": "2"}));
    assert_eq!(found, Some(json!({"a": {"kind": "room", "id": "7", "n": 2}})));
}

fn search() -> Schema {
    let properties =
        json!({"q": {"enum": ["x"]}, "page": {"type": "integer"}, "s/t": {"enum": ["up"]}});
    Schema::new(json!({"properties": properties, "required": ["q"], "additionalProperties": false}))
}

#[test]
fn each_repair_is_named_and_the_rest_keeps_its_order() {
    let mut arguments = json!({"s/t": "", "page": "2", "other": null, "q": "x"});
    let repairs = search().repair(&mut arguments, 8).expect("it can be repaired");
    assert_eq!(arguments.to_string(), r#"{"page":2,"q":"x"}"#);
    let named: Vec<_> = repairs.iter().map(|repair| (&*repair.path, repair.kind)).collect();
    use RepairKind::{DroppedEmpty, DroppedNull, ParsedText};
    assert_eq!(named, [("/other", DroppedNull), ("/page", ParsedText), ("/s~1t", DroppedEmpty)]);
}

#[test]
fn a_refusal_names_only_what_cannot_be_repaired() {
    let violations = search().repair(&mut json!({"q": "", "page": "2"}), 8).expect_err("no q");
    let problems: Vec<_> = violations.iter().map(ToString::to_string).collect();
    assert_eq!(problems, [r#"`q` is required (one of "x")"#]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn arguments_change_only_from_refused_to_accepted(
        fields in prop::collection::vec(("q|page|s/t|z", "x|up|[0-9]{0,2}|null|\\[\\]", any::<bool>()), 0..4),
    ) {
        let value = |text: String, is_text: bool| text.parse().ok().filter(|_| !is_text).unwrap_or(Value::from(text));
        let sent: Value = fields.into_iter().map(|(key, text, is_text)| (key, value(text, is_text))).collect();
        let (schema, mut arguments) = (search(), sent.clone());
        match schema.repair(&mut arguments, 8) {
            Ok(repairs) => {
                prop_assert!(schema.accepts(&arguments));
                prop_assert_eq!(repairs.is_empty(), schema.accepts(&sent));
                prop_assert_eq!(repairs.is_empty(), arguments == sent);
            }
            Err(violations) => prop_assert!(arguments == sent && !violations.is_empty()),
        }
    }
}
