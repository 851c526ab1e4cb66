//! Schemas and values that a team or a caller may send, and the words in which they are refused.

use portico_protocol::{Schema, SchemaError, json};
use serde_json::{Value, json};

fn problems(schema: Value, value: Value) -> Vec<String> {
    Schema::new(schema).violations(&value).iter().map(ToString::to_string).collect()
}

fn error(schema: Value) -> Option<SchemaError> {
    Schema::new(schema).error().cloned()
}

#[test]
fn each_field_is_named_with_what_is_allowed() {
    let schema = json!({
        "type": "object",
        "properties": {
            "checkOut": {"type": "string", "format": "date"},
            "cover": {"anyOf": [{"type": "string", "enum": ["basic", "comfort"]}, {"type": "null"}]},
            "guests": {"type": "array", "items": {"$ref": "#/$defs/guest"}},
            "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        },
        "$defs": {"guest": {"properties": {"age": {"minimum": 0}, "name": {"type": "string"}}, "required": ["name"]}},
        "required": ["checkOut"],
        "additionalProperties": false,
    });
    let mut found = problems(
        schema,
        json!({"cover": "private text", "guests": [{"age": -1}], "note": 1, "pets": 2}),
    );
    found.sort();
    assert_eq!(
        found,
        [
            "`checkOut` is required (string, format date)",
            r#"`cover` must be one of "basic", "comfort""#,
            "`guests[0].age` must be at least 0",
            "`guests[0].name` is required (string)",
            "`note` must be of type string or of type null",
            "`pets` is not allowed (allowed: checkOut, cover, guests, note)",
        ]
    );
}

#[test]
fn a_problem_never_quotes_the_value() {
    for schema in [
        json!({"not": {}}),
        json!({"oneOf": [{}, {}]}),
        json!({"pattern": "^a"}),
        json!({"maxLength": 1}),
        json!({"const": 1}),
    ] {
        let found = problems(schema, json!("private"));
        assert!(found.len() == 1 && !found[0].contains("private"), "{found:?}");
    }
}

#[test]
fn nothing_outside_the_schema_is_read() {
    let file = format!("file://{}/Cargo.toml", env!("CARGO_MANIFEST_DIR"));
    for target in ["http://127.0.0.1:9/schema.json", &file, "#/$defs/missing"] {
        let found = error(json!({"properties": {"a": {"$ref": target}}}));
        assert!(matches!(found, Some(SchemaError::BrokenRef { .. })), "{target}: {found:?}");
    }
}

#[test]
fn dialects_are_recognised_however_they_are_spelt() {
    for dialect in [
        "http://json-schema.org/draft-07/schema#",
        "https://json-schema.org/draft-07/schema",
        "https://json-schema.org/draft/2020-12/schema#",
        "http://json-schema.org/draft/2020-12/schema",
        "http://json-schema.org/schema#",
    ] {
        assert_eq!(
            problems(json!({"$schema": dialect, "required": ["a"]}), json!({})),
            ["`a` is required"],
            "{dialect}"
        );
    }
}

#[test]
fn recursion_is_fine_but_a_loop_is_not() {
    assert_eq!(error(json!({"properties": {"child": {"$ref": "#"}}})), None);
    let looping = json!({"$defs": {"a": {"$ref": "#/$defs/b"}, "b": {"anyOf": [{"$ref": "#/$defs/a"}]}}, "$ref": "#/$defs/a"});
    assert!(matches!(error(looping), Some(SchemaError::RefCycle { .. })));
}

#[test]
fn an_exploding_union_is_refused() {
    let level = |n: usize| json!({"anyOf": [{"$ref": format!("#/$defs/d{}", n + 1)}, {"$ref": format!("#/$defs/d{}", n + 1)}]});
    let mut defs: json::Object = (0..40).map(|n| (format!("d{n}"), level(n))).collect();
    defs.insert("d40".into(), json!({"type": "string"}));
    assert!(matches!(
        error(json!({"$defs": defs, "$ref": "#/$defs/d0"})),
        Some(SchemaError::TooComplex { .. })
    ));
}

/// Tried branch by branch, this takes 2^60 steps.
#[test]
fn a_union_that_doubles_with_each_level_of_the_value_ends() {
    let branch =
        |tag: &str| json!({"type": "object", "properties": {"next": {"$ref": "#"}}, "title": tag});
    let value = (0..60).fold(json!(1), |inner, _| json!({"next": inner}));
    assert_ne!(problems(json!({"anyOf": [branch("a"), branch("b")]}), value), [""; 0]);
}

#[test]
fn a_pathological_pattern_ends() {
    for pattern in ["^(a+)+$", r"^(?=a)(a|aa)+\1$"] {
        assert_eq!(
            problems(json!({"pattern": pattern}), json!(format!("{}!", "a".repeat(5_000)))).len(),
            1,
            "{pattern}"
        );
    }
}

#[test]
fn numbers_are_compared_exactly_and_huge_ones_end() {
    let number = |text: &str| json::parse(text.as_bytes(), 1).expect("a number");
    let schema = Schema::new(
        json!({"type": "integer", "maximum": number("123456789012345678901"), "multipleOf": 1}),
    );
    assert!(schema.accepts(&number("123456789012345678901")));
    assert!(!schema.accepts(&number("123456789012345678902")));
    assert!(!schema.accepts(&number("1e999999999")));
    assert!(!schema.accepts(&number(&"9".repeat(1_000_000))));
}

#[test]
fn a_doubling_union_with_no_recursion_ends() {
    let branch = |n: usize, tag: &str| json!({"type": "object", "properties": {"next": {"$ref": format!("#/$defs/d{}", n + 1)}}, "title": tag});
    let mut defs: json::Object = (0..60)
        .map(|n| (format!("d{n}"), json!({"anyOf": [branch(n, "a"), branch(n, "b")]})))
        .collect();
    defs.insert("d60".into(), json!({"type": "string"}));
    let value = (0..60).fold(json!(1), |inner, _| json!({"next": inner}));
    assert_eq!(problems(json!({"$defs": defs, "$ref": "#/$defs/d0"}), value).len(), 1);
}

#[test]
fn a_pattern_that_only_javascript_reads_refuses_nothing() {
    for (pattern, fitting) in [
        (r"^[\w-.]+$", "a-b.c"),
        ("^{.*}$", "{a}"),
        ("^[^]*$", "a\nb"),
        (r"^[\u0020-\uD7FF\uD800-\uDFFF]+$", "😀"),
        (r"^\<b\>$", "<b>"),
    ] {
        let schema = Schema::new(json!({"properties": {"pattern": {"pattern": pattern}}}));
        assert_eq!(schema.error(), None, "{pattern}");
        assert!(schema.accepts(&json!({"pattern": fitting})), "{pattern}");
    }
    assert!(!Schema::new(json!({"pattern": r"^\d-\p{L}$"})).accepts(&json!("a-1")));
    assert!(error(json!({"pattern": "(a"})).is_some());
}

#[test]
fn a_reference_need_not_be_escaped() {
    for name in ["Größe", "Page[Item]", "a b"] {
        let size = json!({"$ref": format!("#/$defs/{name}")});
        let schema = json!({"properties": {"size": size}, "$defs": {name: {"type": "number"}}});
        assert_eq!(problems(schema, json!({"size": "L"})), ["`size` must be of type number"]);
    }
}

#[test]
fn nullable_allows_null() {
    let schema = Schema::new(json!({"type": "string", "nullable": true}));
    assert!(schema.accepts(&Value::Null) && !schema.accepts(&json!(1)));
}

#[test]
fn items_are_the_same_by_value_however_they_are_written() {
    let schema = Schema::new(json!({"uniqueItems": true}));
    for (items, are_unique) in [
        ("[1, 1.0]", false),
        ("[0, -0.0]", false),
        ("[1200, 1.2e3]", false),
        (r#"[{"a": 1, "b": [2]}, {"b": [2.0], "a": 1}]"#, false),
        (r#"[1, -1, 10, 0.1, "1", true, [1], [[1]], {"1": 1}, {}, [], null, 0, false]"#, true),
        ("[100000000000000000000000000001, 100000000000000000000000000002]", true),
    ] {
        assert_eq!(schema.accepts(&items.parse().expect("JSON")), are_unique, "{items}");
    }
    assert!(Schema::new(json!({"uniqueItems": false})).accepts(&json!([1, 1])));
    let found = problems(json!({"properties": {"a": {"uniqueItems": true}}}), json!({"a": [1, 1]}));
    assert_eq!(found, ["`a` must not have the same item twice"]);
}

/// Compared in pairs, this takes five billion steps.
#[test]
fn many_long_numbers_are_told_apart() {
    let ids: Vec<_> = (0..100_000).map(|n| 10_u128.pow(30) + n).collect();
    assert!(Schema::new(json!({"uniqueItems": true})).accepts(&json!(ids)));
}

#[test]
fn numbers_that_are_short_to_write_and_long_to_check_are_counted_first() {
    let schema = json!({"items": {"multipleOf": 0.5}});
    let many =
        |number: &str, count| format!("[{}]", vec![number; count].join(",")).parse::<Value>();
    assert_eq!(problems(schema.clone(), many("1e308", 100).expect("JSON")), [""; 0]);
    assert_eq!(problems(schema.clone(), many("1e400", 16).expect("JSON")), [""; 0]);
    assert_eq!(
        problems(schema, many("1e-9999", 100_000).expect("JSON")),
        ["the value has more than 16 numbers of 400 digits or more"]
    );
}

/// Each of the branches' errors would hold a copy of the text.
#[test]
fn a_long_value_is_not_explained_against_a_wide_union() {
    let countries: Vec<_> = (0..250).map(|n| json!({"const": format!("c{n}")})).collect();
    let found = problems(json!({"oneOf": countries}), json!("x".repeat(1 << 20)));
    assert!(found.len() == 1 && found[0].contains("too large"), "{found:?}");
}
